#include "ingest/digest/collectives.h"

#include "ingest/digest/series.h"
#include "ingest/digest/step_figures.h"

/* A capture's first and last collectives may be on some ranks only. */
#define LEAST_MET_SHARE 0.9

/* One member's launch, and the collective that it belongs to. */
typedef struct {
    kg_collective *launch;
    uint32_t member, meeting;
} arrival;

typedef struct {
    int64_t shortest, sum;
    uint32_t last_member, members;
} meeting;

typedef struct {
    KG_VEC(arrival) arrivals;
    KG_VEC(meeting) meetings;
    kg_intern texts, turn_ids, meeting_ids;
    kg_ids turns;
} gathering;

bool *kg_collective_kernels(const kg_catalog *catalog) {
    bool *collective = KG_NEW(bool, catalog->kernels.count);
    KG_EACH (id, catalog->kernel_ids[KG_KIND_KERNEL])
        collective[*id] = kg_communicates(&catalog->kernels.items[*id]);
    return collective;
}

/* The n-th launch of a kernel in a step is the same collective on every member. */
static void arrive(gathering *all, const kg_profile *profile, kg_collective *launch, uint32_t member) {
    kg_str name = profile->catalog.kernels.items[profile->series.items[launch->series].kernel].name;
    uint32_t key[] = {kg_intern_add(&all->texts, name), launch->step, member};
    uint32_t turn = kg_intern_add(&all->turn_ids, KG_BYTES_OF(key));
    if (turn == all->turns.count)
        KG_PUSH(all->turns, 0);
    key[2] = all->turns.items[turn]++;
    uint32_t id = kg_intern_add(&all->meeting_ids, KG_BYTES_OF(key));
    if (id == all->meetings.count)
        KG_PUSH(all->meetings, (meeting){INT64_MAX});
    meeting *met = &all->meetings.items[id];
    if (launch->duration < met->shortest) {
        met->shortest = launch->duration;
        met->last_member = member;
    }
    kg_add_time(&met->sum, launch->duration);
    met->members++;
    KG_PUSH(all->arrivals, (arrival){launch, member, id});
}

/* Gives each launch its meeting's shortest time, frees the gathering, and says whether the members met. */
static bool settle(gathering *all) {
    size_t met = 0, count = all->arrivals.count;
    KG_EACH (each, all->arrivals) {
        each->launch->duration = all->meetings.items[each->meeting].shortest;
        met += all->meetings.items[each->meeting].members > 1;
    }
    KG_FREE(all->arrivals);
    KG_FREE(all->meetings);
    KG_FREE(all->turns);
    kg_intern_free(&all->texts);
    kg_intern_free(&all->turn_ids);
    kg_intern_free(&all->meeting_ids);
    return count && (double)met >= LEAST_MET_SHARE * (double)count;
}

/* A summary has no launches, and a list may be cut at its limit or already be used up. */
static bool lists_every_launch(const kg_profile *profile) {
    bool *collective = kg_collective_kernels(&profile->catalog), complete = true;
    uint64_t *listed = KG_NEW(uint64_t, profile->series.count);
    KG_EACH (launch, profile->collectives)
        listed[launch->series]++;
    for (size_t id = 0; id < profile->series.count; id++) {
        const kg_series *series = &profile->series.items[id];
        complete &= listed[id] == (collective[series->kernel] ? series->calls : 0);
    }
    free(listed);
    free(collective);
    return complete;
}

static void rebuild_series(kg_profile *profile) {
    kg_series_progress *so_far = KG_NEW(kg_series_progress, profile->series.count);
    KG_EACH (launch, profile->collectives) {
        kg_series *series = &profile->series.items[launch->series];
        if (!so_far[launch->series].seen)
            series->samples.count = series->longest.count = series->cells.count = 0;
        kg_series_add_launch(series, &so_far[launch->series], (kg_sample){launch->duration, launch->step},
                             profile->steps.count);
    }
    for (size_t id = 0; id < profile->series.count; id++)
        if (so_far[id].seen)
            kg_series_finish(&profile->series.items[id], &so_far[id]);
    free(so_far);
}

void kg_remove_waits_among_devices(kg_profile *profile, const uint32_t *devices) {
    size_t same = 0;
    while (same < profile->collectives.count && devices[same] == devices[0])
        same++;
    if (same == profile->collectives.count || !lists_every_launch(profile))
        return;
    gathering all = {0};
    for (size_t i = 0; i < profile->collectives.count; i++)
        arrive(&all, profile, &profile->collectives.items[i], devices[i]);
    profile->waits_removed = settle(&all);
    rebuild_series(profile);
}

static void blame_late_members(const gathering *all, kg_profile *const *processes) {
    KG_EACH (met, all->meetings) {
        kg_profile *late = processes[met->last_member];
        double waited = (double)met->sum - (double)met->shortest * met->members;
        if (met->members > 1 && late->ranks.count == 1 && waited > 0)
            kg_add_time(&late->ranks.items[0].awaited, (int64_t)(waited / (met->members - 1)));
    }
}

void kg_remove_waits(kg_profile *const *processes, size_t count) {
    bool listed = count > 1;
    int64_t ranks = 0;
    for (size_t i = 0; i < count; i++) {
        listed = listed && lists_every_launch(processes[i]);
        ranks += (int64_t)processes[i]->ranks.count;
    }
    if (!listed)
        return;
    gathering all = {0};
    for (uint32_t i = 0; i < count; i++)
        KG_EACH (launch, processes[i]->collectives)
            arrive(&all, processes[i], launch, i);
    blame_late_members(&all, processes);
    bool whole_job = ranks >= processes[0]->origin.world_size, met = settle(&all);
    for (size_t i = 0; i < count; i++) {
        rebuild_series(processes[i]);
        processes[i]->waits_removed = whole_job && met;
        /* Only a job known to have further ranks still needs its list. */
        if (ranks == processes[0]->origin.world_size)
            KG_FREE(processes[i]->collectives);
    }
}
