/* Rules with a `phase` or a `module`. The launches that such a rule covers become a row of their own, whose
 * name ends in the rule's mark, as in "gemm [in backward, *MLP*]". */
#ifndef KG_ANALYSIS_CHECK_NARROW_RULES_H
#define KG_ANALYSIS_CHECK_NARROW_RULES_H

#include "model/profile.h"
#include "policy/policy.h"

bool kg_has_narrow_rules(const kg_settings *settings);
/* Whether a rule ignores every kernel of this phase. */
bool kg_ignores_phase(const kg_settings *settings, kg_str phase);
/* Divides the kernels of the baseline, the candidate and the history, in place. `phase` is that of all their
 * steps, or empty. Returns the settings for them: without what concerns only other phases. */
const kg_settings *kg_narrow_rules(const kg_settings *settings, kg_str phase, kg_runs *const runs[3],
                                   kg_arena *arena);

#endif
