#include <math.h>

#include "base/buffer.h"
#include "base/glob.h"
#include "policy/keys.h"

const char *const kg_sum_names[] = {"", "total", "step", "memory"};

kg_rule kg_rule_unset(void) {
    return (kg_rule){.limit = NAN,
                     .noise = NAN,
                     .budget = NAN,
                     .call_budget = NAN,
                     .max_share = NAN,
                     .max_registers = NAN,
                     .max_scratch = NAN,
                     .max_calls = NAN,
                     .min_occupancy = NAN};
}

static void inherit_number(double *into, double value) {
    if (isnan(*into))
        *into = value;
}

static void inherit_switch(kg_switch *into, kg_switch value) {
    if (*into == KG_UNSET)
        *into = value;
}

void kg_rule_inherit(kg_rule *into, const kg_rule *rule) {
    inherit_number(&into->limit, rule->limit);
    inherit_number(&into->noise, rule->noise);
    inherit_number(&into->budget, rule->budget);
    inherit_number(&into->call_budget, rule->call_budget);
    inherit_number(&into->max_share, rule->max_share);
    inherit_number(&into->max_registers, rule->max_registers);
    inherit_number(&into->max_scratch, rule->max_scratch);
    inherit_number(&into->max_calls, rule->max_calls);
    inherit_number(&into->min_occupancy, rule->min_occupancy);
    inherit_switch(&into->required, rule->required);
    inherit_switch(&into->ignore, rule->ignore);
    inherit_switch(&into->vectorised, rule->vectorised);
    if (!into->group.len)
        into->group = rule->group;
    if (!into->counters.count)
        into->counters = rule->counters;
}

static bool sets(const kg_rule *rule, const kg_policy_key *key) {
    const void *field = (const char *)rule + key->offset;
    switch (key->type) {
    case KG_KEY_LIST:
        return rule->counters.count > 0;
    case KG_KEY_TEXT:
        return ((const kg_str *)field)->len > 0;
    case KG_KEY_SWITCH:
        return *(const kg_switch *)field != KG_UNSET;
    default:
        return !isnan(*(const double *)field);
    }
}

uint32_t kg_rule_keys(const kg_rule *rule) {
    uint32_t keys = 0, bit = 1;
    for (const kg_policy_key *key = kg_rule_section.keys; key->name; key++, bit <<= 1)
        keys |= (key->flags & KG_KEY_IS_EFFECT) && sets(rule, key) ? bit : 0;
    return keys;
}

const char *kg_name_rule_keys(kg_arena *arena, uint32_t keys) {
    const char *names = "";
    for (const kg_policy_key *key = kg_rule_section.keys; keys; key++, keys >>= 1)
        if (keys & 1)
            names = kg_arena_printf(arena, "%s%s'%s'", names,
                                    !*names    ? ""
                                    : keys > 1 ? ", "
                                               : " and ",
                                    key->name);
    return names;
}

bool kg_rule_has_bounds(const kg_rule *rule) {
    kg_rule bounds = *rule;
    bounds.limit = bounds.noise = NAN;
    bounds.ignore = bounds.required = bounds.vectorised = KG_UNSET;
    bounds.group.len = 0;
    return kg_rule_keys(&bounds) || rule->required == KG_ON || rule->vectorised == KG_ON;
}

static bool admits(kg_str glob, kg_str name) {
    return !glob.len || kg_glob_match(glob, name);
}

bool kg_rule_covers(const kg_rule *rule, kg_str phase, kg_str module) {
    return admits(rule->phase, phase) && admits(rule->module, module);
}

/* Readers take the unit off a time's title, and call Google Benchmark's real_time just that. */
static bool names_metric(const kg_pattern *pattern, const kg_metric *metric) {
    static const char *const endings[] = {"_ns", "_us", "_ms", "_s"};
    bool has_titles = metric->of_suite && kg_is_time(metric);
    bool named = kg_pattern_matches(pattern, metric->name, metric->name) ||
                 (has_titles && kg_str_is(metric->name, "time") && kg_str_is(pattern->text, "real_time"));
    kg_buf title = {0};
    for (size_t i = 0; has_titles && !named && i < KG_COUNT(endings); i++) {
        title.len = 0;
        kg_buf_printf(&title, "%.*s%s", KG_FMT(metric->name), endings[i]);
        named = kg_pattern_matches(pattern, kg_buf_str(&title), kg_buf_str(&title));
    }
    kg_buf_free(&title);
    return named;
}

kg_metric_rule kg_metric_rule_for(const kg_settings *settings, const kg_metric *metric) {
    kg_metric_rule found = {.better = KG_BETTER_UNKNOWN, .limit = NAN};
    KG_EACH (entry, settings->metrics) {
        if (!names_metric(&entry->pattern, metric))
            continue;
        inherit_switch(&found.judge, entry->judge);
        inherit_number(&found.limit, entry->limit);
        if (found.better == KG_BETTER_UNKNOWN)
            found.better = entry->better;
    }
    bool asked =
        !isnan(found.limit) || (metric->better == KG_BETTER_UNKNOWN && found.better != KG_BETTER_UNKNOWN);
    if (found.judge == KG_UNSET)
        found.judge = !metric->on_request || asked ? KG_ON : KG_OFF;
    if (found.better == KG_BETTER_UNKNOWN)
        found.better = metric->better;
    return found;
}
