#include "ingest/launches/issue_times.h"

#define BEFORE_THE_CAPTURE (KG_NO_TIME + 1)

/* Where calls share an id, the last one before the launch wins. */
static bool is_closer(int64_t call, int64_t chosen, int64_t launch) {
    return chosen > launch ? call < chosen : call > chosen && call <= launch;
}

/* By launch; KG_NO_TIME where the trace has no call. */
static int64_t *find_calls(const kg_trace *trace) {
    const kg_launch *launches = trace->launches.items;
    int64_t *issued = KG_NEW(int64_t, trace->launches.count);
    kg_timed *by_id = KG_NEW(kg_timed, trace->launches.count);
    size_t count = 0, at = 0;
    for (uint32_t i = 0; i < trace->launches.count; i++) {
        issued[i] = KG_NO_TIME;
        if (launches[i].correlation)
            by_id[count++] = (kg_timed){(int64_t)launches[i].correlation, i};
    }
    kg_sort_timed(by_id, count);
    KG_EACH (call, trace->calls) {
        at = kg_seek_timed(by_id, count, at, (int64_t)call->correlation);
        if (at == count || by_id[at].time != (int64_t)call->correlation)
            continue;
        uint32_t first = by_id[at].index;
        if (issued[first] == KG_NO_TIME || is_closer(call->start, issued[first], launches[first].start))
            issued[first] = call->start;
    }
    /* A graph launch gives many kernels one id. */
    for (size_t i = 1; i < count; i++)
        if (by_id[i].time == by_id[i - 1].time)
            issued[by_id[i].index] = issued[by_id[i - 1].index];
    free(by_id);
    return issued;
}

/* Ids only rise, so where most later launches have their call, a lower id was issued before the capture. */
static uint64_t first_captured_id(const kg_trace *trace, const int64_t *issued) {
    size_t with_call = 0, later = 0;
    uint64_t lowest = UINT64_MAX;
    KG_EACH (call, trace->calls)
        lowest = KG_MIN(lowest, call->correlation);
    for (size_t i = 0; i < trace->launches.count; i++) {
        with_call += issued[i] != KG_NO_TIME;
        later += trace->launches.items[i].correlation >= lowest;
    }
    return 2 * with_call > later ? lowest : 0;
}

void kg_order_by_issue(const kg_trace *trace, kg_timed *order) {
    if (!trace->calls.count)
        return;
    int64_t *issued = find_calls(trace);
    uint64_t first_id = first_captured_id(trace, issued);
    int64_t *next_issue = KG_NEW(int64_t, trace->lanes.keys.count);
    for (size_t lane = 0; lane < trace->lanes.keys.count; lane++)
        next_issue[lane] = INT64_MAX;
    /* A launch with no call was issued before it started, and before what follows on its stream. */
    for (size_t i = trace->launches.count; i--;) {
        const kg_launch *launch = &trace->launches.items[order[i].index];
        if (issued[order[i].index] != KG_NO_TIME)
            order[i].time = next_issue[launch->lane] = issued[order[i].index];
        else if (launch->correlation && launch->correlation < first_id)
            order[i].time = BEFORE_THE_CAPTURE;
        else if (kg_lane_at(trace, launch->lane).device != KG_NO_ID)
            order[i].time = KG_MIN(launch->start, next_issue[launch->lane]);
    }
    free(next_issue);
    free(issued);
    kg_sort_timed(order, trace->launches.count);
}
