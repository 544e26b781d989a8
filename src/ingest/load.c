#include "ingest/load.h"

#include "base/pool.h"
#include "ingest/builds.h"
#include "ingest/comparable.h"
#include "ingest/digest/collectives.h"
#include "ingest/digest/digest.h"
#include "ingest/folders/grouping.h"
#include "ingest/folders/neighbours.h"
#include "ingest/folders/parts.h"
#include "ingest/folders/stages.h"
#include "ingest/repeats.h"
#include "ingest/side.h"

static kg_status keep_rank(kg_parts *parts, int64_t rank, kg_error *err) {
    bool found = false, any_known = false;
    KG_EACH (part, *parts) {
        found |= part->profile->origin.rank == rank;
        any_known |= part->profile->origin.rank != KG_UNKNOWN;
    }
    if (!found)
        return kg_fail(
            err, KG_ERR_POLICY, parts->items[0].profile->origin.path.data, KG_NOWHERE,
            any_known ? "give that rank's file, or correct the policy"
                      : "put the rank into the file's name, as in rank3.sqlite, or correct the policy",
            "the policy gates only rank %lld, and no file on this side is of that rank", (long long)rank);
    KG_EACH (part, *parts)
        if (part->profile->origin.rank != rank)
            kg_part_drop(part);
    kg_parts_compact(parts);
    return KG_OK;
}

static size_t end_of_run(const kg_parts *parts, size_t first) {
    size_t end = first;
    while (end < parts->count && parts->items[end].run == parts->items[first].run)
        end++;
    return end;
}

/* A range or a device may well be absent from some of a run's processes, but not from all. */
static kg_status drop_emptied(kg_parts *parts, kg_error *err) {
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        end = end_of_run(parts, first);
        size_t emptied = 0;
        for (size_t i = first; i < end; i++)
            emptied += parts->items[i].scope_fix != NULL;
        const kg_part *part = &parts->items[first];
        if (emptied == end - first)
            return kg_fail(err, KG_ERR_POLICY, part->profile->origin.path.data, KG_NOWHERE, part->scope_fix,
                           "no kernel is within the policy's scope: %s", part->profile->scope.data);
    }
    KG_EACH (part, *parts)
        if (part->scope_fix)
            kg_part_drop(part);
    kg_parts_compact(parts);
    return KG_OK;
}

typedef struct {
    kg_part *parts;
    size_t distance;
} merge_round;

static kg_status merge_pair(void *context, size_t index, kg_error *err) {
    const merge_round *round = context;
    kg_part *into = round->parts + 2 * index * round->distance, *other = into + round->distance;
    KG_TRY(kg_check_same_job(into->profile, other->profile, err));
    KG_TRY(kg_check_same_stages(into->profile, other->profile, err));
    kg_profile_merge(into->profile, other->profile);
    into->profile->origin.rank = into->profile->origin.process = KG_UNKNOWN;
    kg_profile_free(other->profile);
    other->profile = NULL;
    return KG_OK;
}

static int by_rank(const void *left, const void *right) {
    return KG_ORDER(((const kg_rank *)left)->rank, ((const kg_rank *)right)->rank);
}

/* In pairs, so that it runs in parallel and the last rank weighs as much in the samples as the first. */
static kg_status merge_run(kg_part *parts, size_t count, unsigned threads, kg_error *err) {
    kg_profile **processes = KG_NEW(kg_profile *, count);
    for (size_t i = 0; i < count; i++)
        processes[i] = parts[i].profile;
    kg_remove_waits(processes, count);
    free(processes);
    for (merge_round round = {parts, 1}; round.distance < count; round.distance *= 2) {
        size_t pairs = (count + round.distance - 1) / (2 * round.distance);
        KG_TRY(kg_run_jobs(pairs, threads, merge_pair, &round, err));
    }
    if (parts->profile->ranks.items[0].rank != KG_UNKNOWN)
        KG_SORT(parts->profile->ranks, by_rank);
    return KG_OK;
}

static const char *describe(kg_runs *runs, const kg_part *first, size_t files) {
    const kg_profile *run = runs->profiles.items[0];
    size_t repeats = runs->profiles.count, members = run->ranks.count;
    const char *member = run->ranks.items[0].rank == KG_UNKNOWN ? "processes" : "ranks";
    kg_str above;
    bool passes = !first->from_snapshot && kg_folder_of_passes(first->bundle->folder, &above);
    const char *repeat = passes ? "counter passes, read as repeat runs" : "repeat runs";
    if (repeats > 1 && members > 1)
        return kg_arena_printf(&runs->arena, "%zu %s of %zu %s each", repeats, repeat, members, member);
    if (repeats > 1)
        return kg_arena_printf(&runs->arena, "%zu %s", repeats, repeat);
    if (members > 1)
        return kg_arena_printf(&runs->arena, "%zu %s of one run", members, member);
    if (run->ranks.items[0].rank != KG_UNKNOWN && (files > 1 || run->origin.world_size > 1))
        return kg_arena_printf(&runs->arena, "rank %lld of one run", (long long)run->ranks.items[0].rank);
    if (files > 1)
        return kg_arena_printf(&runs->arena, "one run in %zu files", files);
    return "one run";
}

static kg_status assemble(kg_parts *parts, size_t files, const kg_load_options *options, kg_runs *runs,
                          kg_error *err) {
    if (options->scope.has_rank)
        KG_TRY(keep_rank(parts, options->scope.rank, err));
    kg_group_parts(parts);
    KG_TRY(drop_emptied(parts, err));
    KG_EACH (part, *parts)
        if (part->trace && !part->run) {
            KG_PUSH(runs->traces, part->trace);
            part->trace = NULL;
        }
    int64_t *starts = KG_ARENA_NEW(&runs->arena, int64_t, parts->count);
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        end = end_of_run(parts, first);
        KG_TRY(merge_run(parts->items + first, end - first, options->source.threads, err));
        starts[runs->profiles.count] = parts->items[first].window.start;
        KG_PUSH(runs->profiles, parts->items[first].profile);
        parts->items[first].profile = NULL;
    }
    if (!options->over_time || options->drop_copies)
        kg_drop_copied_runs(runs, starts, options->over_time);
    runs->reading = describe(runs, parts->items, files);
    if (!options->over_time)
        return kg_check_side(runs, options, err);
    kg_order_by_date(runs);
    return KG_OK;
}

static kg_status load_recordings(const kg_str *paths, size_t count, const kg_load_options *options,
                                 kg_runs *runs, kg_error *err) {
    kg_bundles bundles = {0};
    kg_parts parts = {0};
    kg_status status = kg_find_bundles(paths, count, &bundles, err);
    status = status ? status : kg_read_parts(&bundles, options, &parts, &runs->notes, err);
    status = status ? status : assemble(&parts, bundles.files_used, options, runs, err);
    KG_EACH (part, parts)
        kg_part_drop(part);
    KG_FREE(parts);
    kg_bundles_free(&bundles);
    return status;
}

/* A profiler may leave code objects beside its traces, so a folder is a build only when it has no trace. */
static kg_status load_side(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                           kg_error *err) {
    if (kg_has_compiled_file(paths, count))
        return kg_load_build(paths, count, options, runs, err);
    kg_status status = load_recordings(paths, count, options, runs, err);
    return status ? kg_load_build_folders(paths, count, options, runs, err) : KG_OK;
}

kg_status kg_load_runs(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                       kg_error *err) {
    *runs = (kg_runs){.reading = ""};
    if (!count)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give a trace, a folder or a snapshot",
                       "no path was given");
    for (size_t i = 0; i < count; i++)
        KG_PUSH(runs->paths, kg_arena_copy(&runs->arena, paths[i]));
    if (!options->over_time || !kg_has_compiled_file(runs->paths.items, count))
        return load_side(runs->paths.items, count, options, runs, err);
    for (size_t i = 0; i < count; i++)
        KG_TRY(load_side(&runs->paths.items[i], 1, options, runs, err));
    return KG_OK;
}
