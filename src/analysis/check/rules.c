#include "analysis/check/rules.h"

#include "analysis/check/collectives.h"

#include "analysis/check/patterns.h"
#include "analysis/check/suite.h"
#include "policy/rule_index.h"

typedef struct {
    const kg_matrix_row *first; /* that it matches; NULL for none */
    bool on_kernels;            /* it matches an ordinary kernel */
    bool on_judged;             /* it matches a row that is not ignored */
    bool in_candidate;          /* it matches something that the candidate ran */
    bool skips_api;
    uint32_t keys_won; /* on any row */
} rule_use;

typedef struct {
    const kg_governance *by;
    const kg_settings *settings;
    kg_matrix *matrix;
    rule_use *rules;
    bool *pairs_used;
    kg_str *forced_names; /* by pair rule */
    kg_rule_index index;
} matcher;

/* As if it were a row by itself. */
static kg_rule rule_of_kernel(const matcher *with, const kg_named *kernel) {
    kg_rule found = kg_rule_unset();
    kg_ids rules = {0};
    kg_find_rules(&with->index, kernel->raw, kernel->clean, &rules);
    KG_EACH (id, rules)
        kg_rule_inherit(&found, &with->settings->rules.items[*id]);
    KG_FREE(rules);
    return found;
}

static kg_ids rules_of_pair(const matcher *with, const kg_pair *pair) {
    kg_ids rules = {0};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            kg_find_rules(&with->index, member->raw, member->clean, &rules);
    if (pair->match != KG_MATCH_EXACT)
        kg_find_rules(&with->index, pair->name, pair->name, &rules);
    return rules;
}

static kg_pairing_hint hint(void *context, int side, const kg_named *kernel) {
    const matcher *with = context;
    const kg_settings *settings = with->settings;
    kg_rule rule = rule_of_kernel(with, kernel);
    for (size_t i = 0; i < settings->pairs.count; i++) {
        const kg_pair_rule *pair = &settings->pairs.items[i];
        if (!pair->forbid &&
            kg_matches_kernel(side == KG_BASELINE ? &pair->baseline : &pair->candidate, kernel))
            return (kg_pairing_hint){with->forced_names[i]};
    }
    return rule.ignore == KG_ON ? (kg_pairing_hint){.alone = true} : (kg_pairing_hint){rule.group};
}

static bool forbidden(void *context, const kg_named *baseline, const kg_named *candidate) {
    const matcher *with = context;
    KG_EACH (pair, with->settings->pairs)
        if (pair->forbid && kg_matches_kernel(&pair->baseline, baseline) &&
            kg_matches_kernel(&pair->candidate, candidate))
            return true;
    return false;
}

static bool is_ordinary(const kg_matrix_row *row) {
    return row->pair->kind != KG_KIND_COPY && row->pair->kind != KG_KIND_API && !kg_is_communication_row(row);
}

static bool is_ignored(const matcher *with, const kg_pair *pair) {
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            if (rule_of_kernel(with, member).ignore != KG_ON)
                return false;
    return true;
}

static kg_binding class_binding(const kg_limits *limits, const kg_matrix *matrix, const kg_matrix_row *row) {
    if (!row->pair)
        return (kg_binding){kg_rule_unset(), limits->memory, "memory"};
    if (is_ordinary(row))
        return (kg_binding){kg_rule_unset(), limits->kernel, "kernel"};
    if (row->pair->kind == KG_KIND_COPY)
        return (kg_binding){kg_rule_unset(), limits->copies, "copies"};
    if (row->pair->kind == KG_KIND_API)
        return (kg_binding){kg_rule_unset(), limits->api, "api"};
    return (kg_binding){kg_rule_unset(), kg_communication_limit(limits, matrix), "communication"};
}

static void note_uses(matcher *with, const kg_matrix_row *row) {
    const kg_pair *pair = row->pair;
    const kg_settings *settings = with->settings;
    bool ignored = is_ignored(with, pair);
    kg_ids rules = rules_of_pair(with, pair);
    KG_EACH (id, rules) {
        rule_use *use = &with->rules[*id];
        use->first = use->first ? use->first : row;
        use->on_judged |= !ignored;
        use->on_kernels |= is_ordinary(row);
        use->in_candidate =
            use->in_candidate || kg_matches_side(&settings->rules.items[*id].pattern, pair, KG_CANDIDATE);
    }
    KG_FREE(rules);
    for (size_t i = 0; i < settings->pairs.count; i++) {
        with->pairs_used[2 * i] |= kg_matches_side(&settings->pairs.items[i].baseline, pair, KG_BASELINE);
        with->pairs_used[2 * i + 1] |=
            kg_matches_side(&settings->pairs.items[i].candidate, pair, KG_CANDIDATE);
    }
}

/* "*" is about kernels: it neither switches copies, API calls and communication on, nor holds them to a
 * kernel's figures. API calls are named after what they launch, so a rule for kernels does not switch those
 * on either. */
static bool reaches(const matcher *with, size_t index, const kg_matrix_row *row) {
    rule_use *use = &with->rules[index];
    if (is_ordinary(row) || !use->on_kernels)
        return true;
    if (kg_matches_anything(&with->settings->rules.items[index].pattern))
        return false;
    bool is_off_api = row->pair->kind == KG_KIND_API && isnan(with->settings->limits.api);
    use->skips_api |= is_off_api;
    return !is_off_api;
}

static bool has_looser_limit(const void *context, const kg_named *member) {
    const matcher *with = context;
    return rule_of_kernel(with, member).limit > with->settings->limits.kernel;
}

static bool has_own_noise(const void *context, const kg_named *member) {
    return !isnan(rule_of_kernel(context, member).noise);
}

/* A small kernel's lenience does not spread over the row that it was pooled into, and a kernel does not lose
 * its limit by taking a new name. */
static void confine(const matcher *with, const kg_pair *pair, kg_rule *rule) {
    bool is_pooled = pair->match == KG_MATCH_RENAMED || pair->match == KG_MATCH_REPLACED;
    bool by_member = kg_matches_side(&rule->pattern, pair, KG_BASELINE) ||
                     kg_matches_side(&rule->pattern, pair, KG_CANDIDATE);
    if (!is_pooled || !by_member)
        return;
    const kg_settings *settings = with->settings;
    bool keeps_limit = !(rule->limit > settings->limits.kernel), keeps_noise = isnan(rule->noise);
    for (int side = 0; side < KG_SIDES; side++) {
        keeps_limit = keeps_limit || ((side == KG_BASELINE || isfinite(rule->limit)) &&
                                      kg_share_of_members(with->matrix, pair, side, has_looser_limit, with) >=
                                          KG_MOST_OF_A_ROW);
        keeps_noise = keeps_noise ||
                      kg_share_of_members(with->matrix, pair, side, has_own_noise, with) >= KG_MOST_OF_A_ROW;
    }
    rule->limit = keeps_limit ? rule->limit : NAN;
    rule->noise = keeps_noise ? rule->noise : NAN;
}

/* `ignore` takes a row's limit away, and shields it from later rules that are about other kernels too. Any
 * other bound holds, and `required` always does. */
static void apply_rules(const matcher *with, const kg_matrix_row *row, kg_binding *binding) {
    const kg_pair *pair = row->pair;
    bool shielded = false;
    binding->ignored = is_ignored(with, pair);
    kg_ids rules = rules_of_pair(with, pair);
    KG_EACH (id, rules) {
        const kg_rule *given = &with->settings->rules.items[*id];
        rule_use *use = &with->rules[*id];
        bool applies = reaches(with, *id, row) && !(shielded && use->on_judged && use->in_candidate);
        shielded |= binding->ignored && given->ignore == KG_ON;
        if (!applies)
            continue;
        kg_rule rule = *given;
        if (binding->ignored)
            rule.limit = rule.noise = NAN;
        else if ((isnan(binding->rule.limit) && !isnan(rule.limit)) ||
                 (isnan(binding->rule.noise) && !isnan(rule.noise)))
            confine(with, pair, &rule);
        if (binding->rule.required == KG_UNSET && rule.required == KG_ON)
            binding->missing = !use->in_candidate ||
                               (!pair->members[KG_CANDIDATE].count && !(binding->ignored && use->on_judged));
        uint32_t had = kg_rule_keys(&binding->rule);
        kg_rule_inherit(&binding->rule, &rule);
        use->keys_won |= kg_rule_keys(&binding->rule) & ~had;
    }
    KG_FREE(rules);
}

static bool is_forbidden_pair(const matcher *with, const kg_pair *gone, const kg_pair *added) {
    return forbidden((void *)with, gone->members[KG_BASELINE].items, added->members[KG_CANDIDATE].items);
}

/* An ignored kernel pairs with no other, so one that was renamed into an ignored name would look like a
 * saving. */
static void find_ignored_heirs(const matcher *with, kg_bindings *bindings) {
    const kg_matrix *matrix = with->matrix;
    const kg_pair *heir = NULL;
    double inherited = 0, most = 0;
    for (size_t i = 0; i < matrix->pairs.count; i++) {
        const kg_matrix_row *row = &matrix->rows.items[i];
        if (!bindings->rows.items[i].ignored || row->pair->match != KG_MATCH_ADDED || !is_ordinary(row))
            continue;
        double time = kg_mean(kg_values_on(matrix, row->values, KG_CANDIDATE), matrix->columns.candidate);
        inherited += time;
        heir = time > most ? row->pair : heir;
        most = fmax(most, time);
    }
    for (size_t i = 0; heir && i < matrix->pairs.count; i++) {
        const kg_matrix_row *row = &matrix->rows.items[i];
        double time = kg_mean(kg_values_on(matrix, row->values, KG_BASELINE), matrix->columns.baseline);
        if (row->pair->match == KG_MATCH_REMOVED && is_ordinary(row) &&
            kg_is_gated(&bindings->rows.items[i]) && inherited >= KG_MOST_OF_A_ROW * time &&
            !is_forbidden_pair(with, row->pair, heir))
            bindings->rows.items[i].ignored_heir = heir;
    }
}

static void warn_unmatched(const matcher *with, const char *what, const kg_pattern *pattern) {
    kg_warn_of_unmatched(with->matrix, with->by->workload, what, pattern, with->by->warnings);
}

/* The rule that takes these keys from the one at `index`, on the first row that it matches. */
static const kg_rule *overruler(const matcher *with, size_t index, uint32_t keys) {
    const kg_pair *pair = with->rules[index].first->pair;
    const kg_rule *rules = with->settings->rules.items;
    for (size_t i = 0; i < with->settings->rules.count; i++) {
        bool wins = (i < index && (kg_rule_keys(&rules[i]) & keys)) ||
                    (rules[i].ignore == KG_ON && !with->rules[index].on_judged);
        if (wins && kg_matches_pair(&rules[i].pattern, pair))
            return &rules[i];
    }
    return NULL;
}

/* A workload may overrule the policy, and a last "*" may find nothing left. */
static void warn_of_lost_keys(const matcher *with, size_t index) {
    const kg_rule *rule = &with->settings->rules.items[index];
    uint32_t lost = kg_rule_keys(rule) & ~with->rules[index].keys_won;
    const kg_rule *winner = lost ? overruler(with, index, lost) : NULL;
    kg_arena arena = {0};
    const char *subject = kg_arena_printf(&arena, "the rule for '%.*s' (line %llu)",
                                          KG_FMT(rule->pattern.text), (unsigned long long)rule->pattern.line);
    if (winner && winner->inherited >= rule->inherited &&
        (!kg_matches_anything(&rule->pattern) || kg_matches_anything(&winner->pattern)))
        kg_notes_add(with->by->warnings, "overruled-rule",
                     "%s never gets to set %s%s: the one for '%.*s' (line %llu) %s", subject,
                     kg_name_rule_keys(&arena, lost), kg_in_workload(&arena, with->by->workload),
                     KG_FMT(winner->pattern.text), (unsigned long long)winner->pattern.line,
                     winner < rule && (kg_rule_keys(winner) & lost)
                         ? "comes first; put the narrower rule before it"
                         : "ignores all that it matches");
    if (with->rules[index].skips_api && (isfinite(rule->limit) || kg_rule_has_bounds(rule)))
        kg_notes_add(
            with->by->warnings, "rule-skips-api",
            "%s governs kernels, and not the API calls that it also matches, since limits.api is off",
            subject);
    kg_arena_free(&arena);
}

static void report_unused(const matcher *with, kg_bindings *bindings) {
    const kg_settings *settings = with->settings;
    for (size_t i = 0; i < settings->rules.count; i++) {
        const kg_rule *rule = &settings->rules.items[i];
        if (with->rules[i].first)
            warn_of_lost_keys(with, i);
        else
            warn_unmatched(with, "rule", &rule->pattern);
        if (!with->rules[i].first && rule->required == KG_ON)
            KG_PUSH(bindings->absent, rule);
    }
    for (size_t i = 0; i < 2 * settings->pairs.count; i++)
        if (!with->pairs_used[i])
            warn_unmatched(with, "pair",
                           i % 2 ? &settings->pairs.items[i / 2].candidate
                                 : &settings->pairs.items[i / 2].baseline);
}

/* A figure of the whole run depends on the profiler's options, so its absence is no change. */
static bool is_in_every_run(const matcher *with, const kg_matrix_row *row) {
    const kg_matrix *matrix = with->matrix;
    KG_EACH_COMPARED (at, matrix)
        if (matrix->columns.baseline && row->values[at] <= 0) {
            kg_notes_add(with->by->warnings, "missing-figure",
                         "%.*s is not judged, since %s does not record it", KG_FMT(row->metric->name),
                         matrix->runs.items[at].profile->origin.path.data);
            return false;
        }
    return true;
}

static kg_binding bind_row(matcher *with, const kg_matrix_row *row) {
    kg_binding binding = class_binding(&with->settings->limits, with->matrix, row);
    kg_metric_rule asked = kg_metric_rule_for(with->settings, row->metric);
    if (row->pair)
        apply_rules(with, row, &binding);
    double limit = !isnan(binding.rule.limit) ? binding.rule.limit
                   : !isnan(asked.limit)      ? asked.limit
                                              : binding.limit;
    bool further = row->metric != with->matrix->metric;
    bool judged = asked.judge == KG_ON && (row->pair || is_in_every_run(with, row));
    binding.unasked = further && !judged;
    binding.limit = judged && !binding.ignored && isfinite(limit) && !row->metric->relative ? limit : NAN;
    binding.better = asked.better;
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
    KG_TRY(kg_bind_benchmarks(matrix, bindings, err));
    find_ignored_heirs(with, bindings);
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
                    KG_ARENA_NEW(&scratch, bool, 2 * settings->pairs.count),
                    KG_ARENA_NEW(&scratch, kg_str, settings->pairs.count),
                    kg_index_rules(settings)};
    for (size_t i = 0; i < settings->pairs.count; i++)
        with.forced_names[i] = kg_str_of(kg_arena_printf(by->names, "%.*s -> %.*s",
                                                         KG_FMT(settings->pairs.items[i].baseline.text),
                                                         KG_FMT(settings->pairs.items[i].candidate.text)));
    kg_pairing_rules wishes = {hint, settings->pairs.count ? forbidden : NULL, &with};
    runs.rules = &wishes;
    *bindings = (kg_bindings){.waivers = {settings, matrix, by->workload, by->today}};
    kg_lead_with_one_metric(&runs, settings, &bindings->led);
    kg_matrix_align(matrix, &runs, by->names);
    kg_status status = bind_and_reduce(&with, bindings, err);
    kg_rule_index_free(&with.index);
    kg_arena_free(&scratch);
    return status;
}

void kg_bindings_free(kg_bindings *bindings) {
    KG_FREE(bindings->rows);
    KG_FREE(bindings->absent);
    kg_led_runs_free(&bindings->led);
}
