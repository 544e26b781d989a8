/* The only code that decides a verdict. */
#ifndef KG_ANALYSIS_CHECK_CHECK_H
#define KG_ANALYSIS_CHECK_CHECK_H

#include "matrix/regroup.h"
#include "model/result.h"
#include "policy/policy.h"

typedef struct {
    kg_str name;
    const kg_runs *baseline, *candidate;
    const kg_runs *history; /* oldest first; may be NULL */
    const kg_settings *settings;
    int today;      /* as 20270301, for waivers */
    unsigned looks; /* how often a growing set of runs may be judged; 0 means once */
    bool in_turns;  /* the sides' runs alternated on one machine, and pair up in their order */
    const kg_runs *binaries[KG_SIDES]; /* the builds that were traced, or NULL */
    kg_row_key by;                     /* for kg_compare_phases */
} kg_comparison;

/* Adds a workload to the result, which borrows the runs, and updates the result's verdict and warnings.
 * The workload has no words yet. Fails when the runs cannot be compared. */
kg_status kg_compare_workload(const kg_comparison *comparison, kg_result *result, kg_error *err);

#endif
