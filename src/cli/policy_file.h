/* Which policy a command goes by. */
#ifndef KG_CLI_POLICY_FILE_H
#define KG_CLI_POLICY_FILE_H

#include "library/workloads.h"
#include "model/notes.h"

#define KG_DEFAULT_POLICY ".kerngate.yml"

/* The policy file of the working folder, or NULL. */
const char *kg_default_policy_path(void);
/* From a subfolder, the repository's limits would be passed over without a word. */
void kg_warn_of_policy_above(kg_notes *warnings);

/* Those of the workload, or the policy's own when `workload` is NULL. */
kg_status kg_choose_settings(const kg_policy *policy, const char *workload, const kg_settings **settings,
                             kg_error *err);

#endif
