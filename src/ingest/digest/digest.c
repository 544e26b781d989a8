#include "ingest/digest/digest.h"

#include <math.h>

#include "base/select.h"
#include "ingest/digest/series.h"
#include "ingest/digest/steps.h"

#define REMEMBERED 4096

/* The series of each launch. A small table of recent keys spares most launches the full look-up. */
static uint32_t *assign_series(kg_profile *profile, const kg_trace *trace, kg_series_index *index) {
    uint32_t *ids = KG_NEW(uint32_t, trace->launches.count);
    struct recent {
        uint32_t kernel_plus_one, shape, op, id;
    } *recent = KG_NEW(struct recent, REMEMBERED);
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[i];
        struct recent *slot =
            &recent[(launch->kernel + launch->shape * 181 + launch->op * 1021) % REMEMBERED];
        if (slot->kernel_plus_one != launch->kernel + 1 || slot->shape != launch->shape ||
            slot->op != launch->op)
            *slot = (struct recent){launch->kernel + 1, launch->shape, launch->op,
                                    kg_series_id(index, profile, launch->kernel, launch->shape, launch->op)};
        ids[i] = slot->id;
        kg_series *series = &profile->series.items[slot->id];
        if (launch->flags & KG_LAUNCH_IMPOSSIBLE)
            series->impossible_calls++;
        else
            series->calls++;
    }
    free(recent);
    return ids;
}

/* Steps nearly always arrive in order, so the search is from the end. */
static kg_cell *cell_of(kg_series *series, uint32_t step) {
    size_t place = series->cells.count;
    while (place && series->cells.items[place - 1].step > step)
        place--;
    if (place && series->cells.items[place - 1].step == step)
        return &series->cells.items[place - 1];
    KG_PUSH(series->cells, (kg_cell){0});
    kg_cell *cell = &series->cells.items[place];
    memmove(cell + 1, cell, (series->cells.count - 1 - place) * sizeof *cell);
    *cell = (kg_cell){step};
    return cell;
}

typedef struct {
    size_t seen, next_sampled;
    double origin, squares; /* about the first duration, which keeps the sum of squares small */
    int64_t total;
} progress;

static void add_launch(kg_series *series, progress *so_far, kg_sample sample, bool has_steps) {
    double duration = (double)sample.duration;
    if (!so_far->seen)
        so_far->origin = series->least = duration;
    if (so_far->seen++ == so_far->next_sampled) {
        KG_PUSH(series->samples, sample);
        if (series->samples.count < KG_SERIES_SAMPLES)
            so_far->next_sampled = kg_series_sampled_launch(series->samples.count, series->calls);
    }
    so_far->total += sample.duration;
    so_far->squares += (duration - so_far->origin) * (duration - so_far->origin);
    series->least = KG_MIN(series->least, duration);
    if (series->longest.count < KG_SERIES_EDGE || sample.duration > KG_LAST(series->longest).duration)
        kg_series_offer_longest(series, sample);
    if (has_steps) {
        kg_cell *cell = cell_of(series, sample.step);
        cell->calls++;
        cell->total += sample.duration;
    }
}

static void finish_series(kg_series *series, const progress *so_far) {
    if (!series->calls)
        return;
    double calls = (double)series->calls;
    series->total = (double)so_far->total;
    series->most = (double)series->longest.items[0].duration;
    double shift = series->total / calls - so_far->origin;
    series->deviation = calls > 1 ? sqrt(fmax(so_far->squares - calls * shift * shift, 0) / (calls - 1)) : 0;
    kg_series_take_median(series);
}

static void add_launches(kg_profile *profile, const kg_trace *trace, const uint32_t *ids) {
    progress *so_far = KG_NEW(progress, profile->series.count);
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[i];
        kg_sample sample = {launch->duration, kg_pooled_step(launch->step, trace->steps.count)};
        if (!(launch->flags & KG_LAUNCH_IMPOSSIBLE))
            add_launch(&profile->series.items[ids[i]], &so_far[ids[i]], sample, trace->steps.count);
    }
    for (size_t id = 0; id < profile->series.count; id++)
        finish_series(&profile->series.items[id], &so_far[id]);
    free(so_far);
}

/* Summaries of one call each are a benchmark's repetitions, and give an exact median. */
static void add_summaries(kg_profile *profile, const kg_trace *trace, kg_series_index *index) {
    KG_VEC(kg_doubles) repetitions = {0};
    KG_EACH (summary, trace->summaries) {
        uint32_t id = kg_series_id(index, profile, summary->kernel, summary->shape, summary->op);
        double total = (double)KG_MAX(summary->total, 0), finer = summary->mean * (double)summary->calls;
        kg_series more = {.calls = summary->calls,
                          .total = finer > 0 && fabs(finer - total) < 1 ? finer : total,
                          .median = summary->median,
                          .least = summary->least,
                          .most = summary->most,
                          .deviation = summary->deviation};
        while (repetitions.count <= id)
            KG_PUSH(repetitions, (kg_doubles){0});
        if (more.calls == 1 && more.median <= 0) {
            more.median = more.least = more.most = more.total;
            KG_PUSH(repetitions.items[id], more.total);
        }
        kg_series_add_figures(&profile->series.items[id], &more);
    }
    for (size_t id = 0; id < repetitions.count; id++) {
        kg_doubles *values = &repetitions.items[id];
        if (values->count && values->count == profile->series.items[id].calls)
            profile->series.items[id].median = kg_median(values->items, values->count);
        KG_FREE(*values);
    }
    KG_FREE(repetitions);
}

/* The last of the steps whose launch count is the median; 0 when no step has any work. */
static uint32_t typical_step(const kg_trace *trace, const kg_ids *work) {
    uint32_t *launches = KG_NEW(uint32_t, trace->steps.count + 1);
    kg_doubles sizes = {0};
    KG_EACH (at, *work)
        launches[trace->launches.items[*at].step]++;
    for (size_t step = 1; step <= trace->steps.count; step++)
        if (launches[step])
            KG_PUSH(sizes, launches[step]);
    double median = kg_median(sizes.items, sizes.count);
    uint32_t typical = 0;
    for (uint32_t step = 1; sizes.count && step <= trace->steps.count; step++)
        if (launches[step] >= median && (!typical || launches[step] <= launches[typical]))
            typical = step;
    KG_FREE(sizes);
    free(launches);
    return typical;
}

static void add_order(kg_profile *profile, const kg_trace *trace, const kg_ids *work, const uint32_t *ids) {
    uint32_t step = typical_step(trace, work);
    for (size_t i = 0; i < work->count && profile->order.count < KG_MAX_ORDER; i++)
        if (trace->launches.items[work->items[i]].step == step)
            KG_PUSH(profile->order, ids[work->items[i]]);
}

static void add_steps(kg_profile *profile, kg_trace *trace, const kg_ids *work) {
    if (trace->steps.count)
        profile->step_source = KG_STEPS_MARKED;
    else if (kg_times_launches(&trace->origin.metric) && kg_infer_steps(trace, work))
        profile->step_source = KG_STEPS_INFERRED;
    for (uint32_t step = 1; step <= trace->steps.count; step++) {
        if (kg_pooled_step(step, trace->steps.count) > profile->steps.count)
            KG_PUSH(profile->steps, (kg_step){0});
        KG_LAST(profile->steps).count++;
    }
    profile->whole.count = 1;
}

kg_profile *kg_digest_totals(const kg_trace *trace) {
    kg_profile *profile = kg_profile_new(&trace->origin);
    kg_id_map same_ids;
    kg_catalog_merge(&profile->catalog, &trace->catalog, &same_ids);
    kg_id_map_free(&same_ids);
    kg_notes_add_all(&profile->notes, &trace->notes);
    return profile;
}

kg_profile *kg_digest(kg_trace *trace) {
    kg_profile *profile = kg_digest_totals(trace);

    kg_ids work = kg_work_launches(trace);
    add_steps(profile, trace, &work);
    kg_series_index index = {0};
    uint32_t *ids = assign_series(profile, trace, &index);
    add_launches(profile, trace, ids);
    add_summaries(profile, trace, &index);
    add_order(profile, trace, &work, ids);
    kg_series_group_by_kernel(profile);
    kg_series_index_free(&index);
    free(ids);
    KG_FREE(work);
    return profile;
}
