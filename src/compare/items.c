/* Turns pairs of kernels into items, under the policy's rules. */
#include <math.h>

#include "base/buffer.h"
#include "compare/study.h"

typedef struct {
    bool used;
    bool on_kernels;   /* it matches an ordinary kernel */
    bool in_candidate; /* it matches something that the candidate ran */
} rule_use;

typedef struct {
    kg_study *study;
    rule_use *rules;
    bool *waivers_used, *pairs_used;
    kg_str *forced_names; /* by pair rule */
} matcher;

static bool matches(const kg_pattern *pattern, const kg_named *kernel) {
    return kg_pattern_matches(pattern, kernel->raw, kernel->clean);
}

static bool side_matches(const kg_pattern *pattern, const kg_pair *pair, int side) {
    KG_EACH (member, pair->members[side])
        if (matches(pattern, member))
            return true;
    return false;
}

static bool pair_matches(const kg_pattern *pattern, const kg_pair *pair) {
    return side_matches(pattern, pair, KG_BASELINE) || side_matches(pattern, pair, KG_CANDIDATE) ||
           (pair->match != KG_MATCH_EXACT && kg_pattern_matches(pattern, pair->name, pair->name));
}

static kg_rule rule_of_kernel(const kg_settings *settings, const kg_named *kernel) {
    kg_rule found = kg_rule_unset();
    KG_EACH (rule, settings->rules)
        if ((rule->ignore != KG_UNSET || rule->group.len) && matches(&rule->pattern, kernel))
            kg_rule_inherit(&found, rule);
    return found;
}

static kg_pairing_hint hint(void *context, int side, const kg_named *kernel) {
    const matcher *with = context;
    const kg_settings *settings = with->study->settings;
    kg_rule rule = rule_of_kernel(settings, kernel);
    if (rule.ignore == KG_ON)
        return (kg_pairing_hint){.alone = true};
    for (size_t i = 0; i < settings->pairs.count; i++) {
        const kg_pair_rule *pair = &settings->pairs.items[i];
        if (!pair->forbid && matches(side == KG_BASELINE ? &pair->baseline : &pair->candidate, kernel))
            return (kg_pairing_hint){with->forced_names[i]};
    }
    return (kg_pairing_hint){rule.group};
}

static bool forbidden(void *context, const kg_named *baseline, const kg_named *candidate) {
    const matcher *with = context;
    KG_EACH (pair, with->study->settings->pairs)
        if (pair->forbid && matches(&pair->baseline, baseline) && matches(&pair->candidate, candidate))
            return true;
    return false;
}

static bool is_communication(const kg_pair *pair) {
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            if (pair->kind != KG_KIND_KERNEL || !kg_is_communication(member->clean))
                return false;
    return true;
}

static bool is_ordinary(const kg_pair *pair) {
    return pair->kind != KG_KIND_COPY && pair->kind != KG_KIND_API && !is_communication(pair);
}

static bool is_ignored(const kg_settings *settings, const kg_pair *pair) {
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            if (rule_of_kernel(settings, member).ignore != KG_ON)
                return false;
    return true;
}

static double class_limit(const kg_limits *limits, const kg_pair *pair) {
    if (is_ordinary(pair))
        return limits->kernel;
    return pair->kind == KG_KIND_COPY  ? limits->copies
           : pair->kind == KG_KIND_API ? limits->api
                                       : limits->communication;
}

static void note_uses(matcher *with, const kg_pair *pair) {
    const kg_settings *settings = with->study->settings;
    for (size_t i = 0; i < settings->rules.count; i++) {
        const kg_pattern *pattern = &settings->rules.items[i].pattern;
        rule_use *use = &with->rules[i];
        if ((use->in_candidate && use->on_kernels) || !pair_matches(pattern, pair))
            continue;
        use->used = true;
        use->on_kernels |= is_ordinary(pair);
        use->in_candidate |= side_matches(pattern, pair, KG_CANDIDATE);
    }
    for (size_t i = 0; i < settings->pairs.count; i++) {
        with->pairs_used[2 * i] |= side_matches(&settings->pairs.items[i].baseline, pair, KG_BASELINE);
        with->pairs_used[2 * i + 1] |= side_matches(&settings->pairs.items[i].candidate, pair, KG_CANDIDATE);
    }
}

/* Copies, API calls and communication that are switched off answer only to a rule that matches no ordinary
 * kernel, so that "*" does not switch them on. */
static void apply_rules(const matcher *with, kg_item *item) {
    const kg_study *study = with->study;
    const kg_pair *pair = item->pair;
    double limit = class_limit(&study->settings->limits, pair);
    bool ordinary = is_ordinary(pair);
    item->rule = kg_rule_unset();
    for (size_t i = 0; i < study->settings->rules.count; i++) {
        const kg_rule *rule = &study->settings->rules.items[i];
        if ((!ordinary && isnan(limit) && with->rules[i].on_kernels) || !pair_matches(&rule->pattern, pair))
            continue;
        if (item->rule.required == KG_UNSET && rule->required == KG_ON)
            item->missing = !with->rules[i].in_candidate || !pair->members[KG_CANDIDATE].count;
        kg_rule_inherit(&item->rule, rule);
    }
    limit = isnan(item->rule.limit) ? limit : item->rule.limit;
    item->ignored = is_ignored(study->settings, pair);
    item->row.gated = !item->ignored && isfinite(limit) && !study->metric.relative;
    item->row.limit_percent = item->row.gated ? limit : NAN;
    item->row.in_total = !item->ignored && pair->kind != KG_KIND_API && (ordinary || item->row.gated);
    /* A benchmark that only one side has says nothing about speed. */
    if (kg_is_benchmark(study) && (pair->match == KG_MATCH_ADDED || pair->match == KG_MATCH_REMOVED))
        item->row.in_total = false;
}

static bool has_expired(const kg_study *study, const kg_waiver *waiver) {
    return waiver->until && waiver->until < study->comparison->today;
}

static void apply_waivers(matcher *with, kg_item *item) {
    for (size_t i = 0; i < with->study->settings->waivers.count; i++) {
        const kg_waiver *waiver = &with->study->settings->waivers.items[i];
        if (!pair_matches(&waiver->pattern, item->pair))
            continue;
        with->waivers_used[i] = true;
        if (!item->waiver && !has_expired(with->study, waiver))
            item->waiver = waiver;
    }
}

static bool is_part_of_a_name(const kg_study *study, const kg_pattern *pattern) {
    if (pattern->regex)
        return false;
    kg_buf around = {0};
    kg_buf_printf(&around, "*%.*s*", KG_FMT(pattern->text));
    bool found = false;
    KG_EACH (item, study->items)
        found = found || (item->pair && pair_matches(&(kg_pattern){kg_buf_str(&around)}, item->pair));
    kg_buf_free(&around);
    return found;
}

static void warn_unmatched(kg_study *study, const char *what, const kg_pattern *pattern) {
    kg_str name = study->comparison->name;
    kg_buf text = {0};
    kg_buf_printf(&text, "the %s for '%.*s' (line %llu) matches nothing", what, KG_FMT(pattern->text),
                  (unsigned long long)pattern->line);
    if (name.len && !kg_str_is(name, "default"))
        kg_buf_printf(&text, " in %.*s", KG_FMT(name));
    if (is_part_of_a_name(study, pattern))
        kg_buf_printf(&text, "; a glob must match the whole name, so try '*%.*s*'", KG_FMT(pattern->text));
    kg_notes_add(&study->result->warnings, "unmatched-rule", "%s", text.data);
    kg_buf_free(&text);
}

static void report_unused(const matcher *with) {
    kg_study *study = with->study;
    const kg_settings *settings = study->settings;
    for (size_t i = 0; i < settings->rules.count; i++) {
        const kg_rule *rule = &settings->rules.items[i];
        if (with->rules[i].used)
            continue;
        warn_unmatched(study, "rule", &rule->pattern);
        kg_row absent = {.name = kg_arena_copy(&study->result->arena, rule->pattern.text),
                         .match = KG_MATCH_REMOVED,
                         .match_reason = "neither side has it",
                         .limit_percent = NAN};
        if (rule->required == KG_ON)
            KG_PUSH(study->items, (kg_item){.row = absent, .rule = kg_rule_unset(), .missing = true});
    }
    for (size_t i = 0; i < settings->waivers.count; i++) {
        const kg_waiver *waiver = &settings->waivers.items[i];
        if (has_expired(study, waiver))
            kg_notes_add(&study->result->warnings, "expired-waiver",
                         "the waiver for '%.*s' (line %llu) expired on %04d-%02d-%02d and no longer applies",
                         KG_FMT(waiver->pattern.text), (unsigned long long)waiver->pattern.line,
                         waiver->until / 10000, waiver->until / 100 % 100, waiver->until % 100);
        else if (!with->waivers_used[i])
            warn_unmatched(study, "waiver", &waiver->pattern);
    }
    for (size_t i = 0; i < 2 * settings->pairs.count; i++)
        if (!with->pairs_used[i])
            warn_unmatched(study, "pair",
                           i % 2 ? &settings->pairs.items[i / 2].candidate
                                 : &settings->pairs.items[i / 2].baseline);
}

static void add_item(matcher *with, const kg_pair *pair) {
    kg_item item = {.row = {pair->name, pair->kind, pair->match, pair->reason}, .pair = pair};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            KG_PUSH(item.row.sides[side].names, member->raw);
    apply_rules(with, &item);
    apply_waivers(with, &item);
    KG_PUSH(with->study->items, item);
}

static void link_kernels(kg_run *run, uint32_t *owners, const kg_pair *pair, int side, uint32_t index) {
    KG_EACH (member, pair->members[side]) {
        uint32_t kernel = kg_catalog_find_kernel(&run->profile->catalog, member->kind, member->raw);
        if (kernel == KG_NO_ID || owners[kernel]++)
            continue;
        run->next_kernel[kernel] = run->first_kernel[index];
        run->first_kernel[index] = kernel;
    }
}

/* An older run may use either side's names. */
static void index_run(kg_study *study, size_t at) {
    kg_run *run = &study->runs.items[at];
    size_t kernels = run->profile->catalog.kernels.count;
    run->first_series = KG_ARENA_NEW(&study->scratch, uint32_t, kernels + 1);
    run->next_kernel = KG_ARENA_NEW(&study->scratch, uint32_t, kernels);
    run->first_kernel = KG_ARENA_NEW(&study->scratch, uint32_t, study->items.count);
    KG_EACH (series, run->profile->series)
        run->first_series[series->kernel + 1]++;
    for (size_t kernel = 0; kernel < kernels; kernel++)
        run->first_series[kernel + 1] += run->first_series[kernel];
    uint32_t *owners = KG_NEW(uint32_t, kernels);
    for (uint32_t index = 0; index < study->items.count; index++) {
        const kg_pair *pair = study->items.items[index].pair;
        run->first_kernel[index] = KG_NO_ID;
        if (pair && (at < study->counts[KG_BASELINE] || at >= kg_judged_runs(study)))
            link_kernels(run, owners, pair, KG_BASELINE, index);
        if (pair && at >= study->counts[KG_BASELINE])
            link_kernels(run, owners, pair, KG_CANDIDATE, index);
    }
    free(owners);
}

void kg_make_items(kg_study *study, kg_pairs *pairs) {
    const kg_settings *settings = study->settings;
    kg_arena *scratch = &study->scratch;
    matcher with = {study, KG_ARENA_NEW(scratch, rule_use, settings->rules.count),
                    KG_ARENA_NEW(scratch, bool, settings->waivers.count),
                    KG_ARENA_NEW(scratch, bool, 2 * settings->pairs.count),
                    KG_ARENA_NEW(scratch, kg_str, settings->pairs.count)};
    for (size_t i = 0; i < settings->pairs.count; i++)
        with.forced_names[i] = kg_str_of(kg_arena_printf(&study->result->arena, "%.*s -> %.*s",
                                                         KG_FMT(settings->pairs.items[i].baseline.text),
                                                         KG_FMT(settings->pairs.items[i].candidate.text)));
    kg_pairing_rules wishes = {hint, settings->pairs.count ? forbidden : NULL, &with};
    kg_pair_kernels(study->comparison->baseline, study->comparison->candidate, &wishes, &study->result->arena,
                    pairs);
    KG_EACH (pair, *pairs)
        note_uses(&with, pair);
    KG_RESERVE(study->items, pairs->count);
    KG_EACH (pair, *pairs)
        if (pair->kind != KG_KIND_HOST || kg_is_host_time(&study->metric))
            add_item(&with, pair);
    report_unused(&with);
    for (size_t at = 0; at < study->runs.count; at++)
        index_run(study, at);
}
