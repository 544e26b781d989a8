#include "policy/rule_index.h"

#include "base/glob.h"
#include "match/names.h"

kg_rule_index kg_index_rules(const kg_settings *settings) {
    kg_rule_index index = {settings};
    kg_buf name = {0};
    for (uint32_t i = 0; i < settings->rules.count; i++) {
        const kg_rule *rule = &settings->rules.items[i];
        const kg_pattern *pattern = &rule->pattern;
        /* Where kernels were not divided by place, a rule for one place must not reach all of them. */
        if ((rule->phase.len || rule->module.len) && !pattern->mark.len)
            continue;
        if (pattern->regex || pattern->mark.len || !kg_glob_is_literal(pattern->text, &name)) {
            KG_PUSH(index.others, i);
            continue;
        }
        uint32_t id = kg_intern_add(&index.names, kg_buf_str(&name));
        if (id == index.by_name.count)
            KG_PUSH(index.by_name, (kg_ids){0});
        KG_PUSH(index.by_name.items[id], i);
    }
    kg_buf_free(&name);
    return index;
}

static void insert(kg_ids *found, uint32_t rule) {
    size_t at = found->count;
    while (at && found->items[at - 1] > rule)
        at--;
    if (at && found->items[at - 1] == rule)
        return;
    KG_PUSH(*found, rule);
    memmove(found->items + at + 1, found->items + at, (found->count - 1 - at) * sizeof rule);
    found->items[at] = rule;
}

static void add_named(const kg_rule_index *index, kg_str name, kg_ids *found) {
    uint32_t id = kg_intern_find(&index->names, name);
    if (id != KG_NO_ID)
        KG_EACH (rule, index->by_name.items[id])
            insert(found, *rule);
}

void kg_find_rules(const kg_rule_index *index, kg_str raw, kg_str clean, kg_ids *found) {
    KG_EACH (rule, index->others)
        if (kg_pattern_matches(&index->settings->rules.items[*rule].pattern, raw, clean))
            insert(found, *rule);
    add_named(index, raw, found);
    add_named(index, clean, found);
    if (kg_without_place(raw).len < raw.len) {
        add_named(index, kg_without_place(raw), found);
        add_named(index, kg_without_place(clean), found);
    }
}

void kg_rule_index_free(kg_rule_index *index) {
    KG_EACH (rules, index->by_name)
        KG_FREE(*rules);
    KG_FREE(index->by_name);
    KG_FREE(index->others);
    kg_intern_free(&index->names);
}
