/* Keeps a history branch small: all recent runs stay, and of the older ones a run a day, and those around a
 * step. */
#ifndef KG_LIBRARY_THINNING_H
#define KG_LIBRARY_THINNING_H

#include "forge/history_branch.h"
#include "library/listener.h"
#include "policy/policy.h"

/* With each new run, one stops being recent. Returns that run if it can go, and else an empty name. */
kg_str kg_run_to_drop(kg_history_branch *branch, const kg_policy *policy, const kg_listener *listener);

#endif
