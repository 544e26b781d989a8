#include "cli/policy_file.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/buffer.h"

enum { MOST_PARENTS = 16 };

/* A link that leads nowhere still counts, so that it fails instead of giving way to the defaults. */
static bool exists_in(const char *folder, const char *name) {
    char path[MOST_PARENTS * sizeof "../" + 32];
    struct stat about;
    snprintf(path, sizeof path, "%s%s", folder, name);
    return lstat(path, &about) == 0;
}

static const char *policy_in(const char *folder) {
    static const char *const names[] = {KG_DEFAULT_POLICY, ".kerngate.yaml"};
    for (size_t i = 0; i < KG_COUNT(names); i++)
        if (exists_in(folder, names[i]))
            return names[i];
    return NULL;
}

const char *kg_default_policy_path(void) {
    return policy_in("");
}

void kg_warn_of_policy_above(kg_notes *warnings) {
    kg_buf folder = {0};
    const char *up = "", *name = NULL;
    for (int level = 0; level < MOST_PARENTS && !name && !exists_in(up, ".git"); level++) {
        kg_buf_lit(&folder, "../");
        up = kg_buf_str(&folder).data;
        name = policy_in(up);
    }
    if (name)
        kg_notes_add(warnings, "policy-above",
                     "the built-in policy was used; to use %s%s, give it as --policy", up, name);
    kg_buf_free(&folder);
}

kg_status kg_choose_settings(const kg_policy *policy, const char *workload, const kg_settings **settings,
                             kg_error *err) {
    const kg_workload_policy *found = workload ? kg_find_workload(policy, kg_str_of(workload)) : NULL;
    *settings = found ? &found->settings : &policy->settings;
    if (workload && !found)
        return kg_fail(err, KG_ERR_USAGE, policy->path.data, KG_NOWHERE,
                       "give one of the names under `workloads`", "the policy has no workload '%s'",
                       workload);
    return KG_OK;
}
