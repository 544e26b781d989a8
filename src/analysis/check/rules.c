#include "analysis/check/rules.h"

#include "base/buffer.h"

typedef struct {
    bool used;
    bool on_kernels;   /* it matches an ordinary kernel */
    bool in_candidate; /* it matches something that the candidate ran */
} rule_use;

typedef struct {
    const kg_governance *by;
    const kg_settings *settings;
    kg_matrix *matrix;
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
    const kg_settings *settings = with->settings;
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
    KG_EACH (pair, with->settings->pairs)
        if (pair->forbid && matches(&pair->baseline, baseline) && matches(&pair->candidate, candidate))
            return true;
    return false;
}

static bool is_ordinary(const kg_matrix_row *row) {
    return row->pair->kind != KG_KIND_COPY && row->pair->kind != KG_KIND_API && !kg_is_communication_row(row);
}

static bool is_ignored(const kg_settings *settings, const kg_pair *pair) {
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            if (rule_of_kernel(settings, member).ignore != KG_ON)
                return false;
    return true;
}

static kg_binding class_binding(const kg_limits *limits, const kg_matrix_row *row) {
    if (!row->pair)
        return (kg_binding){kg_rule_unset(), limits->memory, "memory"};
    if (is_ordinary(row))
        return (kg_binding){kg_rule_unset(), limits->kernel, "kernel"};
    if (row->pair->kind == KG_KIND_COPY)
        return (kg_binding){kg_rule_unset(), limits->copies, "copies"};
    if (row->pair->kind == KG_KIND_API)
        return (kg_binding){kg_rule_unset(), limits->api, "api"};
    return (kg_binding){kg_rule_unset(), limits->communication, "communication"};
}

static void note_uses(matcher *with, const kg_matrix_row *row) {
    const kg_pair *pair = row->pair;
    const kg_settings *settings = with->settings;
    for (size_t i = 0; i < settings->rules.count; i++) {
        const kg_pattern *pattern = &settings->rules.items[i].pattern;
        rule_use *use = &with->rules[i];
        if ((use->in_candidate && use->on_kernels) || !pair_matches(pattern, pair))
            continue;
        use->used = true;
        use->on_kernels |= is_ordinary(row);
        use->in_candidate |= side_matches(pattern, pair, KG_CANDIDATE);
    }
    for (size_t i = 0; i < settings->pairs.count; i++) {
        with->pairs_used[2 * i] |= side_matches(&settings->pairs.items[i].baseline, pair, KG_BASELINE);
        with->pairs_used[2 * i + 1] |= side_matches(&settings->pairs.items[i].candidate, pair, KG_CANDIDATE);
    }
}

/* Copies, API calls and communication answer only to a rule that matches no ordinary kernel, so that "*"
 * neither switches them on nor holds them to a kernel's figures. */
static void apply_rules(const matcher *with, const kg_matrix_row *row, kg_binding *binding) {
    const kg_pair *pair = row->pair;
    bool ordinary = is_ordinary(row);
    for (size_t i = 0; i < with->settings->rules.count; i++) {
        const kg_rule *rule = &with->settings->rules.items[i];
        if ((!ordinary && with->rules[i].on_kernels) || !pair_matches(&rule->pattern, pair))
            continue;
        if (binding->rule.required == KG_UNSET && rule->required == KG_ON)
            binding->missing = !with->rules[i].in_candidate || !pair->members[KG_CANDIDATE].count;
        kg_rule_inherit(&binding->rule, rule);
    }
    binding->ignored = is_ignored(with->settings, pair);
}

static bool has_expired(const matcher *with, const kg_waiver *waiver) {
    return waiver->until && waiver->until < with->by->today;
}

static void apply_waivers(matcher *with, const kg_pair *pair, kg_binding *binding) {
    for (size_t i = 0; i < with->settings->waivers.count; i++) {
        const kg_waiver *waiver = &with->settings->waivers.items[i];
        if (!pair_matches(&waiver->pattern, pair))
            continue;
        with->waivers_used[i] = true;
        if (!binding->waiver && !has_expired(with, waiver))
            binding->waiver = waiver;
    }
}

static bool is_part_of_a_name(const matcher *with, const kg_pattern *pattern) {
    if (pattern->regex)
        return false;
    kg_buf around = {0};
    kg_buf_printf(&around, "*%.*s*", KG_FMT(pattern->text));
    bool found = false;
    KG_EACH (pair, with->matrix->pairs)
        found = found || pair_matches(&(kg_pattern){kg_buf_str(&around)}, pair);
    kg_buf_free(&around);
    return found;
}

static void warn_unmatched(const matcher *with, const char *what, const kg_pattern *pattern) {
    kg_str name = with->by->workload;
    kg_buf text = {0};
    kg_buf_printf(&text, "the %s for '%.*s' (line %llu) matches nothing", what, KG_FMT(pattern->text),
                  (unsigned long long)pattern->line);
    if (name.len && !kg_str_is(name, "default"))
        kg_buf_printf(&text, " in %.*s", KG_FMT(name));
    if (is_part_of_a_name(with, pattern))
        kg_buf_printf(&text, "; a glob must match the whole name, so try '*%.*s*'", KG_FMT(pattern->text));
    kg_notes_add(with->by->warnings, "unmatched-rule", "%s", text.data);
    kg_buf_free(&text);
}

static void report_unused(const matcher *with, kg_bindings *bindings) {
    const kg_settings *settings = with->settings;
    for (size_t i = 0; i < settings->rules.count; i++) {
        const kg_rule *rule = &settings->rules.items[i];
        if (with->rules[i].used)
            continue;
        warn_unmatched(with, "rule", &rule->pattern);
        if (rule->required == KG_ON)
            KG_PUSH(bindings->absent, rule);
    }
    for (size_t i = 0; i < settings->waivers.count; i++) {
        const kg_waiver *waiver = &settings->waivers.items[i];
        if (has_expired(with, waiver))
            kg_notes_add(with->by->warnings, "expired-waiver",
                         "the waiver for '%.*s' (line %llu) expired on %04d-%02d-%02d and no longer applies",
                         KG_FMT(waiver->pattern.text), (unsigned long long)waiver->pattern.line,
                         waiver->until / 10000, waiver->until / 100 % 100, waiver->until % 100);
        else if (!with->waivers_used[i])
            warn_unmatched(with, "waiver", &waiver->pattern);
    }
    for (size_t i = 0; i < 2 * settings->pairs.count; i++)
        if (!with->pairs_used[i])
            warn_unmatched(with, "pair",
                           i % 2 ? &settings->pairs.items[i / 2].candidate
                                 : &settings->pairs.items[i / 2].baseline);
}

static kg_binding bind_row(matcher *with, const kg_matrix_row *row) {
    kg_binding binding = class_binding(&with->settings->limits, row);
    kg_metric_rule asked = kg_metric_rule_for(with->settings, row->metric->name);
    if (row->pair) {
        apply_rules(with, row, &binding);
        apply_waivers(with, row->pair, &binding);
    }
    double limit = !isnan(binding.rule.limit) ? binding.rule.limit
                   : !isnan(asked.limit)      ? asked.limit
                                              : binding.limit;
    bool further = row->metric != with->matrix->metric;
    bool judged =
        asked.judge == KG_UNSET ? !row->metric->on_request || !isnan(asked.limit) : asked.judge == KG_ON;
    binding.unasked = further && !judged;
    binding.limit = judged && !binding.ignored && isfinite(limit) && !row->metric->relative ? limit : NAN;
    binding.better = asked.better == KG_BETTER_UNKNOWN ? row->metric->better : asked.better;
    return binding;
}

/* A benchmark that only one side has says nothing about speed. Copies have a noise of their own. */
static bool is_work(const kg_matrix_row *row, const kg_binding *binding) {
    if (binding->ignored || (row->metric->of_suite && row->pair->match >= KG_MATCH_ADDED))
        return false;
    return is_ordinary(row) || (kg_is_communication_row(row) && kg_is_gated(binding));
}

static kg_status check_directions(const kg_matrix *matrix, const kg_bindings *bindings, kg_error *err) {
    for (size_t index = 0; index < matrix->rows.count; index++) {
        const kg_binding *binding = &bindings->rows.items[index];
        if (kg_is_gated(binding) && binding->better == KG_BETTER_UNKNOWN)
            return kg_fail(
                err, KG_ERR_POLICY, KG_LAST(matrix->runs).profile->origin.path.data, KG_NOWHERE,
                "give it 'better: higher', 'better: lower' or 'judge: false' under 'metrics' in the policy",
                "nothing says whether a higher %.*s is better or worse",
                KG_FMT(matrix->rows.items[index].metric->name));
    }
    return KG_OK;
}

static kg_status bind_and_reduce(matcher *with, kg_bindings *bindings, kg_error *err) {
    kg_matrix *matrix = with->matrix;
    KG_EACH (row, matrix->rows)
        note_uses(with, row);
    KG_EACH (row, matrix->rows) {
        KG_PUSH(bindings->rows, bind_row(with, row));
        row->is_work = is_work(row, &KG_LAST(bindings->rows));
    }
    int warmup = with->settings->warmup;
    KG_TRY(kg_matrix_reduce(
        matrix, (kg_reduction){with->settings->noise, warmup == KG_WARMUP_AUTO ? KG_WARMUP_SETTLES : warmup},
        err));
    for (size_t index = matrix->pairs.count; index < matrix->rows.count; index++)
        KG_PUSH(bindings->rows, bind_row(with, &matrix->rows.items[index]));
    report_unused(with, bindings);
    return check_directions(matrix, bindings, err);
}

kg_status kg_govern_runs(kg_alignment runs, const kg_governance *by, kg_matrix *matrix, kg_bindings *bindings,
                         kg_error *err) {
    const kg_settings *settings = by->settings;
    kg_arena scratch = {0};
    matcher with = {by,
                    settings,
                    matrix,
                    KG_ARENA_NEW(&scratch, rule_use, settings->rules.count),
                    KG_ARENA_NEW(&scratch, bool, settings->waivers.count),
                    KG_ARENA_NEW(&scratch, bool, 2 * settings->pairs.count),
                    KG_ARENA_NEW(&scratch, kg_str, settings->pairs.count)};
    for (size_t i = 0; i < settings->pairs.count; i++)
        with.forced_names[i] = kg_str_of(kg_arena_printf(by->names, "%.*s -> %.*s",
                                                         KG_FMT(settings->pairs.items[i].baseline.text),
                                                         KG_FMT(settings->pairs.items[i].candidate.text)));
    kg_pairing_rules wishes = {hint, settings->pairs.count ? forbidden : NULL, &with};
    runs.rules = &wishes;
    *bindings = (kg_bindings){0};
    kg_matrix_align(matrix, &runs, by->names);
    kg_status status = bind_and_reduce(&with, bindings, err);
    kg_arena_free(&scratch);
    return status;
}

void kg_bindings_free(kg_bindings *bindings) {
    KG_FREE(bindings->rows);
    KG_FREE(bindings->absent);
}
