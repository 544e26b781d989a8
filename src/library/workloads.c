#include "library/workloads.h"

#include <errno.h>
#include <unistd.h>

#include "base/buffer.h"
#include "forge/url.h"
#include "io/folder.h"

const kg_workload_policy *kg_find_workload(const kg_policy *policy, kg_str name) {
    KG_EACH (workload, policy->workloads)
        if (kg_str_equal(workload->name, name))
            return workload;
    return NULL;
}

/* Returns whether anything matched. */
static bool expand(kg_plan *plan, kg_str folder, kg_str pattern, kg_strs *paths) {
    return kg_find_files(kg_str_starts(pattern, "/") ? KG_STR("") : folder, pattern, &plan->arena, paths);
}

static const kg_strs *patterns_of(const kg_workload_policy *workload, int role) {
    return role == KG_BASELINE    ? &workload->baseline
           : role == KG_CANDIDATE ? &workload->candidate
                                  : &workload->history;
}

/* The working folder, unless no workload has a file there: then the policy's own. */
static kg_str starting_folder(kg_plan *plan, const kg_policy *policy, kg_str policy_path, int first_role) {
    kg_strs found = {0};
    KG_EACH (workload, policy->workloads)
        for (int role = first_role; role < KG_SIDES; role++)
            KG_EACH (pattern, *patterns_of(workload, role))
                expand(plan, KG_STR(""), *pattern, &found);
    size_t length = found.count ? 0 : kg_folder_prefix(policy_path).len;
    KG_FREE(found);
    return kg_str_slice(policy_path, 0, length);
}

static kg_status plan_roles(kg_plan *plan, const kg_policy *policy, kg_str policy_path, int first_role,
                            kg_error *err) {
    kg_str folder = starting_folder(plan, policy, policy_path, first_role);
    KG_EACH (workload, policy->workloads) {
        KG_PUSH(plan->workloads, (kg_planned){.name = workload->name});
        for (int role = first_role; role < KG_ROLES; role++)
            KG_EACH (pattern, *patterns_of(workload, role))
                if (!expand(plan, folder, *pattern, &KG_LAST(plan->workloads).paths[role]) &&
                    role != KG_HISTORY)
                    return kg_fail(err, KG_ERR_UNREADABLE, policy_path.data, KG_NOWHERE,
                                   "record that workload, or correct its path in the policy",
                                   "workload '%.*s' has no %s: no file matches '%.*s'",
                                   KG_FMT(workload->name), role == KG_BASELINE ? "baseline" : "candidate",
                                   KG_FMT(*pattern));
    }
    return KG_OK;
}

kg_status kg_plan_from_policy(kg_plan *plan, const kg_policy *policy, kg_error *err) {
    KG_EACH (workload, policy->workloads)
        if (!workload->baseline.count)
            return kg_fail(err, KG_ERR_POLICY, policy->path.data, KG_NOWHERE,
                           "give it `baseline`, or take stored ones with `gate` or --baseline-dir",
                           "workload '%.*s' names no baseline", KG_FMT(workload->name));
    return plan_roles(plan, policy, policy->path, KG_BASELINE, err);
}

kg_status kg_plan_candidates(kg_plan *plan, const kg_policy *policy, kg_str policy_path, kg_error *err) {
    return plan_roles(plan, policy, policy_path, KG_CANDIDATE, err);
}

const char *kg_stored_name(kg_arena *arena, kg_str workload) {
    return kg_arena_printf(arena, "workload-%s.kgs",
                           kg_url_encode(arena, kg_arena_copy(arena, workload).data));
}

kg_str kg_find_stored(kg_arena *arena, const char *folder, kg_str workload) {
    const char *path = kg_arena_printf(arena, "%s/%s", folder, kg_stored_name(arena, workload));
    return kg_str_of(access(path, F_OK) == 0 || errno != ENOENT ? path : "");
}

void kg_plan_add_stored(kg_plan *plan, int role, const char *folder) {
    KG_EACH (workload, plan->workloads) {
        kg_str path = kg_find_stored(&plan->arena, folder, workload->name);
        if (path.len)
            KG_PUSH(workload->paths[role], path);
    }
}

void kg_plan_free(kg_plan *plan) {
    KG_EACH (workload, plan->workloads)
        for (int role = 0; role < KG_ROLES; role++)
            KG_FREE(workload->paths[role]);
    KG_FREE(plan->workloads);
    kg_arena_free(&plan->arena);
}
