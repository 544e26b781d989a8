#include "ingest/issue_times.h"

#include "base/hash.h"

#define BEFORE_THE_CAPTURE (KG_NO_TIME + 1)

/* The first launch that has each correlation id, in chains. Entries are 1 + a launch's index. */
typedef struct {
    const kg_launch *launches;
    uint32_t *heads, *next;
    size_t mask;
    uint64_t block, scatter;
} first_launches;

/* Neighbouring ids get neighbouring buckets, so a walk over the calls stays in the cache. */
static uint32_t *entry_for(first_launches *table, uint64_t correlation) {
    if (correlation >> 8 != table->block) {
        table->block = correlation >> 8;
        table->scatter = kg_hash_number(table->block);
    }
    uint32_t *entry = &table->heads[(correlation + table->scatter) & table->mask];
    while (*entry && table->launches[*entry - 1].correlation != correlation)
        entry = &table->next[*entry - 1];
    return entry;
}

/* Where calls share an id, the last one before the launch wins. */
static bool is_closer(int64_t call, int64_t chosen, int64_t launch) {
    if (chosen == KG_NO_TIME)
        return true;
    return chosen > launch ? call < chosen : call > chosen && call <= launch;
}

/* By launch; KG_NO_TIME where the trace has no call. */
static int64_t *find_calls(const kg_trace *trace) {
    size_t count = trace->launches.count, buckets = 256;
    while (buckets < count)
        buckets *= 2;
    const kg_launch *launches = trace->launches.items;
    first_launches table = {launches, KG_NEW(uint32_t, buckets), KG_NEW(uint32_t, count), buckets - 1,
                            UINT64_MAX};
    int64_t *issued = KG_NEW(int64_t, count);
    kg_ids followers = {0}; /* a graph launch gives many kernels one id */
    for (uint32_t i = 0; i < count; i++) {
        issued[i] = KG_NO_TIME;
        uint32_t *entry = launches[i].correlation ? entry_for(&table, launches[i].correlation) : NULL;
        if (entry && *entry)
            KG_PUSH(followers, i);
        else if (entry)
            *entry = i + 1;
    }
    KG_EACH (call, trace->calls) {
        uint32_t first = *entry_for(&table, call->correlation);
        if (first && is_closer(call->start, issued[first - 1], launches[first - 1].start))
            issued[first - 1] = call->start;
    }
    KG_EACH (i, followers)
        issued[*i] = issued[*entry_for(&table, launches[*i].correlation) - 1];
    KG_FREE(followers);
    free(table.heads);
    free(table.next);
    return issued;
}

/* Ids only rise, so where most launches have their call, a lower id was issued before the capture. */
static uint64_t first_captured_id(const kg_trace *trace, const int64_t *issued) {
    size_t with_call = 0, without = 0;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < trace->launches.count; i++) {
        with_call += issued[i] != KG_NO_TIME;
        without += issued[i] == KG_NO_TIME && trace->launches.items[i].correlation;
    }
    if (!without || with_call <= without)
        return 0;
    KG_EACH (call, trace->calls)
        lowest = KG_MIN(lowest, call->correlation);
    return lowest;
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
