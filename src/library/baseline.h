/* What a change is judged by, from the target branch: its snapshots and its policy. */
#ifndef KG_LIBRARY_BASELINE_H
#define KG_LIBRARY_BASELINE_H

#include "forge/baseline.h"

enum { KG_SEARCHED_COMMITS = 300 };

/* Fill in the first two, call kg_target_find_base, and end with kg_target_free. */
typedef struct {
    kg_forge *forge;
    const kg_change *change;
    kg_commits known;
    kg_base base;
    kg_baseline baseline;
    kg_strs notes; /* sentences for the report, in the forge's arena */
} kg_target;

kg_status kg_target_find_base(kg_target *target, kg_error *err);
/* Notes an edit of the policy at `path`. With `copy`, writes the target's version there, or fails. */
kg_status kg_target_compare_policy(kg_target *target, const char *path, const char *copy, kg_error *err);
/* The request needs no branch, base or commit. An optional baseline may be absent only if there never was
 * one. */
kg_status kg_target_fetch_baseline(kg_target *target, kg_baseline_request request, kg_error *err);
/* A line for each note, fit for a terminal. */
void kg_target_write_notes(const kg_target *target, kg_buf *out);
void kg_target_free(kg_target *target);

#endif
