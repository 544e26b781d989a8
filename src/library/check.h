/* From paths to a result: the work of `check`, without its options or its reports. */
#ifndef KG_LIBRARY_CHECK_H
#define KG_LIBRARY_CHECK_H

#include "library/gate.h"
#include "library/workloads.h"

/* With no baseline and nothing stored, the policy's workloads name the paths. */
typedef struct {
    kg_strs roles[KG_ROLES];
    kg_strs binaries[KG_SIDES]; /* what was traced; both may be empty */
    bool pair_by_name;
    /* A folder of snapshots that stand in for the baselines of the policy's workloads. Each path of the
     * history is then such a folder too. */
    const char *stored;
    bool may_lack_workloads;
    const char *policy_name; /* the file that the policy is a copy of, or NULL */
} kg_check_paths;

typedef KG_VEC(kg_runs *) kg_loaded_runs;

/* It owns nothing. The result borrows the runs, which are added to *runs and live in the arena. */
typedef struct {
    const kg_policy *policy;
    kg_load_options reading; /* each workload's settings are added to it */
    bool skip_bad_history;
    unsigned looks;
    kg_row_key by;
    const kg_runs *binaries[KG_SIDES];
    kg_loaded_runs *runs;
    kg_arena *arena;
    kg_result *result;
} kg_check;

kg_status kg_plan_check(kg_plan *plan, const kg_policy *policy, const kg_check_paths *given, kg_error *err);
/* The build that a run traced, or its snapshot. */
kg_status kg_load_binary(const kg_strs *paths, kg_source_options source, kg_runs *runs, kg_error *err);
/* Sets check->binaries. */
kg_status kg_check_load_binaries(kg_check *check, const kg_strs paths[KG_SIDES], kg_error *err);
/* Adds each workload to the result, which borrows from the plan. */
kg_status kg_check_plan(const kg_check *check, const kg_plan *plan, kg_error *err);
/* Earlier runs need neither launches nor machine code. *runs is NULL when there are no paths. */
kg_status kg_check_load_history(const kg_check *check, const kg_settings *settings, const kg_strs *paths,
                                const kg_runs **runs, kg_error *err);

#endif
