#include "ingest/digest/digest.h"

#include <math.h>

#include "base/select.h"
#include "ingest/digest/collectives.h"
#include "ingest/digest/prefill.h"
#include "ingest/digest/series.h"
#include "ingest/digest/step_pools.h"
#include "ingest/digest/steps.h"

#define REMEMBERED 4096

/* The series of each launch. A small table of recent keys spares most launches the full look-up. */
static uint32_t *assign_series(kg_profile *profile, const kg_trace *trace, const uint32_t *pools,
                               kg_series_index *index) {
    uint32_t *ids = KG_NEW(uint32_t, trace->launches.count);
    struct recent {
        uint32_t key[5], id;
    } *recent = KG_NEW(struct recent, REMEMBERED);
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[i];
        uint32_t phase = launch->step ? profile->steps.items[pools[launch->step] - 1].phase : 0;
        uint32_t key[] = {launch->kernel + 1, launch->shape, launch->op, launch->caller, phase};
        struct recent *slot =
            &recent[(key[0] + key[1] * 181 + key[2] * 1021 + key[3] * 43 + key[4] * 7) % REMEMBERED];
        if (memcmp(slot->key, key, sizeof key) != 0) {
            kg_caller by = kg_caller_at(trace, launch->caller);
            memcpy(slot->key, key, sizeof key);
            slot->id = kg_series_id(index, profile,
                                    &(kg_series){launch->kernel, launch->shape, launch->op,
                                                 phase ? phase : by.phase, by.module, by.inputs, by.site});
        }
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

typedef struct {
    int64_t start, end;
} last_kernel;

/* With programmatic dependent launch, a kernel starts inside the one before it on its stream and waits for
 * that to end. The wait is the other's time. */
static int64_t own_time(const kg_trace *trace, const kg_launch *launch, last_kernel *by_lane) {
    kg_lane lane = kg_lane_at(trace, launch->lane);
    if (launch->start == KG_NO_TIME || lane.device == KG_NO_ID || !lane.stream ||
        trace->catalog.kernels.items[launch->kernel].kind != KG_KIND_KERNEL)
        return launch->duration;
    last_kernel before = by_lane[launch->lane], own = {launch->start, launch->start + launch->duration};
    if (own.start >= before.start && own.end <= before.end)
        return launch->duration; /* it did not wait */
    by_lane[launch->lane] = own;
    bool waited = own.start >= before.start && own.start < before.end - trace->origin.tick_ns;
    return waited ? own.end - before.end : launch->duration;
}

static void add_launches(kg_profile *profile, const kg_trace *trace, const uint32_t *pools,
                         const uint32_t *ids) {
    kg_series_progress *so_far = KG_NEW(kg_series_progress, profile->series.count);
    last_kernel *by_lane = KG_NEW(last_kernel, trace->lanes.keys.count);
    bool *collective = kg_collective_kernels(&trace->catalog);
    kg_ids devices = {0};
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[i];
        if (launch->flags & KG_LAUNCH_IMPOSSIBLE)
            continue;
        kg_sample sample = {own_time(trace, launch, by_lane), pools[launch->step]};
        kg_series_add_launch(&profile->series.items[ids[i]], &so_far[ids[i]], sample, trace->steps.count);
        if (collective[launch->kernel] && devices.count < KG_MAX_COLLECTIVES) {
            KG_PUSH(profile->collectives, (kg_collective){ids[i], sample.step, sample.duration});
            KG_PUSH(devices, kg_lane_at(trace, launch->lane).device);
        }
    }
    for (size_t id = 0; id < profile->series.count; id++)
        kg_series_finish(&profile->series.items[id], &so_far[id]);
    kg_remove_waits_among_devices(profile, devices.items);
    KG_FREE(devices);
    free(collective);
    free(by_lane);
    free(so_far);
}

/* Summaries of one call each are a benchmark's repetitions, and give an exact median. */
static void add_summaries(kg_profile *profile, const kg_trace *trace, kg_series_index *index) {
    KG_VEC(kg_doubles) repetitions = {0};
    KG_EACH (summary, trace->summaries) {
        uint32_t id =
            kg_series_id(index, profile, &(kg_series){summary->kernel, summary->shape, summary->op});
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

/* Of one phase: the last of the steps whose launch count is the median; 0 when no step has any work. */
static uint32_t typical_step(const uint32_t *launches, const uint32_t *phases, size_t count, uint32_t phase) {
    kg_doubles sizes = {0};
    for (size_t step = 1; step <= count; step++)
        if (launches[step] && phases[step] == phase)
            KG_PUSH(sizes, launches[step]);
    double median = kg_median(sizes.items, sizes.count);
    uint32_t typical = 0;
    for (uint32_t step = 1; sizes.count && step <= count; step++)
        if (phases[step] == phase && launches[step] >= median &&
            (!typical || launches[step] <= launches[typical]))
            typical = step;
    KG_FREE(sizes);
    return typical;
}

static void add_order(kg_profile *profile, const kg_trace *trace, const kg_ids *work, const uint32_t *pools,
                      const uint32_t *ids) {
    size_t count = trace->steps.count;
    uint32_t *launches = KG_NEW(uint32_t, count + 1), *phases = KG_NEW(uint32_t, count + 1);
    bool *typical = KG_NEW(bool, count + 1);
    kg_intern seen = {0};
    KG_EACH (at, *work)
        launches[trace->launches.items[*at].step]++;
    for (size_t step = 1; step <= count; step++)
        phases[step] = profile->steps.items[pools[step] - 1].phase;
    for (size_t step = 1; step <= count; step++)
        if (launches[step] && kg_intern_find(&seen, KG_BYTES_OF(phases[step])) == KG_NO_ID) {
            kg_intern_add(&seen, KG_BYTES_OF(phases[step]));
            typical[typical_step(launches, phases, count, phases[step])] = true;
        }
    typical[0] = !seen.keys.count;
    for (size_t i = 0; i < work->count && profile->order.count < KG_MAX_ORDER; i++)
        if (typical[trace->launches.items[work->items[i]].step])
            KG_PUSH(profile->order, ids[work->items[i]]);
    kg_intern_free(&seen);
    free(typical);
    free(phases);
    free(launches);
}

static kg_step_source find_steps(kg_trace *trace, const kg_ids *work) {
    if (trace->steps.count)
        return KG_STEPS_MARKED;
    if (kg_times_launches(&trace->origin.metric) && kg_infer_steps(trace, work))
        return KG_STEPS_INFERRED;
    if (!work->count || !kg_stage_in_name(trace->origin.path))
        return KG_STEPS_NONE;
    /* The stage is then one step, which carries its phase. */
    KG_PUSH(trace->steps, (kg_span){KG_NO_TIME, KG_NO_TIME});
    KG_EACH (launch, trace->launches)
        launch->step = 1;
    return KG_STEPS_INFERRED;
}

static void add_steps(kg_profile *profile, const kg_trace *trace, const uint32_t *pools) {
    uint64_t batch[KG_MAX_STEPS] = {0}, tokens[KG_MAX_STEPS] = {0};
    for (uint32_t step = 1; step <= trace->steps.count; step++) {
        kg_step_work work = kg_work_of_step(trace, step);
        size_t at = pools[step] - 1;
        if (at == profile->steps.count)
            KG_PUSH(profile->steps,
                    (kg_step){.phase = kg_catalog_text(&profile->catalog, kg_str_of(work.phase))});
        kg_step *pool = &profile->steps.items[at];
        pool->count++;
        pool->batch = (uint32_t)((batch[at] += work.batch) / pool->count);
        pool->tokens = (uint32_t)((tokens[at] += work.tokens) / pool->count);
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
    profile->step_source = find_steps(trace, &work);
    kg_find_prefill(trace, &work);
    uint32_t *pools = kg_pool_steps(trace);
    add_steps(profile, trace, pools);
    kg_series_index index = {0};
    uint32_t *ids = assign_series(profile, trace, pools, &index);
    add_launches(profile, trace, pools, ids);
    add_summaries(profile, trace, &index);
    add_order(profile, trace, &work, pools, ids);
    kg_series_group_by_kernel(profile);
    kg_series_index_free(&index);
    free(ids);
    free(pools);
    KG_FREE(work);
    return profile;
}
