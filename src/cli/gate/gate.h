/* One run of `gate`: what its two halves, storing and checking, share. */
#ifndef KG_CLI_GATE_GATE_H
#define KG_CLI_GATE_GATE_H

#include "cli/check_arguments.h"
#include "cli/ci_job.h"
#include "cli/gate/folder.h"
#include "cli/turns.h"

enum { KG_MODE_AUTO, KG_MODE_STORE, KG_MODE_CHECK };

typedef struct {
    kg_strs traces, binary;
    const char *command, *max_runs, *commands[KG_SIDES], *folder, *artifact, *within, *policy;
    double command_seconds;
    size_t history_count;
    int mode;
    int policy_from_target, missing_fails; /* choices of two */
    bool pair_by_name, no_comment;
    kg_comment_options comment;
    kg_history_flags history;
    kg_ci_flags ci;
} kg_gate_arguments;

typedef struct {
    kg_gate_arguments args;
    size_t max_runs; /* 0 when it was not given */
    /* The options after "--": those of `run` with two commands, else those of `check`. `judge` is in either.
     */
    kg_run_arguments *run;
    kg_check_arguments *check;
    kg_judge_arguments *judge;
    const char *policy; /* the checkout's; NULL for the built-in one */
    kg_ci_job job;
    kg_error job_problem; /* why the service cannot be used; storing can do without it */
    kg_strs candidates;   /* the traces, or what the command recorded; none for the policy's workloads */
    const char *recordings;
    kg_gate_folder folder;
    kg_arena arena;
} kg_gate;

/* Runs the command once more, and adds its recording to the candidates. */
kg_status kg_gate_record(kg_gate *gate, kg_error *err);
/* Reduces this build's runs into DIR/snapshot. */
kg_status kg_gate_snapshot(kg_gate *gate, kg_error *err);
/* Both write the verdict, and the second returns the exit code. */
kg_status kg_gate_store(kg_gate *gate, kg_error *err);
int kg_gate_check(kg_gate *gate, kg_error *err);

#endif
