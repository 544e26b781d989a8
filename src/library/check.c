#include "library/check.h"

#include <sys/stat.h>

#include "base/pool.h"
#include "ingest/builds.h"
#include "io/folder.h"

static kg_status plan_stored(kg_plan *plan, const kg_policy *policy, const kg_check_paths *given,
                             kg_error *err) {
    KG_TRY(kg_plan_candidates(plan, policy, given->policy_name ? kg_str_of(given->policy_name) : policy->path,
                              err));
    kg_plan_add_stored(plan, KG_BASELINE, given->stored);
    KG_EACH (folder, given->roles[KG_HISTORY])
        kg_plan_add_stored(plan, KG_HISTORY, folder->data);
    const kg_planned *missing = NULL;
    bool has_any = false;
    KG_EACH (workload, plan->workloads) {
        has_any |= workload->paths[KG_BASELINE].count > 0;
        if (!missing && !workload->paths[KG_BASELINE].count)
            missing = workload;
    }
    if (has_any && (!missing || given->may_lack_workloads))
        return KG_OK;
    if (!missing)
        return kg_fail(err, KG_ERR_POLICY, given->policy_name, KG_NOWHERE, "list them under `workloads`",
                       "the policy names no workloads, so there is nothing to judge");
    return kg_fail(err, KG_ERR_UNREADABLE, given->stored, KG_NOWHERE,
                   "let the target branch store that workload, or give --if-missing warn",
                   "it has no snapshot of the workload '%.*s'", KG_FMT(missing->name));
}

kg_status kg_plan_check(kg_plan *plan, const kg_policy *policy, const kg_check_paths *given, kg_error *err) {
    if (given->stored)
        return plan_stored(plan, policy, given, err);
    if (!given->roles[KG_BASELINE].count)
        return kg_plan_from_policy(plan, policy, err);
    if (given->pair_by_name)
        return kg_plan_by_name(plan, given->roles, err);
    KG_PUSH(plan->workloads, (kg_planned){0});
    for (int role = 0; role < KG_ROLES; role++)
        KG_EACH (path, given->roles[role])
            KG_PUSH(KG_LAST(plan->workloads).paths[role], *path);
    return KG_OK;
}

static kg_load_options reading_under(const kg_check *check, const kg_settings *settings) {
    kg_load_options options = check->reading;
    kg_read_under(settings, &options);
    return options;
}

static kg_runs *new_runs(const kg_check *check) {
    KG_PUSH(*check->runs, KG_ARENA_NEW(check->arena, kg_runs, 1));
    return KG_LAST(*check->runs);
}

static kg_status load_runs(const kg_check *check, const kg_load_options *options, const kg_strs *paths,
                           const kg_runs **runs, kg_error *err) {
    kg_runs *loaded = paths->count ? new_runs(check) : NULL;
    *runs = loaded;
    return loaded ? kg_load_runs(paths->items, paths->count, options, loaded, err) : KG_OK;
}

typedef struct {
    kg_load_options options;
    const kg_strs *paths;
    kg_runs *runs[KG_SIDES];
} two_sides;

static kg_status load_side(void *context, size_t side, kg_error *err) {
    const two_sides *sides = context;
    return kg_load_runs(sides->paths[side].items, sides->paths[side].count, &sides->options,
                        sides->runs[side], err);
}

/* Side by side, what follows the scan also runs on two cores. Standard input can serve only one at a time. */
static kg_status load_sides(const kg_check *check, const kg_strs paths[KG_SIDES], kg_comparison *comparison,
                            kg_error *err) {
    two_sides sides = {reading_under(check, comparison->settings), paths};
    unsigned at_once = sides.options.source.threads > 1 ? KG_SIDES : 1;
    for (size_t side = 0; side < KG_SIDES; side++) {
        sides.runs[side] = new_runs(check);
        KG_EACH (path, paths[side])
            at_once = kg_str_is(*path, "-") ? 1 : at_once;
    }
    sides.options.source.threads = (sides.options.source.threads + at_once - 1) / at_once;
    comparison->baseline = sides.runs[KG_BASELINE];
    comparison->candidate = sides.runs[KG_CANDIDATE];
    return kg_run_jobs(KG_SIDES, at_once, load_side, &sides, err);
}

/* History only informs, so a change of profiler or of scope along the way does not stop the gate. */
static bool may_skip(const kg_check *check, kg_status status) {
    return status == KG_ERR_DIFFERENT_MEASUREMENT || (status && check->skip_bad_history);
}

static kg_status load_apart(const kg_check *check, const kg_load_options *options, const kg_strs *paths,
                            const kg_runs **runs, kg_error *err) {
    kg_runs *all = new_runs(check);
    *runs = all;
    KG_EACH (path, *paths) {
        const kg_runs *loaded = NULL;
        kg_status status = load_runs(check, options, &(kg_strs){.items = path, .count = 1}, &loaded, err);
        if (may_skip(check, status)) {
            kg_notes_add(&check->result->warnings, "history-skipped", "%s is left out of the history: %s",
                         path->data, err->cause);
            continue;
        }
        KG_TRY(status);
        KG_EACH (profile, loaded->profiles)
            KG_PUSH(all->profiles, *profile);
        KG_LAST(*check->runs)->profiles.count = 0;
    }
    kg_order_by_date(all);
    return KG_OK;
}

kg_status kg_check_load_history(const kg_check *check, const kg_settings *settings, const kg_strs *paths,
                                const kg_runs **runs, kg_error *err) {
    kg_load_options options = reading_under(check, settings);
    options.keep_traces = false;
    options.read.listing_count = 0;
    options.over_time = options.drop_copies = true; /* the comparison leaves out each run that does not fit */
    kg_status status = load_runs(check, &options, paths, runs, err);
    return may_skip(check, status) ? load_apart(check, &options, paths, runs, err) : status;
}

kg_status kg_load_binary(const kg_strs *paths, kg_source_options source, kg_runs *runs, kg_error *err) {
    /* A build folder may hold the traces too. */
    KG_TRY((kg_is_folder(paths->items[0].data) ? kg_load_build : kg_load_runs)(
        paths->items, paths->count, &(kg_load_options){.source = source}, runs, err));
    if (!kg_is_compiled(runs->profiles.items[0]))
        return kg_fail(err, KG_ERR_USAGE, paths->items[0].data, KG_NOWHERE,
                       "give the library, program or build folder, or a snapshot of it",
                       "it is a recording, and no binary");
    return KG_OK;
}

kg_status kg_check_load_binaries(kg_check *check, const kg_strs paths[KG_SIDES], kg_error *err) {
    if (!paths[KG_BASELINE].count != !paths[KG_CANDIDATE].count)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "give both --baseline-binary and --candidate-binary", "only one side has a binary");
    for (int side = 0; side < KG_SIDES && paths[side].count; side++) {
        kg_runs *runs = new_runs(check);
        check->binaries[side] = runs;
        KG_TRY(kg_load_binary(&paths[side], check->reading.source, runs, err));
    }
    return KG_OK;
}

static void warn_of_same_files(const kg_planned *workload, kg_notes *warnings) {
    kg_intern baseline = {0};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (path, workload->paths[side]) {
            struct stat about;
            if (stat(path->data, &about) != 0)
                continue;
            const uint64_t identity[] = {about.st_dev, about.st_ino};
            if (side == KG_BASELINE)
                kg_intern_add(&baseline, KG_BYTES_OF(identity));
            else if (kg_intern_find(&baseline, KG_BYTES_OF(identity)) != KG_NO_ID)
                kg_notes_add(warnings, "same-file", "%s is on both sides", path->data);
        }
    kg_intern_free(&baseline);
}

/* Each of these slips would pass without a word. */
static void warn_of_slips(const kg_plan *plan, const kg_check *check) {
    kg_intern planned = {0};
    KG_EACH (workload, plan->workloads) {
        kg_intern_add(&planned, workload->name);
        warn_of_same_files(workload, &check->result->warnings);
    }
    KG_EACH (workload, check->policy->workloads)
        if (kg_intern_find(&planned, workload->name) == KG_NO_ID)
            kg_notes_add(&check->result->warnings, "unused-workload",
                         "the policy's workload '%.*s' was not checked, since paths were given",
                         KG_FMT(workload->name));
    kg_intern_free(&planned);
}

/* Its traces are read all the same, so that a broken capture does not pass. */
static kg_status skip_workload(const kg_check *check, const kg_planned *workload, const kg_settings *settings,
                               kg_error *err) {
    const kg_strs *paths = &workload->paths[KG_CANDIDATE];
    kg_load_options load = reading_under(check, settings);
    kg_runs runs = {0};
    kg_status status = kg_load_runs(paths->items, paths->count, &load, &runs, err);
    kg_runs_free(&runs);
    kg_notes_add(&check->result->warnings, "no-baseline",
                 "the workload '%.*s' has no baseline yet, so it was not judged", KG_FMT(workload->name));
    return status;
}

static kg_status judge_workload(const kg_check *check, const kg_planned *workload, kg_error *err) {
    const kg_workload_policy *listed = kg_find_workload(check->policy, workload->name);
    kg_comparison comparison = {.name = workload->name,
                                .settings = listed ? &listed->settings : &check->policy->settings,
                                .by = check->by,
                                .looks = check->looks,
                                .binaries = {check->binaries[KG_BASELINE], check->binaries[KG_CANDIDATE]}};
    if (!workload->paths[KG_BASELINE].count)
        return skip_workload(check, workload, comparison.settings, err);
    KG_TRY(load_sides(check, workload->paths, &comparison, err));
    if (!workload->name.len && kg_named_like_workloads(workload->paths, comparison.baseline->profiles.count))
        kg_notes_add(&check->result->warnings, "named-like-workloads",
                     "the files of a side were read as repeat runs; if they are different workloads, add "
                     "--pair-by-name");
    KG_TRY(kg_check_load_history(check, comparison.settings, &workload->paths[KG_HISTORY],
                                 &comparison.history, err));
    return kg_gate_workload(comparison, check->result, err);
}

kg_status kg_check_plan(const kg_check *check, const kg_plan *plan, kg_error *err) {
    warn_of_slips(plan, check);
    KG_EACH (workload, plan->workloads) {
        kg_status status = judge_workload(check, workload, err);
        if (status && workload->name.len)
            kg_error_set(err, status, err->file, err->at, err->fix, "%s (workload '%.*s')", err->cause,
                         KG_FMT(workload->name));
        KG_TRY(status);
    }
    return KG_OK;
}
