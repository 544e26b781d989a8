/* Which policy a command goes by. */
#ifndef KG_CLI_POLICY_FILE_H
#define KG_CLI_POLICY_FILE_H

#include "library/workloads.h"

#define KG_DEFAULT_POLICY ".kerngate.yml"
#define KG_POLICY_HELP "The policy. Default: the nearest " KG_DEFAULT_POLICY ", else the built-in one."
#define KG_WORKLOAD_HELP "Take the settings of this workload of the policy."

/* The nearest policy file, from the working folder up to the repository's root; or NULL. */
const char *kg_default_policy_path(void);

/* Those of the workload, or the policy's own when `workload` is NULL. */
kg_status kg_choose_settings(const kg_policy *policy, const char *workload, const kg_settings **settings,
                             kg_error *err);

#endif
