#include "report/steps.h"

#include <math.h>

enum { DIRECTIONS = KG_COPY_FILL + 1 };
enum {
    WALL,
    BUSY,
    IDLE,
    COMPUTE,
    COMMUNICATION,
    COMMUNICATION_OVERLAP,
    COPY,
    COPY_OVERLAP,
    FIRST_DIRECTION, /* then a time and a size for each */
    FIGURE_COUNT = FIRST_DIRECTION + 2 * DIRECTIONS
};

static const kg_direction directions[] = {KG_COPY_TO_DEVICE, KG_COPY_TO_HOST, KG_COPY_ON_DEVICE, KG_COPY_FILL,
                                          KG_COPY_OTHER};

static const struct {
    const char *label;
    kg_column column;
} figures[FIGURE_COUNT] = {
    {"Wall time", {"Wall", "wall_ns"}},
    {"Device busy", {"Busy", "busy_ns"}},
    {"Device idle", {"Idle", "idle_ns"}},
    {"Compute", {"Compute", "compute_ns", 1}},
    {"Communication", {"Comm", "communication_ns", 1}},
    {"Communication that overlaps compute", {"Comm overlap", "communication_overlap_ns", 2}},
    {"Copies", {"Copies", "copy_ns", 1}},
    {"Copies that overlap compute", {"Copy overlap", "copy_overlap_ns", 2}},
    {"Host to device, time", {NULL, "to_device_ns"}},
    {"Host to device, bytes", {"To device", "to_device_bytes", 3}},
    {"Device to host, time", {NULL, "to_host_ns"}},
    {"Device to host, bytes", {"To host", "to_host_bytes", 3}},
    {"Device to device, time", {NULL, "on_device_ns"}},
    {"Device to device, bytes", {"On device", "on_device_bytes", 4}},
    {"Fills, time", {NULL, "fill_ns"}},
    {"Fills, bytes", {NULL, "fill_bytes"}},
    {"Other copies, time", {NULL, "other_copy_ns"}},
    {"Other copies, bytes", {NULL, "other_copy_bytes"}},
};

/* For one step; NAN where the files cannot say. */
typedef struct {
    double of[FIGURE_COUNT];
} step_figures;

static kg_field_type type_of(size_t figure) {
    return figure >= FIRST_DIRECTION && (figure - FIRST_DIRECTION) % 2 ? KG_FIELD_BYTES : KG_FIELD_TIME;
}

static step_figures figures_of(const kg_profile *profile, const kg_step *step) {
    double count = step == &profile->whole ? 1 : (double)KG_MAX(step->count, 1);
    const int64_t times[] = {step->wall,    step->busy,          KG_MAX(step->wall - step->busy, 0),
                             step->compute, step->communication, step->communication_overlap,
                             step->copy,    step->copy_overlap};
    step_figures found;
    for (size_t i = 0; i < FIRST_DIRECTION; i++)
        found.of[i] = (i == WALL ? step->wall : profile->whole.busy) ? (double)times[i] / count : NAN;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        double time = (double)step->copy_time[directions[i]], bytes = (double)step->copy_bytes[directions[i]];
        found.of[FIRST_DIRECTION + 2 * i] = time / count;
        found.of[FIRST_DIRECTION + 2 * i + 1] = time > 0 && bytes == 0 ? NAN : bytes / count;
    }
    return found;
}

uint64_t kg_count_steps(const kg_runs *runs) {
    uint64_t count = 0;
    KG_EACH (profile, runs->profiles)
        KG_EACH (step, (*profile)->steps)
            count += step->count;
    return count;
}

bool kg_has_step_figures(const kg_runs *runs) {
    const kg_profile *profile = runs->profiles.items[0];
    bool has_copies = false;
    for (size_t i = 0; i < DIRECTIONS; i++)
        has_copies |= profile->whole.copy_time[i] > 0;
    return has_copies || profile->whole.busy || (profile->steps.count && profile->steps.items[0].wall);
}

static int by_wall(const void *left, const void *right) {
    const step_figures *a = left, *b = right;
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (KG_ORDER(fmax(a->of[i], 0), fmax(b->of[i], 0)))
            return KG_ORDER(fmax(a->of[i], 0), fmax(b->of[i], 0));
    return 0;
}

static step_figures typical(const kg_runs *runs, bool by_step) {
    KG_VEC(step_figures) all = {0};
    KG_EACH (profile, runs->profiles) {
        if (!by_step)
            KG_PUSH(all, figures_of(*profile, &(*profile)->whole));
        for (size_t i = 0; by_step && i < (*profile)->steps.count; i++)
            KG_PUSH(all, figures_of(*profile, &(*profile)->steps.items[i]));
    }
    KG_SORT(all, by_wall);
    size_t trimmed = by_step ? (all.count + 1) / 4 : 0;
    step_figures mean = {{0}};
    for (size_t i = trimmed; i < all.count - trimmed; i++)
        for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
            mean.of[figure] += all.items[i].of[figure] / (double)(all.count - 2 * trimmed);
    KG_FREE(all);
    return mean;
}

static void put_figure(kg_table *table, size_t figure, const step_figures *sides, size_t count) {
    /* That nothing overlaps is worth a line, once there is something that could. */
    size_t deciding = figure == COMMUNICATION_OVERLAP || figure == COPY_OVERLAP ? figure - 1 : figure;
    bool occurs = false;
    for (size_t side = 0; side < count; side++)
        occurs |= sides[side].of[deciding] > 0;
    if (!occurs)
        return;
    kg_put_text(table, figures[figure].label);
    for (size_t side = 0; side < count; side++) {
        kg_put_number(table, type_of(figure), sides[side].of[figure]);
        if (side)
            kg_put_change(table, KG_FIELD_PERCENT, 100 * (sides[side].of[figure] / sides[0].of[figure] - 1));
    }
}

void kg_add_typical_steps(kg_document *document, const char *label, const kg_runs *const *sides,
                          const char *const *titles, size_t count) {
    bool by_step = true;
    for (size_t side = 0; side < count; side++) {
        if (!kg_has_step_figures(sides[side]))
            return;
        by_step &= kg_count_steps(sides[side]) > 0;
    }
    kg_add_block(document, KG_BLOCK_FOLD, "Where %s goes", by_step ? "a typical step's time" : "a run's time")
        ->label = label;
    kg_table *table = kg_add_table(document, NULL, KG_FIELD_TIME, (const kg_column[]){{"Figure"}, {0}});
    step_figures *means = KG_ARENA_NEW(&document->arena, step_figures, count);
    for (size_t side = 0; side < count; side++) {
        means[side] = typical(sides[side], by_step);
        kg_table_add_columns(table, (const kg_column[]){{titles[side]}, {side ? "Change" : NULL}, {0}});
    }
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        put_figure(table, figure, means, count);
}

kg_table *kg_add_steps_table(kg_document *document, const kg_column *leading) {
    kg_table *table = kg_add_table(document, "Steps", KG_FIELD_TIME, leading);
    kg_table_add_columns(table,
                         (const kg_column[]){{"Run", "run"}, {"Step", "step"}, {NULL, "steps_pooled"}, {0}});
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        KG_PUSH(table->columns, figures[figure].column);
    return table;
}

void kg_put_steps(kg_table *table, const kg_runs *runs, const char *const *labels, size_t label_count) {
    for (size_t run = 0; run < runs->profiles.count && kg_has_step_figures(runs); run++) {
        const kg_profile *profile = runs->profiles.items[run];
        uint64_t number = 1;
        for (size_t i = 0; i < KG_MAX(profile->steps.count, 1); i++) {
            const kg_step *step = profile->steps.count ? &profile->steps.items[i] : &profile->whole;
            for (size_t label = 0; label < label_count; label++)
                kg_put_text(table, labels[label]);
            kg_put_count(table, run + 1);
            kg_put_number(table, KG_FIELD_COUNT, profile->steps.count ? (double)number : NAN);
            kg_put_number(table, KG_FIELD_COUNT, profile->steps.count ? (double)step->count : NAN);
            number += step->count;
            step_figures found = figures_of(profile, step);
            for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
                kg_put_number(table, type_of(figure), found.of[figure]);
        }
    }
}

json_object *kg_new_steps(const kg_runs *runs) {
    kg_document document = {0};
    kg_table *table = kg_add_steps_table(&document, (const kg_column[]){{0}});
    kg_put_steps(table, runs, NULL, 0);
    json_object *rows = kg_new_rows(table);
    kg_document_free(&document);
    return rows;
}
