#include "cli/options.h"
#include "cli/turns.h"

#define AT(field) offsetof(kg_run_arguments, field)

static const kg_option options[] = {
    {"baseline-command", "COMMAND", KG_OPTION_TEXT, AT(plan.commands[KG_BASELINE]), NULL,
     "A shell command that records the code before the change, to {out}."},
    {"candidate-command", "COMMAND", KG_OPTION_TEXT, AT(plan.commands[KG_CANDIDATE]), NULL,
     "The same for the code after it."},
    {"baseline-ref", "REF", KG_OPTION_TEXT, AT(refs[KG_BASELINE]), NULL,
     "Take the baseline from this git ref, in a worktree of its own."},
    {"candidate-ref", "REF", KG_OPTION_TEXT, AT(refs[KG_CANDIDATE]), NULL,
     "The same for the candidate. Default: a copy of the work tree, with its uncommitted changes."},
    {"build", "COMMAND", KG_OPTION_TEXT, AT(build), NULL, "A shell command that builds each worktree."},
    {"command", "COMMAND", KG_OPTION_TEXT, AT(command), NULL,
     "A shell command that records either worktree, to {out}."},
    {"min-runs", "N", KG_OPTION_COUNT, AT(min_runs), "4", "Runs a side before a clear verdict may stop it."},
    {"max-runs", "N", KG_OPTION_COUNT, AT(max_runs), "60", "The most runs a side."},
    {"time-budget", "TIME", KG_OPTION_DURATION, AT(budget_seconds), NULL,
     "Start no round that would end later than this, such as 10m."},
    {"timeout", "TIME", KG_OPTION_DURATION, AT(plan.timeout_seconds), NULL,
     "Stop a command that runs longer than this, and exit with 2."},
    {"keep", "DIR", KG_OPTION_PATH, AT(plan.keep), NULL,
     "Keep the recordings, in DIR/baseline and DIR/candidate."},
    {0},
};

static int run(const void *parsed, const kg_strs *operands, kg_error *err) {
    const kg_run_arguments *given = parsed;
    kg_judge judge = {.arguments = &given->judge};
    kg_status status = operands->count
                           ? kg_fail_usage(err, "run", "it takes no paths; put each command in quotes")
                           : kg_judge_begin(&judge, err);
    status = status ? status : kg_run_in_turns(given, &judge, err);
    return kg_judge_finish(&judge, status, err);
}

static void refuse(const void *parsed, const kg_strs *operands, const kg_error *err) {
    (void)operands;
    kg_judge judge = {.arguments = &((const kg_run_arguments *)parsed)->judge};
    kg_error copy = *err;
    kg_judge_finish(&judge, err->code, &copy);
}

const kg_command kg_command_run = {
    .name = "run",
    .summary = "measure both builds in turns, until the verdict is clear",
    .usage = "run --baseline-command COMMAND --candidate-command COMMAND [options]\n"
             "run --baseline-ref REF [--candidate-ref REF] [--build COMMAND] --command COMMAND [options]",
    .details = "Any profiler will do. {out} is a new path, which the command may make a file, a folder, or "
               "the start of its files' names. Reports and exit codes are those of check.",
    .examples = "kerngate run --baseline-command 'perf record -e cpu-clock:u -o {out} old/bench' \\\n"
                "    --candidate-command 'perf record -e cpu-clock:u -o {out} new/bench'\n"
                "# Did this branch slow anything?\n"
                "kerngate run --baseline-ref main --build make --command 'perf record -o {out} ./bench'\n"
                "# A profiler that writes a folder\n"
                "kerngate run --time-budget 10m --keep runs --junit report.xml \\\n"
                "    --baseline-command 'rocprofv3 --kernel-trace -d {out} -- old/app' \\\n"
                "    --candidate-command 'rocprofv3 --kernel-trace -d {out} -- new/app'",
    .order = 80,
    .groups = {{options, 0}, KG_JUDGE_GROUPS(AT(judge))},
    .arguments_size = sizeof(kg_run_arguments),
    .run = run,
    .refuse = refuse,
};
