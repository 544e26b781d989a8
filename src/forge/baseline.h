/* Fetching the target branch's snapshots into a folder. */
#ifndef KG_FORGE_BASELINE_H
#define KG_FORGE_BASELINE_H

#include "forge/commits.h"

/* Both are hidden, so that the folder itself can be given to `check`. */
#define KG_BASELINE_COMMIT_FILE ".commit"
#define KG_BASELINE_HISTORY_FOLDER ".history"

typedef struct {
    const char *artifact, *within, *branch, *folder;
    kg_base base;
    size_t history_count;
    size_t most_commits; /* how far back to look */
    bool optional;       /* with no baseline, an earlier call's folder goes, lest it be taken for one */
} kg_baseline_request;

typedef struct {
    bool found;
    const char *commit; /* empty when the branch's newest was taken, and it does not say */
    size_t distance;    /* commits before the base */
    bool only_newest;   /* the token could ask for nothing else */
    size_t history_count;
    const char *damaged_commit; /* the last whose artifact was left out of the history, or NULL */
} kg_baseline;

/* The folder is replaced whole; a failure leaves it as it was. */
kg_status kg_baseline_fetch(kg_forge *forge, kg_commits *known, const kg_baseline_request *request,
                            kg_baseline *out, kg_error *err);

#endif
