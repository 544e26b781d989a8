#include "library/snapshot.h"

#include "base/number.h"
#include "base/quantity.h"
#include "forge/git.h"
#include "ingest/losses.h"
#include "ingest/snapshot/snapshot.h"
#include "io/folder.h"
#include "io/output.h"
#include "library/check.h"

enum { GIT_SECONDS = 30 };

/* It reads as check does, under the same policy, or the two would not give one verdict. */
static kg_status load(const kg_snapshot_request *request, const kg_strs *paths, kg_runs *runs,
                      kg_error *err) {
    if (request->of_binary)
        return kg_load_binary(paths, request->reading.source, runs, err);
    kg_load_options reading = request->reading;
    kg_read_under(request->settings, &reading);
    reading.allow_missing_ranks = true;
    /* One rank's snapshot serves any rank restriction, so every rank's step can succeed. */
    reading.scope.has_rank &= !request->has_rank;
    KG_TRY(kg_load_runs(paths->items, paths->count, &reading, runs, err));
    /* As a baseline, a broken recording would stop every later change. */
    KG_EACH (run, runs->profiles)
        KG_TRY(reading.read.allow_truncated ? KG_OK : kg_check_losses(*run, err));
    return KG_OK;
}

/* Fills in the date where git knows the commit, and without a commit takes the one that is checked out. */
static kg_origin ask_git(const char *commit, kg_arena *arena) {
    kg_origin origin = {.commit = kg_str_of(commit ? commit : "")};
    const char *answer, *wanted = kg_arena_printf(arena, "%s^{commit}", commit ? commit : "HEAD");
    kg_error unknown;
    uint64_t date;
    if (kg_git_text(
            &(kg_git){.timeout_seconds = GIT_SECONDS},
            KG_GIT_WORDS("rev-list", "--max-count=1", "--timestamp", "--end-of-options", wanted, "--"), arena,
            &answer, &unknown))
        return origin;
    kg_str id = kg_str_of(answer);
    if (kg_parse_unsigned(kg_str_split(&id, ' '), &date) && date <= INT64_MAX) {
        origin.date = (int64_t)date;
        origin.commit = commit ? origin.commit : id;
    }
    return origin;
}

/* A snapshot that is merged into another keeps the commit that it was made at, unless one is given. */
static void label(const kg_snapshot_request *request, kg_runs *runs) {
    kg_origin known = ask_git(request->commit ? request->commit : request->default_commit, &runs->arena);
    KG_EACH (profile, runs->profiles) {
        kg_origin *origin = &(*profile)->origin;
        bool same = kg_str_equal(origin->commit, known.commit);
        if (same ? !origin->date : request->commit || !origin->commit.len) {
            origin->commit = known.commit;
            origin->date = known.date;
        }
    }
}

static kg_status set_rank(int64_t rank, kg_runs *runs, kg_error *err) {
    KG_EACH (each, runs->profiles) {
        kg_profile *profile = *each;
        if (profile->ranks.count > 1)
            return kg_fail(err, KG_ERR_USAGE, profile->origin.path.data, KG_NOWHERE,
                           "give each rank's profiler a folder of its own",
                           "--rank names one process, and this run has %zu", profile->ranks.count);
        profile->origin.rank = profile->ranks.items[0].rank = rank;
    }
    return KG_OK;
}

static kg_status store(const kg_runs *runs, const char *output, const kg_listener *listener, kg_error *err) {
    kg_buf file = {0};
    kg_status status = kg_write_snapshot(runs, output, &file, err);
    status = status ? status : kg_write_file(output, kg_buf_str(&file), err);
    if (!status) {
        listener->warn(&runs->notes);
        KG_EACH (profile, runs->profiles)
            listener->warn(&(*profile)->notes);
        listener->say("wrote %s: %s, in %s", output, runs->reading, kg_show_bytes((double)file.len).text);
    }
    kg_buf_free(&file);
    return status;
}

kg_status kg_make_snapshot(const kg_snapshot_request *request, const kg_strs *paths, const char *output,
                           const kg_listener *listener, kg_error *err) {
    kg_runs runs = {0};
    kg_status status = load(request, paths, &runs, err);
    if (!status && request->has_rank)
        status = set_rank(request->rank, &runs, err);
    label(request, &runs);
    status = status ? status : store(&runs, output, listener, err);
    kg_runs_free(&runs);
    return status;
}

static kg_status plan_snapshots(kg_plan *plan, const kg_policy *policy, const kg_strs *paths,
                                bool pair_by_name, kg_error *err) {
    if (!paths->count)
        return kg_plan_candidates(plan, policy, policy->path, err);
    if (pair_by_name)
        return kg_plan_by_name(plan, (const kg_strs[KG_ROLES]){*paths, *paths}, err);
    KG_PUSH(plan->workloads, (kg_planned){0});
    KG_EACH (path, *paths)
        KG_PUSH(KG_LAST(plan->workloads).paths[KG_CANDIDATE], *path);
    return KG_OK;
}

kg_status kg_make_snapshots(const kg_snapshot_request *request, const kg_policy *policy, const kg_strs *paths,
                            bool pair_by_name, const char *folder, const kg_listener *listener,
                            kg_error *err) {
    kg_plan plan = {0};
    kg_status status = plan_snapshots(&plan, policy, paths, pair_by_name, err);
    status = status ? status : kg_make_folder(folder, err);
    for (size_t i = 0; i < plan.workloads.count && !status; i++) {
        const kg_planned *planned = &plan.workloads.items[i];
        const kg_workload_policy *listed = kg_find_workload(policy, planned->name);
        kg_snapshot_request own = *request;
        own.settings = listed ? &listed->settings : &policy->settings;
        const char *file = !paths->count ? kg_stored_name(&plan.arena, planned->name)
                           : pair_by_name
                               ? kg_stored_pairing_name(&plan.arena, planned->paths[KG_CANDIDATE].items[0])
                               : "baseline.kgs";
        status = kg_make_snapshot(&own, &planned->paths[KG_CANDIDATE],
                                  kg_arena_printf(&plan.arena, "%s/%s", folder, file), listener, err);
    }
    if (status)
        kg_remove_folder(folder);
    kg_plan_free(&plan);
    return status;
}
