/* Which policy a command goes by. */
#ifndef KG_CLI_POLICY_FILE_H
#define KG_CLI_POLICY_FILE_H

#include "library/workloads.h"

#define KG_DEFAULT_POLICY ".kerngate.yml"

/* The nearest policy file, from the working folder up to the repository's root; or NULL. */
const char *kg_default_policy_path(void);

/* Those of the workload, or the policy's own when `workload` is NULL. */
kg_status kg_choose_settings(const kg_policy *policy, const char *workload, const kg_settings **settings,
                             kg_error *err);

#endif
