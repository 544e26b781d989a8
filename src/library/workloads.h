/* Which files are compared with which. */
#ifndef KG_LIBRARY_WORKLOADS_H
#define KG_LIBRARY_WORKLOADS_H

#include "model/result.h"
#include "policy/policy.h"

enum { KG_HISTORY = KG_SIDES, KG_ROLES };

typedef struct {
    kg_str name;
    kg_strs paths[KG_ROLES];
} kg_planned;

/* Zeroed means empty. */
typedef struct {
    KG_VEC(kg_planned) workloads;
    kg_arena arena;
} kg_plan;

/* NULL when the policy lists none of that name. */
const kg_workload_policy *kg_find_workload(const kg_policy *policy, kg_str name);
/* The policy's workloads, with their globs expanded. A side's glob that matches nothing is an error. */
kg_status kg_plan_from_policy(kg_plan *plan, const kg_policy *policy, kg_error *err);
/* The same without their baselines. `policy_path` is the file that the policy may be a copy of. */
kg_status kg_plan_candidates(kg_plan *plan, const kg_policy *policy, kg_str policy_path, kg_error *err);

/* The file in which `gate` stores a workload of the policy. */
const char *kg_stored_name(kg_arena *arena, kg_str workload);
/* The one for a workload that is paired by the name of this trace. */
const char *kg_stored_pairing_name(kg_arena *arena, kg_str path);
/* Its path in the folder; empty when there is none. */
kg_str kg_find_stored(kg_arena *arena, const char *folder, kg_str workload);
/* Gives each workload the snapshot that the folder has for it, if any. */
void kg_plan_add_stored(kg_plan *plan, int role, const char *folder);

/* A workload for each name among the files given, or in the folders given, once the version is taken out.
 * A name that one side lacks is an error. `given` has a list for each role. */
kg_status kg_plan_by_name(kg_plan *plan, const kg_strs *given, kg_error *err);
/* Whether each of a side's `run_count` runs is named like a workload, and the other side agrees. */
bool kg_named_like_workloads(const kg_strs *given, size_t run_count);
void kg_plan_free(kg_plan *plan);

#endif
