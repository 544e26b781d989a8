/* Builds and records commits for `bisect`. Each recording is also kept as a snapshot, and a search that is
 * started again takes those first: it makes the same choices, and so resumes where it stopped. */
#ifndef KG_CLI_BISECT_LAB_H
#define KG_CLI_BISECT_LAB_H

#include "analysis/bisect/bisection.h"
#include "cli/builds.h"
#include "cli/judge.h"

/* Start with the first four, and always end with kg_lab_close. */
typedef struct {
    kg_judge *judge;
    const char *build, *command;
    double timeout_seconds;

    kg_builds builds;
    kg_bisection bisection;
    const char *stored, *scratch; /* folders */
    kg_intern ids;
    kg_suspects commits; /* by id */
    const kg_suspect *built[KG_WORKTREES];
    size_t last_worktree, runs, resumed_runs;
    kg_loaded_runs sides;
    kg_arena arena;
} kg_lab;

kg_status kg_lab_open(kg_lab *lab, kg_error *err);
/* Finds the recordings of an earlier search between the bisection's ends, or with `restart` drops them. */
kg_status kg_lab_resume(kg_lab *lab, bool restart, kg_error *err);
/* The same object each time. */
kg_suspect *kg_lab_commit(kg_lab *lab, const char *id);
void kg_lab_give_title(kg_lab *lab, kg_suspect *commit);
/* Adds a recording to the commit. */
kg_status kg_lab_record(kg_lab *lab, kg_suspect *commit, kg_error *err);
/* The commit's last `count` recordings, as one side of a comparison. It lives as long as the lab. */
const kg_runs *kg_lab_side(kg_lab *lab, const kg_suspect *commit, size_t count);
/* Once the search has `ended`, there is nothing to resume. */
void kg_lab_close(kg_lab *lab, bool ended);

#endif
