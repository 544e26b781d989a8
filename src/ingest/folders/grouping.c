#include "ingest/folders/grouping.h"

#include "ingest/folders/file_names.h"
#include "ingest/launches/order.h"
#include "ingest/work.h"
#include "io/folder.h"

/* Ranks of a short job may miss each other by this much; a new run takes longer just to open the device. */
#define LONGEST_PAUSE_NS 250000000
#define LEAST_SHARED_WORK 0.5
#define LEAST_LIKELY_PROCESS 100

/* Parts with equal keys form a run. */
typedef struct {
    enum { ALONE, RANKS, PROCESSES } kind;
    uint32_t family, repeat;
} run_key;

static int64_t first_rank(const kg_part *part) {
    return part->profile->ranks.items[0].rank;
}

/* The n-th file of each rank belongs to the n-th run. */
static void key_ranks(const kg_parts *parts, run_key *keys) {
    kg_intern ranks = {0};
    kg_ids seen = {0};
    for (size_t i = 0; i < parts->count; i++) {
        if (first_rank(&parts->items[i]) == KG_UNKNOWN)
            continue;
        keys[i] = (run_key){RANKS};
        KG_EACH (rank, parts->items[i].profile->ranks) {
            uint32_t id = kg_intern_add(&ranks, KG_BYTES_OF(rank->rank));
            while (seen.count <= id)
                KG_PUSH(seen, 0);
            keys[i].repeat = KG_MAX(keys[i].repeat, seen.items[id]);
            seen.items[id]++;
        }
    }
    kg_intern_free(&ranks);
    KG_FREE(seen);
}

/* Only for profilers that write a file for each process, with a clock that the whole machine shares. */
static int64_t process_of(const kg_part *part) {
    const kg_origin *origin = &part->profile->origin;
    if (part->from_snapshot || part->bundle->layout->one_run || first_rank(part) != KG_UNKNOWN ||
        !kg_format_named(origin->format)->per_process)
        return KG_UNKNOWN;
    int64_t named = kg_process_in_name(origin);
    if (named >= LEAST_LIKELY_PROCESS)
        return named;
    if (part->window.start == KG_NO_TIME)
        return KG_UNKNOWN;
    return origin->process == KG_UNKNOWN ? named : origin->process;
}

/* rocprofv3 names each file after its process, in a folder that it names after the host. */
static bool is_in_host_folder(const kg_part *part) {
    const kg_bundle *bundle = part->bundle;
    kg_str name = kg_file_name(part->profile->origin.path);
    return !bundle->named && bundle->folder.len > bundle->root.len && kg_is_digit(name.data[0]) &&
           kg_process_in_name(&part->profile->origin) != KG_UNKNOWN &&
           !kg_names_a_repeat(kg_file_name(bundle->folder));
}

/* Processes of one host that ran at the same time are one job. Later ones are repeats of it, unless they
 * do other work: then a script started them in turn. */
static void key_host(const kg_parts *parts, const kg_timed *members, size_t count, run_key *keys) {
    const kg_part *first = &parts->items[members[0].index];
    kg_intern processes = {0};
    int64_t end = first->window.end;
    uint32_t repeat = 0;
    for (size_t i = 0; i < count; i++) {
        const kg_part *part = &parts->items[members[i].index];
        int64_t process = process_of(part);
        bool later = end != KG_NO_TIME && part->window.start > end + LONGEST_PAUSE_NS;
        bool other_work =
            later && kg_process_in_name(&part->profile->origin) != KG_UNKNOWN && !part->bundle->named &&
            kg_shared_work(&part->profile->catalog, &first->profile->catalog) < LEAST_SHARED_WORK;
        if ((later && !other_work) || kg_intern_find(&processes, KG_BYTES_OF(process)) != KG_NO_ID) {
            kg_intern_free(&processes);
            repeat++;
        }
        kg_intern_add(&processes, KG_BYTES_OF(process));
        end = KG_MAX(end, part->window.end);
        keys[members[i].index].repeat = repeat;
    }
    kg_intern_free(&processes);
}

/* The folders of a job's hosts are one family. A copy of a process's file cannot be another host's. */
static uint32_t family_of(kg_intern *places, kg_intern *met, const kg_part *part) {
    const kg_bundle *bundle = part->bundle;
    if (is_in_host_folder(part)) {
        uint32_t family = kg_place_id(places, bundle, kg_folder_of(bundle->folder));
        int64_t identity[] = {family, process_of(part), part->window.start};
        size_t known = met->keys.count;
        if (kg_intern_add(met, KG_BYTES_OF(identity)) == known)
            return family;
    }
    return kg_place_id(places, bundle, bundle->folder);
}

static void key_processes(const kg_parts *parts, run_key *keys) {
    kg_intern places = {0}, met = {0};
    kg_timed *members = KG_NEW(kg_timed, parts->count);
    size_t count = 0;
    for (uint32_t i = 0; i < parts->count; i++)
        if (process_of(&parts->items[i]) != KG_UNKNOWN) {
            keys[i] = (run_key){PROCESSES, family_of(&places, &met, &parts->items[i])};
            members[count++] = (kg_timed){parts->items[i].window.start, i};
        }
    kg_sort_timed(members, count);
    for (size_t i = 0; i < count; i++) {
        const kg_bundle *bundle = parts->items[members[i].index].bundle;
        members[i].time = kg_place_id(&places, bundle, bundle->folder);
    }
    kg_sort_timed(members, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].time == members[first].time)
            end++;
        key_host(parts, members + first, end - first, keys);
    }
    free(members);
    kg_intern_free(&places);
    kg_intern_free(&met);
}

static void sort_parts(kg_parts *parts) {
    kg_timed *order = KG_NEW(kg_timed, parts->count);
    for (uint32_t i = 0; i < parts->count; i++)
        order[i] = (kg_timed){first_rank(&parts->items[i]), i};
    kg_sort_timed(order, parts->count);
    for (size_t i = 0; i < parts->count; i++)
        order[i].time = (int64_t)parts->items[order[i].index].run;
    kg_sort_timed(order, parts->count);
    kg_parts sorted = {0};
    for (size_t i = 0; i < parts->count; i++)
        KG_PUSH(sorted, parts->items[order[i].index]);
    free(order);
    KG_FREE(*parts);
    *parts = sorted;
}

void kg_group_parts(kg_parts *parts) {
    run_key *keys = KG_NEW(run_key, parts->count);
    for (uint32_t i = 0; i < parts->count; i++)
        keys[i] = (run_key){ALONE, i};
    key_ranks(parts, keys);
    key_processes(parts, keys);
    kg_intern runs = {0};
    for (size_t i = 0; i < parts->count; i++)
        parts->items[i].run = kg_intern_add(&runs, KG_BYTES_OF(keys[i]));
    kg_intern_free(&runs);
    free(keys);
    sort_parts(parts);
}
