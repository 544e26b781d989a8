#include "cli/policy_file.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PARENTS = 16, PATH_BYTES = 80 };

static const char *const names[] = {KG_DEFAULT_POLICY, ".kerngate.yaml"};

/* A link that leads nowhere still counts, so that it fails instead of giving way to the defaults. */
static bool look_up(int levels, const char *name, char path[PATH_BYTES], struct stat *about) {
    static const char parents[] = "../../../../../../../../../../../../../../../../";
    snprintf(path, PATH_BYTES, "%.*s%s", levels * (int)strlen("../"), parents, name);
    return lstat(path, about) == 0;
}

/* Anybody could leave a policy in /tmp. */
static bool is_ours(const struct stat *file) {
    struct stat here;
    return file->st_uid == geteuid() || (stat(".", &here) == 0 && file->st_uid == here.st_uid);
}

const char *kg_default_policy_path(void) {
    static char path[PATH_BYTES];
    char found[PATH_BYTES];
    struct stat about;
    for (int levels = 0; levels <= MOST_PARENTS; levels++) {
        for (size_t i = 0; i < KG_COUNT(names); i++)
            if (look_up(levels, names[i], found, &about) && (!levels || is_ours(&about)))
                return memcpy(path, found, sizeof path);
        if (look_up(levels, ".git", found, &about))
            break;
    }
    return NULL;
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
