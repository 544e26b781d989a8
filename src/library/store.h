/* What makes the default branch's snapshots a history. */
#ifndef KG_LIBRARY_STORE_H
#define KG_LIBRARY_STORE_H

#include "library/baseline.h"
#include "library/listener.h"
#include "policy/policy.h"

/* Adds the runs before this one to the folder `snapshots`, which becomes an artifact. The request's folder is
 * scratch. A failure only costs a later search more requests, so it is a warning. */
void kg_carry_history(kg_forge *forge, const kg_change *change, kg_baseline_request request,
                      const char *snapshots, const kg_listener *listener);
/* Adds the folder to the request's history branch, and thins that out, reading it under the policy. */
kg_status kg_store_on_branch(kg_forge *forge, const kg_change *change, const kg_baseline_request *request,
                             const kg_policy *policy, const char *snapshots, const kg_listener *listener,
                             kg_error *err);

#endif
