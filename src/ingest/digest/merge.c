/* Joins the profiles of one run's processes and stages. */
#include <math.h>

#include "ingest/digest/digest.h"
#include "ingest/digest/series.h"
#include "ingest/digest/step_figures.h"

static void average_step(kg_step *into, const kg_step *more, double share) {
#define AVERAGE(field) (into->field += llround(((double)more->field - (double)into->field) * share))
    AVERAGE(wall);
    AVERAGE(busy);
    AVERAGE(compute);
    AVERAGE(communication);
    AVERAGE(copy);
    AVERAGE(communication_overlap);
    AVERAGE(copy_overlap);
    AVERAGE(graph_replays);
    AVERAGE(single_launches);
    AVERAGE(starved);
    AVERAGE(kernel_overlap);
    for (size_t direction = 0; direction <= KG_COPY_FILL; direction++) {
        AVERAGE(copy_time[direction]);
        AVERAGE(copy_bytes[direction]);
    }
#undef AVERAGE
}

static void forget_steps(kg_profile *profile) {
    profile->step_source = KG_STEPS_NONE;
    KG_FREE(profile->steps);
    KG_EACH (series, profile->series) {
        KG_FREE(series->cells);
        KG_EACH (sample, series->samples)
            sample->step = 0;
        KG_EACH (sample, series->longest)
            sample->step = 0;
    }
    KG_EACH (launch, profile->collectives)
        launch->step = 0;
}

/* Past the most steps, one joins the last of its phase, or none. */
static uint32_t add_step(kg_profile *into, kg_step step) {
    if (into->steps.count < KG_MAX_STEPS) {
        KG_PUSH(into->steps, step);
        return (uint32_t)into->steps.count;
    }
    uint32_t last = KG_MAX_STEPS;
    while (last && into->steps.items[last - 1].phase != step.phase)
        last--;
    return last;
}

/* The n-th step of a phase is the same step in every process. Gives each of the rank's its new number. */
static void line_up_steps(kg_profile *into, const kg_profile *rank, const kg_id_map *map, double share,
                          uint32_t *numbers) {
    bool taken[KG_MAX_STEPS] = {0};
    size_t had = into->steps.count;
    for (size_t i = 0; i < rank->steps.count; i++) {
        kg_step step = rank->steps.items[i];
        step.phase = map->texts.items[step.phase];
        uint32_t same = 0;
        while (same < had && (taken[same] || into->steps.items[same].phase != step.phase))
            same++;
        if (same < had) {
            taken[same] = true;
            average_step(&into->steps.items[same], &step, share);
        }
        numbers[i + 1] = same < had ? same + 1 : add_step(into, step);
    }
}

static int by_step(const void *left, const void *right) {
    return KG_ORDER(((const kg_cell *)left)->step, ((const kg_cell *)right)->step);
}

/* In the other profile's ids and step numbers. Its three lists are copies. */
static kg_series translated(const kg_series *from, const kg_id_map *map, const uint32_t *numbers) {
    const uint32_t *texts = map->texts.items;
    kg_series series = {map->kernels.items[from->kernel],
                        map->shapes.items[from->shape],
                        texts[from->op],
                        texts[from->phase],
                        texts[from->module],
                        texts[from->inputs],
                        texts[from->site]};
    kg_series_add_figures(&series, from);
    KG_EACH (sample, from->samples)
        KG_PUSH(series.samples, (kg_sample){sample->duration, numbers[sample->step]});
    KG_EACH (sample, from->longest)
        KG_PUSH(series.longest, (kg_sample){sample->duration, numbers[sample->step]});
    KG_EACH (cell, from->cells)
        KG_PUSH(series.cells, (kg_cell){numbers[cell->step], cell->calls, cell->total});
    KG_SORT(series.cells, by_step);
    return series;
}

static void merge_launches(kg_profile *into, const kg_profile *more, const kg_id_map *map,
                           const uint32_t *numbers, bool with_order) {
    kg_series_index index = {0};
    kg_series_index_all(&index, into);
    uint32_t *ids = KG_NEW(uint32_t, more->series.count);
    for (size_t id = 0; id < more->series.count; id++) {
        kg_series series = translated(&more->series.items[id], map, numbers);
        ids[id] = kg_series_id(&index, into, &series);
        kg_series_merge(&into->series.items[ids[id]], &series);
        KG_FREE(series.samples);
        KG_FREE(series.longest);
        KG_FREE(series.cells);
    }
    for (size_t i = 0; with_order && i < more->order.count && into->order.count < KG_MAX_ORDER; i++)
        KG_PUSH(into->order, ids[more->order.items[i]]);
    KG_EACH (launch, more->collectives)
        if (into->collectives.count < KG_MAX_COLLECTIVES)
            KG_PUSH(into->collectives,
                    (kg_collective){ids[launch->series], numbers[launch->step], launch->duration});
    kg_series_group_by_kernel(into);
    free(ids);
    kg_series_index_free(&index);
}

static kg_figure *peak_memory(const kg_catalog *catalog) {
    KG_EACH (figure, catalog->figures)
        if (figure->kernel == KG_NO_ID &&
            kg_str_equal(catalog->metrics.items[figure->metric].name, kg_peak_memory.name))
            return figure;
    return NULL;
}

/* The fullest device is the one that runs out, so the peak is not a mean. */
static void merge_catalog(kg_profile *into, const kg_profile *more, kg_id_map *map) {
    const kg_figure *ours = peak_memory(&into->catalog), *theirs = peak_memory(&more->catalog);
    double peak = fmax(ours ? ours->mean : 0, theirs ? theirs->mean : 0);
    kg_catalog_merge(&into->catalog, &more->catalog, map);
    kg_figure *merged = peak_memory(&into->catalog);
    if (merged)
        *merged = (kg_figure){KG_NO_ID, merged->metric, 1, peak};
    kg_notes_add_all(&into->notes, &more->notes);
    into->origin.tick_ns = KG_MAX(into->origin.tick_ns, more->origin.tick_ns);
    kg_ledger_keep_worst(&into->ledger, &more->ledger);
    into->origin.truncated |= more->origin.truncated;
    into->waits_removed &= more->waits_removed;
}

/* Marked steps always line up. Inferred ones do only when every process found as many. */
void kg_profile_merge(kg_profile *into, const kg_profile *rank) {
    kg_id_map map;
    merge_catalog(into, rank, &map);
    double had = (double)KG_MAX(into->ranks.count, 1), added = (double)KG_MAX(rank->ranks.count, 1);
    average_step(&into->whole, &rank->whole, added / (had + added));
    uint32_t numbers[KG_MAX_STEPS + 1] = {0};
    bool lined_up = into->step_source == rank->step_source &&
                    (into->step_source != KG_STEPS_INFERRED || into->steps.count == rank->steps.count);
    if (lined_up)
        line_up_steps(into, rank, &map, added / (had + added), numbers);
    merge_launches(into, rank, &map, numbers, !into->order.count);
    if (!lined_up)
        forget_steps(into);
    KG_EACH (process, rank->ranks)
        KG_PUSH(into->ranks, *process);
    kg_id_map_free(&map);
}

void kg_profile_add_stage(kg_profile *into, const kg_profile *stage) {
    kg_id_map map;
    merge_catalog(into, stage, &map);
    kg_step_add(&into->whole, &stage->whole);
    uint32_t numbers[KG_MAX_STEPS + 1] = {0};
    for (size_t i = 0; i < stage->steps.count; i++) {
        kg_step step = stage->steps.items[i];
        step.phase = map.texts.items[step.phase];
        numbers[i + 1] = add_step(into, step);
    }
    into->step_source = KG_MAX(into->step_source, stage->step_source);
    merge_launches(into, stage, &map, numbers, true);
    for (size_t i = 0; i < KG_MIN(into->ranks.count, stage->ranks.count); i++) {
        kg_rank *ours = &into->ranks.items[i];
        kg_add_time(&ours->compute, stage->ranks.items[i].compute);
        kg_add_time(&ours->communication, stage->ranks.items[i].communication);
        kg_add_time(&ours->awaited, stage->ranks.items[i].awaited);
    }
    kg_id_map_free(&map);
}
