/* The whole CI step. The action and the GitLab template only turn their inputs into its flags. */

#include "cli/ci_job.h"
#include "cli/console.h"
#include "cli/gate_folder.h"
#include "cli/gate_snapshots.h"
#include "cli/options.h"
#include "cli/policy_file.h"
#include "cli/subcommand.h"
#include "forge/baseline.h"
#include "io/folder.h"
#include "io/output.h"
#include "io/whole_file.h"
#include "library/workloads.h"

enum { MODE_AUTO, MODE_STORE, MODE_CHECK };
enum { MISSING_WARNS, MISSING_FAILS };
enum { POLICY_FROM_CHANGE, POLICY_FROM_TARGET };

typedef struct {
    kg_strs traces;
    const char *baseline_command, *candidate_command, *folder, *artifact, *within, *policy, *id, *author;
    size_t history_count;
    int mode, policy_from, if_missing;
    bool pair_by_name, no_comment;
} gate_arguments;

#define AT(field) offsetof(gate_arguments, field)
static const kg_option options[] = {
    {"traces", "PATH...", KG_OPTION_PATHS, AT(traces), NULL,
     "What the profiler wrote for this build. Default: the `candidate` of each workload in the policy."},
    {"pair-by-name", NULL, KG_OPTION_FLAG, AT(pair_by_name), NULL,
     "The traces are different workloads, not repeat runs."},
    {"baseline-command", "COMMAND", KG_OPTION_TEXT, AT(baseline_command), NULL,
     "With the next, in place of --traces: measure both builds here, as `run` does."},
    {"candidate-command", "COMMAND", KG_OPTION_TEXT, AT(candidate_command), NULL,
     "The other command for `run`."},
    {"mode", "auto|store|check", KG_OPTION_CHOICE, AT(mode), "auto",
     "Auto stores on the default branch, and checks elsewhere."},
    {"output-dir", "DIR", KG_OPTION_PATH, AT(folder), "kerngate-out",
     "Takes snapshot/, report/ and the file " KG_VERDICT_FILE "."},
    {"artifact", "NAME", KG_OPTION_TEXT, AT(artifact), "kerngate-baseline",
     "Where the pipeline keeps DIR/snapshot; on GitLab, the job's name."},
    {"within", "FOLDER", KG_OPTION_TEXT, AT(within), NULL, "The snapshot's folder inside that artifact."},
    {"history-count", "N", KG_OPTION_COUNT, AT(history_count), "5",
     "Older snapshots to learn the noise from."},
    {"if-missing", "warn|fail", KG_OPTION_CHOICE, AT(if_missing), "warn",
     "Whether having no baseline yet fails."},
    {"policy", "FILE", KG_OPTION_PATH, AT(policy), KG_DEFAULT_POLICY,
     "The policy; only the default may be absent."},
    {"policy-from", "change|target", KG_OPTION_CHOICE, AT(policy_from), "change",
     "Judge by this change's policy, or by the target branch's."},
    {"id", "NAME", KG_OPTION_TEXT, AT(id), NULL, "Gives each job of a matrix a comment of its own."},
    {"author", "LOGIN", KG_OPTION_TEXT, AT(author), NULL, "As for `comment`."},
    {"no-comment", NULL, KG_OPTION_FLAG, AT(no_comment), NULL, "Post nothing."},
    {0},
};

typedef struct {
    const gate_arguments *args;
    const kg_strs *passed_on;
    const char *own_policy, *policy; /* the checkout's, and the one to judge by; NULL for the built-in one */
    const char *verdict;
    kg_gate_folder folder;
    kg_buf notes;
    kg_arena arena;
} gate;

static const char *in_folder(gate *g, const char *name) {
    return kg_in_gate_folder(&g->folder, name);
}

static void add_option(gate *g, kg_words *words, const char *name, const char *value) {
    kg_words_add_option(words, &g->arena, name, value);
}

static const char *if_missing(const gate *g) {
    return g->args->if_missing == MISSING_FAILS ? "fail" : "warn";
}

/* Else both builds are measured here. */
static bool uses_snapshots(const gate_arguments *args) {
    return !args->baseline_command;
}

static bool uses_workloads(const gate_arguments *args) {
    return uses_snapshots(args) && !args->traces.count;
}

/* The target's policy may not list a workload yet. */
static kg_status write_snapshots(gate *g, kg_error *err) {
    return kg_write_gate_snapshots(&g->args->traces, g->args->pair_by_name,
                                   uses_workloads(g->args) ? g->own_policy : g->policy, g->passed_on,
                                   in_folder(g, "snapshot"), err);
}

static kg_status fetch_from_target(gate *g, kg_error *err) {
    const gate_arguments *args = g->args;
    bool from_target = args->policy_from == POLICY_FROM_TARGET;
    bool compares_policy = from_target || kg_is_path_below(args->policy);
    if (!uses_snapshots(args) && !compares_policy)
        return KG_OK;
    if (!kg_in_ci_job())
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "outside a CI job, use `kerngate check` or `kerngate run`",
                       "the environment is not that of a GitHub, GitLab or Gitea job");
    const char *notes = in_folder(g, "report/notes.txt");
    kg_words words = {0};
    KG_WORDS(&words, "baseline");
    add_option(g, &words, "notes", notes);
    add_option(g, &words, "policy", compares_policy ? args->policy : NULL);
    if (from_target) {
        g->policy = in_folder(g, "report/target-policy.yml");
        add_option(g, &words, "target-policy", g->policy);
    }
    if (uses_snapshots(args)) {
        add_option(g, &words, "artifact", args->artifact);
        add_option(g, &words, "within", args->within);
        add_option(g, &words, "output-dir", in_folder(g, "baseline"));
        add_option(g, &words, "history-count", kg_arena_printf(&g->arena, "%zu", args->history_count));
        add_option(g, &words, "if-missing", if_missing(g));
    }
    return kg_run_words(&words, err) ? err->code : kg_read_file(notes, 1u << 20, &g->notes, err);
}

/* The commands under measurement are the change's own code, and have no use for the token. */
static int run_without_tokens(gate *g, kg_words *words, kg_error *err) {
    static const char *const names[] = {"GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"};
    const char *values[KG_COUNT(names)];
    for (size_t i = 0; i < KG_COUNT(names); i++) {
        values[i] = kg_arena_copy(&g->arena, kg_str_of(getenv(names[i]))).data;
        unsetenv(names[i]);
    }
    int exit_code = kg_run_words(words, err);
    for (size_t i = 0; i < KG_COUNT(names); i++)
        if (setenv(names[i], values[i], 1))
            kg_out_of_memory();
    return exit_code;
}

static kg_status add_sides(gate *g, kg_words *words, kg_error *err) {
    const char *history = in_folder(g, "baseline/" KG_BASELINE_HISTORY_FOLDER);
    kg_strs older = {0};
    kg_status status = kg_is_folder(history) ? kg_list_folder(history, &g->arena, &older, err) : KG_OK;
    KG_EACH (folder, older)
        add_option(g, words, "history", folder->data);
    KG_FREE(older);
    KG_WORDS(words, "--skip-bad-history");
    if (uses_workloads(g->args)) {
        add_option(g, words, "baseline-dir", in_folder(g, "baseline"));
        add_option(g, words, "if-missing", if_missing(g));
        return status;
    }
    add_option(g, words, "baseline", in_folder(g, "baseline"));
    KG_EACH (path, g->args->traces)
        add_option(g, words, "candidate", path->data);
    if (g->args->pair_by_name)
        KG_WORDS(words, "--pair-by-name");
    return status;
}

static int judge(gate *g, kg_error *err) {
    static const char *const reports[][2] = {{"markdown", KG_SUMMARY_FILE},
                                             {"junit", "report/junit.xml"},
                                             {"json", "report/report.json"},
                                             {"html", "report/report.html"},
                                             {"metrics", "report/metrics.txt"}};
    kg_words words = {0};
    KG_WORDS(&words, uses_snapshots(g->args) ? "check" : "run");
    if (uses_snapshots(g->args) && add_sides(g, &words, err)) {
        KG_FREE(words);
        return KG_EXIT_ERROR;
    }
    add_option(g, &words, "baseline-command", g->args->baseline_command);
    add_option(g, &words, "candidate-command", g->args->candidate_command);
    add_option(g, &words, "policy", g->policy);
    add_option(g, &words, "policy-name", g->args->policy_from == POLICY_FROM_TARGET ? g->args->policy : NULL);
    for (size_t i = 0; i < KG_COUNT(reports); i++)
        add_option(g, &words, reports[i][0], in_folder(g, reports[i][1]));
    for (kg_str rest = kg_buf_str(&g->notes); rest.len;)
        add_option(g, &words, "note", kg_arena_copy(&g->arena, kg_str_split(&rest, '\n')).data);
    kg_words_add_all(&words, g->passed_on);
    int exit_code = run_without_tokens(g, &words, err);

    json_object *report = json_object_from_file(in_folder(g, "report/report.json"));
    if (report && exit_code != KG_EXIT_ERROR)
        g->verdict = kg_arena_printf(&g->arena, "%s", kg_payload_text(report, "verdict"));
    json_object_put(report);
    return exit_code;
}

/* The traces are read all the same, so that a broken capture does not pass. */
static kg_status pass_without_baseline(gate *g, kg_error *err) {
    KG_TRY(write_snapshots(g, err));
    kg_remove_folder(in_folder(g, "snapshot"));
    KG_TRY(kg_write_plain_summary(&g->folder, "no baseline yet, so nothing was judged", kg_buf_str(&g->notes),
                                  err));
    g->verdict = "no-baseline";
    return kg_print(kg_buf_str(&g->notes), err);
}

static void post_comment(gate *g, const kg_error *earlier) {
    kg_words words = {0};
    kg_error problem;
    KG_WORDS(&words, "comment");
    add_option(g, &words, "markdown", in_folder(g, KG_SUMMARY_FILE));
    add_option(g, &words, "id", g->args->id);
    add_option(g, &words, "author", g->args->author);
    if (kg_run_words(&words, &problem) && !(earlier->code && strcmp(earlier->cause, problem.cause) == 0))
        kg_say("warning: no comment was posted, and the verdict stands: %s. Fix: %s", problem.cause,
               problem.fix);
}

/* A policy that cannot be read counts as stored, so that `check` gets to say why. */
static bool has_stored_workload(gate *g) {
    kg_policy *policy = NULL;
    kg_error ignored;
    if (kg_policy_load(g->policy, &policy, &ignored))
        return true;
    bool found = false;
    KG_EACH (workload, policy->workloads)
        found |= kg_find_stored(&g->arena, in_folder(g, "baseline"), workload->name).len > 0;
    kg_policy_free(policy);
    return found;
}

static bool can_judge(gate *g) {
    if (!uses_snapshots(g->args))
        return true;
    if (!kg_is_folder(in_folder(g, "baseline")))
        return false;
    if (!uses_workloads(g->args) || g->args->if_missing == MISSING_FAILS || has_stored_workload(g))
        return true;
    kg_buf_lit(&g->notes,
               "It has none of the policy's workloads; the target branch's next run stores them.\n");
    return false;
}

static int check_change(gate *g, kg_error *err) {
    int exit_code = KG_EXIT_ERROR;
    if (!kg_make_folder(in_folder(g, "report"), err) && !fetch_from_target(g, err)) {
        if (can_judge(g))
            exit_code = judge(g, err);
        else if (!pass_without_baseline(g, err))
            exit_code = KG_EXIT_PASS;
    }
    if (err->code)
        kg_summarise_error(&g->folder, err);
    if (!g->args->no_comment)
        post_comment(g, err);
    return exit_code;
}

static int store_baseline(gate *g, kg_error *err) {
    if (!uses_snapshots(g->args)) {
        kg_say("nothing to store: both builds are measured in each pull request");
        g->verdict = "skipped";
    } else if (!write_snapshots(g, err)) {
        g->verdict = "stored";
    }
    return err->code ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

/* The comment stays as it is, since its --id may be what was mistyped. */
static void refuse(const void *arguments, const kg_strs *operands, const kg_error *err) {
    (void)operands;
    kg_gate_folder folder = {((const gate_arguments *)arguments)->folder};
    kg_withdraw_verdict(&folder, err);
    kg_arena_free(&folder.arena);
}

/* A fault in the policy is left to the command that needs it, which also puts it in the comment. */
static bool names_what_to_gate(const gate_arguments *args, const char *policy_path) {
    if (args->baseline_command || args->candidate_command)
        return args->baseline_command && args->candidate_command && !args->traces.count;
    kg_policy *policy = NULL;
    kg_error ignored;
    bool named =
        args->traces.count || kg_policy_load(policy_path, &policy, &ignored) || policy->workloads.count;
    kg_policy_free(policy);
    return named;
}

static int run_gate(const void *arguments, const kg_strs *operands, kg_error *err) {
    gate_arguments given = *(const gate_arguments *)arguments;
    const gate_arguments *args = &given;
    const char *policy =
        strcmp(args->policy, KG_DEFAULT_POLICY) == 0 ? kg_default_policy_path() : args->policy;
    if (policy)
        given.policy = policy;
    if (!names_what_to_gate(args, policy)) {
        kg_bad_usage(err, "gate",
                     "give either --traces, or --baseline-command and --candidate-command, "
                     "or a policy that lists workloads");
        refuse(args, operands, err);
        return KG_EXIT_ERROR;
    }
    gate g = {.args = args,
              .passed_on = operands,
              .own_policy = policy,
              .policy = policy,
              .verdict = "error",
              .folder.path = args->folder};
    int exit_code = KG_EXIT_ERROR;
    if (!kg_prepare_gate_folder(&g.folder, err)) {
        bool stores = args->mode == MODE_STORE || (args->mode == MODE_AUTO && kg_ci_builds_default_branch());
        exit_code = stores ? store_baseline(&g, err) : check_change(&g, err);
        if (!err->code && kg_write_verdict(&g.folder, g.verdict, err))
            exit_code = KG_EXIT_ERROR;
    }
    kg_buf_free(&g.notes);
    kg_arena_free(&g.folder.arena);
    kg_arena_free(&g.arena);
    return exit_code;
}

const kg_command kg_command_gate = {
    .name = "gate",
    .summary = "the whole CI step: store a snapshot, or fetch, check and comment",
    .usage = "gate --traces PATH... [options] [-- OPTIONS OF check]\n"
             "gate [options] [-- OPTIONS OF check]\n"
             "gate --baseline-command COMMAND --candidate-command COMMAND [options] [-- OPTIONS OF run]",
    .details =
        "On the default branch it writes DIR/snapshot, for the pipeline to keep as an artifact. Elsewhere it "
        "runs `baseline`, `check` and `comment`, and writes the reports to DIR/report.\n\n"
        "With neither traces nor commands, it gates the workloads that the policy lists. Their stored "
        "snapshots stand in for their `baseline`, and --if-missing also covers a workload that is new.\n\n"
        "The exit code is that of `check`, whether or not the comment could be posted. The GitHub action and "
        "the GitLab template both call this.",
    .examples = "kerngate gate --traces trace.json.gz\n"
                "# A change cannot loosen its own gate\n"
                "kerngate gate --traces trace.json.gz --policy-from target",
    .order = 85,
    .groups = {{options, 0}},
    .arguments_size = sizeof(gate_arguments),
    .run = run_gate,
    .refuse = refuse,
};
