/* Finds the rules for a name without trying each, since `calibrate` writes one for every noisy kernel. */
#ifndef KG_POLICY_RULE_INDEX_H
#define KG_POLICY_RULE_INDEX_H

#include "base/intern.h"
#include "policy/policy.h"

typedef struct {
    const kg_settings *settings;
    kg_intern names; /* those that a rule spells out */
    KG_VEC(kg_ids) by_name;
    kg_ids others;
} kg_rule_index;

kg_rule_index kg_index_rules(const kg_settings *settings);
/* Adds the rules that match either spelling to *found, which stays in the policy's order and has none twice.
 */
void kg_find_rules(const kg_rule_index *index, kg_str raw, kg_str clean, kg_ids *found);
void kg_rule_index_free(kg_rule_index *index);

#endif
