/* Fetching the target branch's snapshots into a folder. */
#ifndef KG_FORGE_BASELINE_H
#define KG_FORGE_BASELINE_H

#include "forge/carried.h"
#include "forge/commits.h"
#include "forge/history_branch.h"

/* Both are hidden, so that the folder itself can be given to `check`. */
#define KG_BASELINE_COMMIT_FILE ".commit"
#define KG_BASELINE_HISTORY_FOLDER ".history"

typedef struct {
    const char *artifact, *within, *branch, *folder;
    const char *history_branch; /* NULL: the snapshots are artifacts */
    kg_base base;
    const char *own_commit; /* what it has stored is no baseline of its own; may be empty */
    bool of_child_pipelines;
    size_t history_count;
    size_t most_commits; /* how far back to look */
    bool optional;       /* with no baseline, an earlier call's folder goes, lest it be taken for one */
} kg_baseline_request;

typedef enum { KG_NEVER_STORED, KG_EXPIRED, KG_STORED_ELSEWHERE } kg_absence;

typedef struct {
    /* The baseline, then the history, newest first. The baseline's commit is empty when the branch's newest
     * was taken, and it does not say. Release with KG_FREE. */
    kg_stored_runs runs;
    kg_absence absence;         /* why there are none */
    size_t distance;            /* commits before the base */
    bool only_newest;           /* the token could ask for nothing else */
    bool complete;              /* no older run is to be had */
    const char *damaged_commit; /* the last whose artifact was left out of the history, or NULL */
    const char *cut_short;      /* why the search for history ended early, or NULL */
} kg_baseline;

/* The folder is replaced whole; a failure leaves it as it was. */
kg_status kg_baseline_fetch(kg_forge *forge, kg_commits *known, const kg_baseline_request *request,
                            kg_baseline *out, kg_error *err);

#endif
