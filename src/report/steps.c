#include "report/steps.h"

#include <math.h>

static const struct {
    const char *label;
    kg_column column;
} figures[KG_STEP_FIGURES] = {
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

static kg_field_type type_of(size_t figure) {
    return figure >= KG_STEP_FIRST_DIRECTION && (figure - KG_STEP_FIRST_DIRECTION) % 2 ? KG_FIELD_BYTES
                                                                                       : KG_FIELD_TIME;
}

static void put_figure(kg_table *table, size_t figure, const kg_step_figures *sides, size_t count) {
    /* That nothing overlaps is worth a line, once there is something that could. */
    size_t deciding =
        figure == KG_STEP_COMMUNICATION_OVERLAP || figure == KG_STEP_COPY_OVERLAP ? figure - 1 : figure;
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
    kg_step_figures *means = KG_ARENA_NEW(&document->arena, kg_step_figures, count);
    for (size_t side = 0; side < count; side++) {
        means[side] = kg_typical_step(sides[side], by_step);
        kg_table_add_columns(table, (const kg_column[]){{titles[side]}, {side ? "Change" : NULL}, {0}});
    }
    for (size_t figure = 0; figure < KG_STEP_FIGURES; figure++)
        put_figure(table, figure, means, count);
}

kg_table *kg_add_steps_table(kg_document *document, const kg_column *leading) {
    kg_table *table = kg_add_table(document, "Steps", KG_FIELD_TIME, leading);
    kg_table_add_columns(table,
                         (const kg_column[]){{"Run", "run"}, {"Step", "step"}, {NULL, "steps_pooled"}, {0}});
    for (size_t figure = 0; figure < KG_STEP_FIGURES; figure++)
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
            kg_step_figures found = kg_figures_of_step(profile, step);
            for (size_t figure = 0; figure < KG_STEP_FIGURES; figure++)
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
