/* The work of `run`: two builds, measured in turns until the verdict is clear. */
#ifndef KG_CLI_TURNS_H
#define KG_CLI_TURNS_H

#include "cli/rounds.h"

/* The arguments of kg_command_run. */
typedef struct {
    kg_round_plan plan;
    const char *refs[KG_SIDES], *build, *command;
    size_t min_runs, max_runs;
    double budget_seconds;
    kg_judge_arguments judge;
} kg_run_arguments;

/* All that lies between kg_judge_begin and kg_judge_finish. */
kg_status kg_run_in_turns(const kg_run_arguments *given, kg_judge *judge, kg_error *err);

#endif
