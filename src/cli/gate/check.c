#include <unistd.h>

#include "cli/console.h"
#include "cli/gate/gate.h"
#include "forge/unpack.h"
#include "io/folder.h"
#include "io/output.h"
#include "library/baseline.h"

enum { DEFAULT_MAX_RUNS = 3 };

typedef struct {
    kg_gate *gate;
    kg_target target;
    const char *policy; /* to judge by */
    const char *verdict;
    kg_buf summary; /* for the comment, which must not depend on the disk */
} checking;

static const char *in_folder(const checking *c, const char *name) {
    return kg_in_gate_folder(&c->gate->folder, name);
}

static bool uses_workloads(const kg_gate *gate) {
    return !gate->run && !gate->args.command && !gate->args.traces.count;
}

static kg_status fetch_from_target(checking *c, kg_error *err) {
    kg_gate *gate = c->gate;
    const kg_gate_arguments *args = &gate->args;
    bool compares_policy = kg_is_path_below(args->policy);
    if (gate->run && !compares_policy)
        return KG_OK;
    if (!kg_in_ci_job(&args->ci))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "outside a CI job, use `kerngate check` or `kerngate run`",
                       "the environment is not that of a GitHub, GitLab or Gitea job");
    if (gate->job_problem.code) {
        *err = gate->job_problem;
        return err->code;
    }
    KG_TRY(kg_target_find_base(&c->target, err));
    const char *copy = args->policy_from_target ? in_folder(c, "report/target-policy.yml") : NULL;
    c->policy = copy ? copy : gate->policy;
    if (compares_policy)
        KG_TRY(kg_target_compare_policy(&c->target, args->policy, copy, err));
    if (gate->run)
        return KG_OK;
    kg_baseline_request request = {.artifact = args->artifact,
                                   .within = args->within,
                                   .folder = in_folder(c, "baseline"),
                                   .history_branch = kg_chosen_history_branch(&args->history),
                                   .history_count = args->history_count,
                                   .most_commits = KG_SEARCHED_COMMITS,
                                   .optional = !args->missing_fails};
    return kg_target_fetch_baseline(&c->target, request, err);
}

static kg_status write_notes(checking *c, kg_error *err) {
    kg_buf notes = {0};
    kg_target_write_notes(&c->target, &notes);
    kg_status status = kg_write_file(in_folder(c, "report/notes.txt"), kg_buf_str(&notes), err);
    kg_buf_free(&notes);
    return status;
}

/* A policy that cannot be read counts as stored, so that the check gets to say why. */
static bool has_stored_workload(checking *c) {
    kg_policy *policy = NULL;
    kg_error ignored;
    if (kg_policy_load(c->policy, &policy, &ignored))
        return true;
    bool found = false;
    KG_EACH (workload, policy->workloads)
        found |= kg_find_stored(&c->gate->arena, in_folder(c, "baseline"), workload->name).len > 0;
    kg_policy_free(policy);
    return found;
}

static bool can_judge(checking *c) {
    const kg_gate *gate = c->gate;
    if (!gate->run && !c->target.baseline.runs.count)
        return false;
    if (!uses_workloads(gate) || gate->args.missing_fails || has_stored_workload(c))
        return true;
    KG_PUSH(c->target.notes,
            KG_STR("It has none of the policy's workloads; the target branch's next run stores them."));
    return false;
}

/* The traces are read all the same, so that a broken capture does not pass. */
static kg_status pass_without_baseline(checking *c, kg_error *err) {
    KG_TRY(kg_gate_snapshot(c->gate, err));
    kg_remove_folder(in_folder(c, "snapshot"));
    kg_buf notes = {0};
    kg_target_write_notes(&c->target, &notes);
    kg_write_plain_summary("no baseline yet, so nothing was judged", kg_buf_str(&notes), &c->summary);
    kg_status status = kg_write_summary(&c->gate->folder, kg_buf_str(&c->summary), err);
    status = status ? status : kg_print(kg_buf_str(&notes), err);
    kg_buf_free(&notes);
    if (status)
        kg_buf_free(&c->summary);
    else
        c->verdict = "no-baseline";
    return status;
}

static bool needs_confirming(const kg_result *result) {
    bool noisy = false; /* a build comes out the same again */
    KG_EACH (workload, result->workloads)
        noisy |= workload->verdict != KG_PASS && !kg_compares_builds(workload);
    return noisy && (result->verdict == KG_FAIL || result->verdict == KG_INCONCLUSIVE);
}

/* A clean change costs one run. Each look at the growing set of runs is a chance of a false alarm. */
static kg_status record_until_settled(kg_gate *gate, kg_judge *judge, kg_check_paths *paths, kg_error *err) {
    size_t most = gate->max_runs ? gate->max_runs : DEFAULT_MAX_RUNS;
    for (;;) {
        KG_TRY(kg_gate_record(gate, err));
        paths->roles[KG_CANDIDATE] = gate->candidates;
        KG_TRY(kg_judge_paths(judge, paths, (unsigned)most, err));
        if (!needs_confirming(&judge->result) || gate->candidates.count == most)
            break;
        kg_say("run %zu of at most %zu: %s, so the command runs again", gate->candidates.count, most,
               kg_verdict_name(judge->result.verdict));
    }
    if (gate->candidates.count > 1)
        KG_PUSH(gate->judge->notes,
                kg_str_of(kg_arena_printf(&gate->arena,
                                          "The first run did not pass, so the change was judged on %zu runs.",
                                          gate->candidates.count)));
    return KG_OK;
}

static void choose_binaries(kg_gate *gate, const char *stored_folder) {
    kg_strs *binaries = gate->check->binaries;
    const char *stored = kg_arena_printf(&gate->arena, "%s/" KG_HIDDEN_BINARY_FILE, stored_folder);
    if (!binaries[KG_CANDIDATE].count || binaries[KG_BASELINE].count)
        return;
    if (access(stored, F_OK) == 0) {
        KG_PUSH(binaries[KG_BASELINE], kg_str_of(stored));
    } else {
        binaries[KG_CANDIDATE].count = 0;
        KG_PUSH(gate->judge->notes,
                KG_STR("The baseline was stored without its binary, so no code was compared."));
    }
}

static kg_status judge_against_stored(checking *c, kg_judge *judge, kg_error *err) {
    kg_gate *gate = c->gate;
    const kg_stored_runs *stored = &c->target.baseline.runs;
    kg_strs *baseline = &gate->check->sides[KG_BASELINE];
    for (size_t i = stored->count - 1; i > 0; i--)
        KG_PUSH(gate->judge->history, kg_str_of(stored->items[i].folder));
    KG_PUSH(*baseline, kg_str_of(stored->items[0].folder));
    choose_binaries(gate, stored->items[0].folder);
    kg_check_paths paths = {
        .roles = {*baseline, gate->candidates, gate->judge->history},
        .binaries = {gate->check->binaries[KG_BASELINE], gate->check->binaries[KG_CANDIDATE]},
        .pair_by_name = gate->args.pair_by_name,
        .stored = uses_workloads(gate) ? stored->items[0].folder : NULL,
        .may_lack_workloads = !gate->args.missing_fails,
        .policy_name = gate->judge->policy_name};
    return gate->args.command ? record_until_settled(gate, judge, &paths, err)
                              : kg_judge_paths(judge, &paths, 0, err);
}

static int judge_change(checking *c, kg_error *err) {
    kg_gate *gate = c->gate;
    kg_judge_arguments *given = gate->judge;
    kg_output_arguments reports = kg_gate_reports(&gate->folder);
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++)
        if (reports.paths[format])
            given->outputs.paths[format] = reports.paths[format];
    given->policy = c->policy;
    given->policy_name = gate->args.policy_from_target ? gate->args.policy : NULL;
    given->skip_bad_history = true;
    kg_strs own_notes = given->notes;
    given->notes = (kg_strs){0};
    KG_EACH (note, c->target.notes)
        KG_PUSH(given->notes, *note);
    KG_EACH (note, own_notes)
        KG_PUSH(given->notes, *note);
    KG_FREE(own_notes);

    kg_judge judge = {.arguments = given, .markdown = &c->summary};
    KG_EACH (path, gate->candidates)
        KG_PUSH(judge.inputs, *path);
    kg_status status = kg_judge_begin(&judge, err);
    if (!status)
        status = gate->run ? kg_run_in_turns(gate->run, &judge, err) : judge_against_stored(c, &judge, err);
    kg_verdict verdict = judge.result.verdict;
    int exit_code = kg_judge_finish(&judge, status, err);
    c->verdict = kg_verdict_name(exit_code == KG_EXIT_ERROR ? KG_ERROR : verdict);
    return exit_code;
}

/* Done first, it also holds when the run is killed. */
static void withdraw_comment(kg_gate *gate) {
    kg_buf summary = {0};
    kg_write_plain_summary(
        "no verdict yet",
        KG_STR("A new run has started. If this stays, it was stopped before it could judge."), &summary);
    kg_withdraw_comment(&gate->job.forge, &gate->job.change, &gate->args.comment, kg_buf_str(&summary));
    kg_buf_free(&summary);
}

static void post_comment(checking *c) {
    kg_gate *gate = c->gate;
    kg_error problem;
    if (kg_post_report(&gate->job.forge, &gate->job.change, &gate->args.comment, kg_buf_str(&c->summary),
                       &kg_console_listener, &problem))
        kg_say("warning: no comment was posted, and the verdict stands: %s. Fix: %s", problem.cause,
               problem.fix);
}

static int reach_verdict(checking *c, kg_error *err) {
    if (kg_make_folder(in_folder(c, "report"), err) || fetch_from_target(c, err) || write_notes(c, err))
        return KG_EXIT_ERROR;
    if (can_judge(c))
        return judge_change(c, err);
    return pass_without_baseline(c, err) ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

int kg_gate_check(kg_gate *gate, kg_error *err) {
    checking c = {.gate = gate, .target = {&gate->job.forge, &gate->job.change}, .policy = gate->policy};
    bool comments = !gate->args.no_comment && !gate->job_problem.code;
    if (kg_str_of(gate->job.change.started_at).len)
        kg_say("the checkout is at %.10s, not at this run's commit, so it is checked and not stored",
               gate->job.change.commit);
    if (comments)
        withdraw_comment(gate);
    int exit_code = reach_verdict(&c, err);
    if (!err->code && kg_write_verdict(&gate->folder, c.verdict, err)) {
        exit_code = KG_EXIT_ERROR;
        kg_withdraw_verdict(&gate->folder, err);
        kg_buf_free(&c.summary);
    }
    if (!c.summary.len) {
        kg_error ignored; /* the first failure is the one to tell */
        kg_summarise_error(err, &c.summary);
        kg_write_summary(&gate->folder, kg_buf_str(&c.summary), &ignored);
    }
    if (comments)
        post_comment(&c);
    kg_target_free(&c.target);
    kg_buf_free(&c.summary);
    return exit_code;
}
