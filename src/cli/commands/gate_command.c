/* The whole CI step. The action and the GitLab template only turn their inputs into its flags. */

#include "base/hash.h"
#include "base/number.h"
#include "cli/gate/gate.h"
#include "cli/options.h"
#include "cli/policy_file.h"
#include "cli/shell_line.h"
#include "forge/comment_body.h"
#include "forge/commits.h"
#include "io/folder.h"

enum { MOST_CONFIRMING_RUNS = 20 };

#define AT(field) offsetof(kg_gate_arguments, field)
static const kg_option options[] = {
    {"command", "COMMAND", KG_OPTION_TEXT, AT(command), NULL,
     "A shell command that records this build, to {out}. It runs again while the verdict is not a pass."},
    {"max-runs", "N", KG_OPTION_TEXT, AT(max_runs), NULL,
     "The most runs of that command. Default: 3; with two commands, that of `run`."},
    {"command-timeout", "TIME", KG_OPTION_DURATION, AT(command_seconds), NULL,
     "Stop a command that runs longer than this, and exit with 2."},
    {"traces", "PATH...", KG_OPTION_PATHS, AT(traces), NULL,
     "In place of a command, what the profiler wrote. Default: the `candidate` of each workload in the "
     "policy."},
    {"binary", "PATH...", KG_OPTION_PATHS, AT(binary), NULL,
     "The build that was traced. Its kernels are stored too, and causes say whether their code changed."},
    {"pair-by-name", NULL, KG_OPTION_FLAG, AT(pair_by_name), NULL,
     "The traces are different workloads, not repeat runs."},
    {"baseline-command", "COMMAND", KG_OPTION_TEXT, AT(commands[KG_BASELINE]), NULL,
     "With the next, in place of those: measure both builds here, as `run` does."},
    {"candidate-command", "COMMAND", KG_OPTION_TEXT, AT(commands[KG_CANDIDATE]), NULL,
     "The other command for `run`."},
    {"mode", "auto|store|check", KG_OPTION_CHOICE, AT(mode), "auto",
     "Auto stores on the default branch, and checks elsewhere."},
    {"output-dir", "DIR", KG_OPTION_PATH, AT(folder), "kerngate-out",
     "Takes snapshot/, report/ and the file " KG_VERDICT_FILE "."},
    {"artifact", "NAME", KG_OPTION_TEXT, AT(artifact), "kerngate-baseline",
     "Where the pipeline keeps DIR/snapshot; on GitLab, the job's name."},
    {"within", "FOLDER", KG_OPTION_TEXT, AT(within), NULL, "The snapshot's folder inside that artifact."},
    {"history-count", "N", KG_OPTION_COUNT, AT(history_count), "20",
     "Older snapshots to learn the level and the noise from."},
    {"if-missing", "warn|fail", KG_OPTION_CHOICE, AT(missing_fails), "warn",
     "Whether a project that never had a baseline fails."},
    {"policy", "FILE", KG_OPTION_PATH, AT(policy), KG_DEFAULT_POLICY,
     "The policy; only the default may be absent."},
    {"policy-from", "change|target", KG_OPTION_CHOICE, AT(policy_from_target), "change",
     "Judge by this change's policy, or by the target branch's."},
    {"id", "NAME", KG_OPTION_TEXT, AT(comment.id), NULL, "Gives each job of a matrix a comment of its own."},
    {"author", "LOGIN", KG_OPTION_TEXT, AT(comment.author), NULL, "As for `comment`."},
    {"no-comment", NULL, KG_OPTION_FLAG, AT(no_comment), NULL, "Post nothing."},
    {0},
};

/* The options after "--" are those of the command whose work follows. Free *passed_on in either case. */
static kg_status read_passed_on(kg_gate *gate, const kg_strs *words, kg_invocation *passed_on,
                                kg_error *err) {
    char **list = KG_ARENA_NEW(&gate->arena, char *, words->count + 1);
    for (size_t i = 0; i < words->count; i++)
        list[i] = (char *)words->items[i].data;
    bool in_turns = gate->args.commands[KG_BASELINE] || gate->args.commands[KG_CANDIDATE];
    kg_status status = kg_parse_options(kg_find_command(in_turns ? "run" : "check"), list, passed_on, err);
    if (in_turns) {
        gate->run = passed_on->arguments;
        gate->judge = &gate->run->judge;
    } else {
        gate->check = passed_on->arguments;
        gate->judge = &gate->check->judge;
    }
    return status;
}

static void choose_policy(kg_gate *gate) {
    kg_gate_arguments *args = &gate->args;
    if (strcmp(args->policy, KG_DEFAULT_POLICY) != 0)
        gate->policy = args->policy;
    else
        gate->policy = gate->judge->policy ? gate->judge->policy : kg_default_policy_path();
    args->policy = gate->policy ? gate->policy : args->policy;
}

static void add_all(kg_strs *to, const kg_strs *more) {
    KG_EACH (path, *more)
        KG_PUSH(*to, *path);
}

/* Returns whether the policy lists workloads. One that cannot be read is left to the step that needs it. */
static bool list_inputs(kg_gate *gate, kg_strs *inputs) {
    add_all(inputs, &gate->candidates);
    add_all(inputs, &gate->judge->history);
    for (int side = 0; side < KG_SIDES && !gate->run; side++) {
        add_all(inputs, &gate->check->sides[side]);
        /* A build folder may hold anything, the output too, and only its binaries are read. */
        KG_EACH (path, gate->check->binaries[side])
            if (!kg_is_within(gate->folder.path, path->data))
                KG_PUSH(*inputs, *path);
    }
    if (gate->policy)
        KG_PUSH(*inputs, kg_str_of(gate->policy));
    kg_policy *policy = NULL;
    kg_plan plan = {0};
    kg_error ignored;
    if (gate->candidates.count || gate->run || gate->args.command ||
        kg_policy_load(gate->policy, &policy, &ignored))
        return true;
    kg_plan_candidates(&plan, policy, policy->path, &ignored);
    KG_EACH (workload, plan.workloads)
        for (int role = 0; role < KG_ROLES; role++)
            KG_EACH (path, workload->paths[role])
                KG_PUSH(*inputs, kg_arena_copy(&gate->arena, *path));
    bool lists_workloads = policy->workloads.count > 0;
    kg_plan_free(&plan);
    kg_policy_free(policy);
    return lists_workloads;
}

static const char *fault_in_passed_on(kg_gate *gate, const kg_invocation *passed_on) {
    kg_output_arguments reports = kg_gate_reports(&gate->folder);
    for (kg_format format = 0; format < KG_FORMAT_COUNT; format++)
        if (reports.paths[format] && gate->judge->outputs.paths[format])
            return "of the reports, only --csv and --xlsx may follow --; the others go to --output-dir";
    if (passed_on->operands.count)
        return "a path stands alone; put this build's after --traces";
    if (gate->judge->policy && gate->judge->policy != gate->policy)
        return "--policy is given twice";
    return !gate->run && gate->check->stored
               ? "--baseline-dir cannot follow --, since gate fetches that folder"
               : NULL;
}

static const char *usage_fault(kg_gate *gate, bool lists_workloads) {
    const kg_gate_arguments *args = &gate->args;
    int forms = (args->command != NULL) + (gate->candidates.count > 0) + (gate->run != NULL);
    uint64_t runs = 0;
    if (forms > 1 || !lists_workloads || !args->commands[KG_BASELINE] != !args->commands[KG_CANDIDATE])
        return "give either --command, or --traces, or --baseline-command and --candidate-command, "
               "or a policy that lists workloads";
    if (args->binary.count && gate->run)
        return "--binary goes with a stored baseline, and not with two commands";
    if (args->command && !strstr(args->command, KG_OUT_MARK))
        return "--command has no {out} to write its recording to";
    if ((args->max_runs || args->command_seconds > 0) && !args->command && !gate->run)
        return "--max-runs and --command-timeout need a command";
    if (args->max_runs && (!kg_parse_unsigned(kg_str_of(args->max_runs), &runs) || !runs ||
                           (args->command && runs > MOST_CONFIRMING_RUNS)))
        return "--max-runs must be a number from 1, and with --command at most 20";
    gate->max_runs = runs;
    if (args->policy_from_target && !kg_is_path_below(args->policy))
        return "with --policy-from target, --policy must be a path below the current folder";
    return *args->artifact ? NULL : "--artifact cannot be empty";
}

static void merge_arguments(kg_gate *gate) {
    kg_gate_arguments *args = &gate->args;
    choose_policy(gate);
    add_all(&gate->candidates, &args->traces);
    if (!gate->run) {
        add_all(&gate->candidates, &gate->check->sides[KG_CANDIDATE]);
        add_all(&gate->check->binaries[KG_CANDIDATE], &args->binary);
        args->pair_by_name |= gate->check->pair_by_name;
    }
    args->traces = gate->candidates;
}

static kg_status prepare(kg_gate *gate, const kg_invocation *passed_on, kg_error *err) {
    kg_strs inputs = {0};
    merge_arguments(gate);
    const char *fault = usage_fault(gate, list_inputs(gate, &inputs));
    fault = fault ? fault : fault_in_passed_on(gate, passed_on);
    kg_status status =
        fault ? kg_fail_usage(err, "gate", "%s", fault) : kg_prepare_gate_folder(&gate->folder, &inputs, err);
    KG_FREE(inputs);
    if (gate->run) {
        memcpy(gate->run->plan.commands, gate->args.commands, sizeof gate->args.commands);
        gate->run->max_runs = gate->max_runs ? gate->max_runs : gate->run->max_runs;
        if (gate->args.command_seconds > 0)
            gate->run->plan.timeout_seconds = gate->args.command_seconds;
    }
    return status;
}

/* The commands under measurement are the change's own code, and have no use for the token. */
static void open_job(kg_gate *gate) {
    static const char *const tokens[] = {"GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"};
    kg_error problem;
    if (kg_ci_job_open(&gate->args.ci, &gate->job, &problem))
        gate->job_problem = problem;
    for (size_t i = 0; i < KG_COUNT(tokens); i++)
        unsetenv(tokens[i]);
    if (gate->args.ci.token_variable)
        unsetenv(gate->args.ci.token_variable);
}

static int store_or_check(kg_gate *gate, kg_error *err) {
    open_job(gate);
    int mode = gate->args.mode;
    if (mode == KG_MODE_STORE || (mode == KG_MODE_AUTO && kg_change_is_on_target(&gate->job.change)))
        return kg_gate_store(gate, err) ? KG_EXIT_ERROR : KG_EXIT_PASS;
    return kg_gate_check(gate, err);
}

static void free_gate(kg_gate *gate, kg_invocation *passed_on) {
    kg_invocation_free(passed_on);
    kg_remove_folder(gate->recordings);
    kg_ci_job_close(&gate->job);
    KG_FREE(gate->candidates);
    kg_arena_free(&gate->folder.arena);
    kg_arena_free(&gate->arena);
}

static kg_gate gate_for(const kg_gate_arguments *args) {
    kg_gate gate = {.args = *args, .folder.path = args->folder};
    kg_str id = kg_str_of(args->comment.id); /* a job's name, which may well be longer */
    if (id.len > KG_MAX_COMMENT_ID_BYTES)
        gate.args.comment.id = kg_arena_printf(&gate.arena, "%.*s-%016llx", KG_MAX_COMMENT_ID_BYTES - 17,
                                               id.data, (unsigned long long)kg_hash(id));
    return gate;
}

/* After an interrupt the comment needs nothing, since a check withdraws it first. */
static void refuse(const void *arguments, const kg_strs *operands, const kg_error *err) {
    kg_gate gate = gate_for(arguments);
    kg_invocation passed_on;
    kg_error ignored;
    kg_withdraw_verdict(&gate.folder, err);
    read_passed_on(&gate, operands, &passed_on, &ignored);
    kg_write_error_outputs(&gate.judge->outputs, &gate.args.traces, NULL, err);
    if (!gate.args.no_comment && err->code != KG_ERR_COMMAND)
        kg_ci_withdraw_comment(&gate.args.ci, &gate.args.comment, err);
    free_gate(&gate, &passed_on);
}

static int run_gate(const void *arguments, const kg_strs *operands, kg_error *err) {
    kg_gate gate = gate_for(arguments);
    kg_invocation passed_on;
    int exit_code = KG_EXIT_ERROR;
    if (read_passed_on(&gate, operands, &passed_on, err) || prepare(&gate, &passed_on, err)) {
        refuse(arguments, operands, err);
    } else {
        kg_withdraw_outputs(&gate.judge->outputs, &gate.candidates);
        exit_code = store_or_check(&gate, err);
    }
    free_gate(&gate, &passed_on);
    return exit_code;
}

const kg_command kg_command_gate = {
    .name = "gate",
    .summary = "the whole CI step: store a snapshot, or fetch, check and comment",
    .usage = "gate --command COMMAND [options] [-- OPTIONS OF check]\n"
             "gate --traces PATH... [options] [-- OPTIONS OF check]\n"
             "gate [options] [-- OPTIONS OF check]\n"
             "gate --baseline-command COMMAND --candidate-command COMMAND [options] [-- OPTIONS OF run]",
    .details = "On the default branch it writes DIR/snapshot, for the pipeline to keep. Elsewhere it fetches "
               "the baseline, checks, comments, and writes DIR/report. With neither traces nor commands, it "
               "gates the policy's workloads. The exit code is that of `check`, even if it cannot comment.",
    .examples = "kerngate gate --command 'python bench.py {out}'\n"
                "kerngate gate --traces trace.json.gz\n"
                "# A change cannot loosen its own gate\n"
                "kerngate gate --traces trace.json.gz --policy-from target",
    .order = 85,
    .groups = {{options, 0}, {kg_history_options, AT(history)}, {kg_ci_options, AT(ci)}},
    .arguments_size = sizeof(kg_gate_arguments),
    .run = run_gate,
    .refuse = refuse,
};
