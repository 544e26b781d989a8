/* Runs each side's command, and reads what it wrote. */
#ifndef KG_CLI_ROUNDS_H
#define KG_CLI_ROUNDS_H

#include "cli/builds.h"
#include "cli/judge.h"

typedef struct {
    const char *commands[KG_SIDES];
    const char *keep; /* the folder for the recordings; NULL: each is removed once it is read */
    double timeout_seconds;
    /* For sides that are worktrees; else NULL. */
    kg_builds *builds;
    const char *labels[KG_SIDES], *commits[KG_SIDES];
} kg_round_plan;

/* Start with the plan and the judge, and always end with kg_rounds_end. */
typedef struct {
    const kg_round_plan *plan;
    kg_judge *judge;
    kg_runs *sides[KG_SIDES]; /* the judge owns them */
    size_t count;
    const char *folder;
    kg_notes warnings; /* that outlast each verdict */
} kg_rounds;

kg_status kg_rounds_begin(kg_rounds *rounds, kg_error *err);
/* Adds a run to each side. The side that went second in the last round goes first. */
kg_status kg_rounds_add(kg_rounds *rounds, kg_error *err);
void kg_rounds_end(kg_rounds *rounds);

#endif
