#include "library/baseline.h"

#include <unistd.h>

#include "base/day.h"
#include "forge/pipeline.h"
#include "io/output.h"
#include "io/whole_file.h"
#include "policy/yaml_tree.h"
#include "report/escape.h"

KG_PRINTF(2, 3) static void add_note(kg_target *target, const char *format, ...) {
    va_list args;
    va_start(args, format);
    kg_str note = kg_str_of(kg_arena_vprintf(&target->forge->arena, format, args));
    va_end(args);
    KG_PUSH(target->notes, note);
}

kg_status kg_target_find_base(kg_target *target, kg_error *err) {
    if (!*target->change->target_branch)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give it to `kerngate baseline` as --branch",
                       "the environment does not name the target branch");
    return kg_find_base(target->forge, &target->known, target->change, &target->base, err);
}

static void describe_baseline(kg_target *target, const kg_baseline_request *request) {
    const kg_baseline *baseline = &target->baseline;
    const kg_base *base = &target->base;
    const char *branch = request->branch, *commit = baseline->runs.items[0].commit;
    if (strcmp(commit, base->commit) == 0)
        add_note(target, "The baseline is %s at %.10s, %s.", branch, base->commit, base->role);
    else if (baseline->only_newest)
        add_note(target,
                 "The baseline is the newest snapshot of %s (commit %.10s), not that of %s (%.10s), so "
                 "other changes may show here. The job token cannot search further; set GITLAB_TOKEN "
                 "for that.",
                 branch, *commit ? commit : "unknown", base->role, base->commit);
    else
        add_note(
            target,
            "The baseline is %s at %.10s, %zu commit%s before %s (%.10s), which has no snapshot. Changes in "
            "between show here too.",
            branch, commit, baseline->distance, baseline->distance == 1 ? "" : "s", base->role, base->commit);
    if (baseline->damaged_commit)
        add_note(target, "The artifact of %.10s cannot be unpacked, and is left out of the history.",
                 baseline->damaged_commit);
    if (baseline->cut_short)
        add_note(target,
                 "The history has only %zu of %zu earlier runs, since the rest could not be fetched: %s.",
                 baseline->runs.count - 1, request->history_count, baseline->cut_short);
}

static kg_status explain_absence(kg_target *target, const kg_baseline_request *request, kg_error *err) {
    kg_arena *arena = &target->forge->arena;
    const kg_base *base = &target->base;
    const char *branch = request->branch, *target_branch = target->change->target_branch;
    const char *mode = strcmp(branch, target_branch) == 0 ? "" : " with `mode: store`";
    const char *cause = kg_arena_printf(arena, "%s has no snapshot from '%s' at or before %s (%.10s)", branch,
                                        request->artifact, base->role, *base->commit ? base->commit : "none");
    const char *fix = kg_arena_printf(
        arena, "let the job run once on %s%s, which stores one; then rebase this branch, or merge %s into it",
        target_branch, mode, target_branch);
    if (target->baseline.absence == KG_EXPIRED)
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
                       kg_arena_printf(arena, "%s. With `history: branch`, snapshots do not expire", fix),
                       "every stored baseline has expired: %s", cause);
    if (target->baseline.absence == KG_STORED_ELSEWHERE)
        return kg_fail(
            err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
            kg_arena_printf(
                arena,
                "rebase this branch, or merge %s into it; if it is up to date, let the job run once on %s%s",
                branch, target_branch, mode),
            "the stored baselines are out of reach: %s, within %zu commits", cause, request->most_commits);
    if (target->baseline.only_newest) {
        cause = kg_arena_printf(
            arena, "the job token finds no snapshot from '%s' in a recent successful pipeline of %s",
            request->artifact, branch);
        fix = kg_arena_printf(
            arena, "let a pipeline succeed on %s; if one has, set GITLAB_TOKEN, which can search further",
            branch);
    }
    int64_t since;
    KG_TRY(kg_job_in_place_since(target->forge, &target->known, target->change, request, &since, err));
    if (since)
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, fix,
                       "every stored baseline has expired, or storing fails: this job is in %s since %s or "
                       "before, yet %s",
                       target->change->pipeline_file, kg_show_day(since, true).text, cause);
    if (!request->optional)
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, fix, "there is no baseline yet: %s", cause);
    add_note(target, "There is no baseline yet: %s. To get one, %s.", cause, fix);
    return KG_OK;
}

static bool never_stored(const kg_baseline *baseline) {
    return !baseline->runs.count && baseline->absence == KG_NEVER_STORED;
}

static kg_status search_again(kg_target *target, const kg_baseline_request *request, kg_error *err) {
    KG_FREE(target->baseline.runs);
    return kg_baseline_fetch(target->forge, &target->known, request, &target->baseline, err);
}

/* The change that moves the history to a branch is judged by the artifacts, if they are still to be had. */
static kg_status search_artifacts_instead(kg_target *target, kg_baseline_request request, kg_error *err) {
    kg_error problem;
    request.history_branch = NULL;
    kg_status status = search_again(target, &request, &problem);
    if (status && !kg_forge_denied(target->forge)) {
        *err = problem;
        return status;
    }
    if (status || !target->baseline.runs.count) {
        KG_FREE(target->baseline.runs);
        target->baseline = (kg_baseline){0};
    }
    return KG_OK;
}

kg_status kg_target_fetch_baseline(kg_target *target, kg_baseline_request request, kg_error *err) {
    const kg_change *change = target->change;
    request.branch = change->target_branch;
    request.base = target->base;
    bool is_stored_itself =
        kg_change_is_on_target(change) && strcmp(change->commit, target->base.commit) != 0;
    request.own_commit = is_stored_itself ? change->commit : "";
    request.of_child_pipelines = change->in_child_pipeline;
    KG_TRY(kg_baseline_fetch(target->forge, &target->known, &request, &target->baseline, err));
    /* A target that stores nothing, as under a stacked pull request, has ancestors on the default branch. */
    if (never_stored(&target->baseline) && *change->default_branch &&
        strcmp(request.branch, change->default_branch) != 0) {
        request.branch = change->default_branch;
        KG_TRY(search_again(target, &request, err));
        if (target->baseline.only_newest && target->baseline.runs.count) { /* which may be no ancestor's */
            target->baseline.runs.count = 0;
            target->baseline.absence = KG_STORED_ELSEWHERE;
        }
    }
    if (never_stored(&target->baseline) && request.history_branch)
        KG_TRY(search_artifacts_instead(target, request, err));
    if (!target->baseline.runs.count)
        return explain_absence(target, &request, err);
    describe_baseline(target, &request);
    return KG_OK;
}

/* Line endings and a BOM may differ between a checkout and the repository. */
static void add_normalised(kg_buf *out, kg_str text) {
    kg_str_take_prefix(&text, "\xEF\xBB\xBF");
    while (text.len)
        kg_buf_add(out, kg_str_split(&text, '\r'));
}

static kg_status differs_from_file(kg_str text, const char *path, bool *differs, kg_error *err) {
    kg_buf content = {0}, ours = {0}, theirs = {0};
    kg_status status =
        access(path, F_OK) == 0 ? kg_read_file(path, KG_MAX_POLICY_BYTES, &content, err) : KG_OK;
    add_normalised(&ours, kg_buf_str(&content));
    add_normalised(&theirs, text);
    *differs = !kg_str_equal(kg_buf_str(&ours), kg_buf_str(&theirs));
    kg_buf_free(&content);
    kg_buf_free(&ours);
    kg_buf_free(&theirs);
    return status;
}

static kg_status compare_with(kg_target *target, const char *path, const char *copy, kg_buf *theirs,
                              kg_error *err) {
    const char *branch = target->change->target_branch;
    bool exists = false, differs;
    kg_error problem;
    if (*target->base.commit &&
        kg_read_file_at(target->forge, target->base.commit, path, theirs, &exists, &problem)) {
        if (copy) {
            *err = problem;
            return problem.code;
        }
        add_note(target,
                 "The policy on %s could not be read, so an edit to it would not be pointed out here: %s.",
                 branch, problem.cause);
        return KG_OK;
    }
    KG_TRY(differs_from_file(kg_buf_str(theirs), path, &differs, err));
    if (differs && copy)
        add_note(target,
                 "This change edits the policy (%s). It was judged by the version on %s; the edit applies "
                 "once merged.",
                 path, branch);
    else if (differs)
        add_note(target,
                 "This change edits the policy (%s), and was judged by its own version. Review that edit.",
                 path);
    return copy ? kg_write_file(copy, exists ? kg_buf_str(theirs) : KG_STR("version: 1\n"), err) : KG_OK;
}

kg_status kg_target_compare_policy(kg_target *target, const char *path, const char *copy, kg_error *err) {
    kg_buf theirs = {0};
    kg_status status = compare_with(target, path, copy, &theirs, err);
    kg_buf_free(&theirs);
    return status;
}

void kg_target_write_notes(const kg_target *target, kg_buf *out) {
    KG_EACH (note, target->notes) {
        kg_escape_terminal(out, *note);
        kg_buf_char(out, '\n');
    }
}

void kg_target_free(kg_target *target) {
    KG_FREE(target->known);
    KG_FREE(target->baseline.runs);
    KG_FREE(target->notes);
}
