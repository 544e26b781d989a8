#include <math.h>

#include "base/buffer.h"
#include "policy/policy.h"
#include "policy/yaml_tree.h"
#include "support/unit.h"

#define CONFIG KG_SAMPLES "/../../config/"

static kg_policy *parse(const char *yaml) {
    kg_policy *policy;
    kg_error err;
    if (kg_policy_parse("p.yml", kg_str_of(yaml), &policy, &err))
        fail_msg("%s", err.cause);
    return policy;
}

static kg_policy *load(const char *path) {
    kg_policy *policy;
    kg_error err;
    if (kg_policy_load(path, &policy, &err))
        fail_msg("%s", err.cause);
    return policy;
}

static kg_error refusal(kg_str yaml) {
    kg_policy *policy;
    kg_error err;
    if (kg_policy_parse("p.yml", yaml, &policy, &err) != KG_ERR_POLICY)
        fail_msg("accepted: %.200s", yaml.data);
    assert_null(policy);
    assert_string_equal(err.file, "p.yml");
    return err;
}

static void built_in_policy_has_the_documented_defaults(void **state) {
    (void)state;
    kg_policy *policy = load(NULL), *starter = load(CONFIG "default.yml");
    const kg_settings *s = &policy->settings;
    const kg_limits *l = &s->limits;
    assert_true(l->kernel == 5 && l->floor_percent == 0.1 && l->total == 3 && l->added == 2 &&
                l->drift == 30);
    assert_true(isnan(l->floor_ns) && isnan(l->api) && l->step == 5 && !l->step_is_set && l->copies == 5 &&
                l->communication == 5 && !l->communication_is_set);
    assert_true(l->memory == 5 && l->improvement == 50 && l->creep == 10);
    assert_true(s->noise && !s->inconclusive_fails && !s->allow_different_device && !s->allow_truncated);
    assert_true(s->warmup == KG_WARMUP_AUTO && s->top == 10 && policy->path.len == 0);
    starter->settings.file = NULL;
    assert_memory_equal(s, &starter->settings, sizeof *s);
    kg_policy_free(policy);
    kg_policy_free(starter);
}

static void starters_lie_on_either_side_of_the_default(void **state) {
    (void)state;
    kg_policy *strict = load(CONFIG "strict.yml"), *noisy = load(CONFIG "noisy-runner.yml");
    assert_true(strict->settings.limits.kernel < 5 && strict->settings.inconclusive_fails);
    assert_true(noisy->settings.limits.kernel > 5);
    kg_policy_free(strict);
    kg_policy_free(noisy);
}

static void reads_settings(void **state) {
    (void)state;
    kg_policy *policy =
        parse("Limits:\r\n  kernel: 2.5 %\r\n  floor: 20us\r\n  total: false\r\n  new: 0\r\n  api: '7%'\r\n"
              "noise: OFF\ninconclusive: fail\nwarmup: 2\nallow: truncated\nhotspots: {top: 3}\n"
              "scope: {steps: 'it*', range: r, device: 1, rank: 0}\ncategory: gpu_op\n");
    const kg_settings *s = &policy->settings;
    assert_true(s->limits.kernel == 2.5 && s->limits.floor_ns == 20000 && isnan(s->limits.floor_percent));
    assert_true(isnan(s->limits.total) && s->limits.added == 0 && s->limits.api == 7 &&
                s->limits.drift == 30);
    assert_true(!s->noise && s->inconclusive_fails && s->warmup == 2 && s->top == 3);
    assert_true(s->allow_truncated && !s->allow_different_device && s->scope.has_rank && s->scope.rank == 0);
    assert_str_is(s->scope.step_range, "it*");
    assert_str_is(s->scope.range, "r");
    assert_str_is(s->scope.device, "1");
    assert_str_is(s->category, "gpu_op");
    kg_policy_free(policy);
}

static void reads_rules_waivers_and_pairs(void **state) {
    (void)state;
    kg_policy *policy =
        parse("rules:\n- {match: '*a*', limit: off, required: no}\n"
              "- {regex: b, limit: 2%, noise: 1%, budget: 1.5ms, call_budget: 3us, max_share: 30%,\n"
              "   max_registers: 64, max_scratch: 2KiB, max_calls: 9, required: true, ignore: true,\n"
              "   vectorised: yes, group: g, counters: [{name: 'TCC*', max_rise: 10%}]}\n"
              "waivers: [{match: w, up_to: 20%, reason: why, until: 2028-02-29}]\n"
              "pairs: [{baseline: a, candidate_regex: b, forbid: true}]\n");
    const kg_settings *s = &policy->settings;
    kg_rule r = kg_rule_unset();
    KG_EACH (rule, s->rules)
        kg_rule_inherit(&r, rule);
    assert_true(isinf(r.limit) && r.required == KG_OFF && r.ignore == KG_ON && r.vectorised == KG_ON);
    assert_true(r.noise == 1 && r.budget == 1.5e6 && r.call_budget == 3000 && r.max_share == 30);
    assert_true(r.max_registers == 64 && r.max_scratch == 2048 && r.max_calls == 9);
    assert_str_is(r.group, "g");
    assert_true(r.counters.count == 1 && r.counters.items[0].max_rise_percent == 10 &&
                isnan(r.counters.items[0].max_fall_percent));
    assert_int_equal(s->rules.items[1].pattern.line, 3);
    assert_true(s->waivers.items[0].up_to == 20 && s->waivers.items[0].until == 20280229);
    assert_true(s->pairs.items[0].forbid && !s->pairs.items[0].baseline.regex &&
                s->pairs.items[0].candidate.regex);
    kg_policy_free(policy);
}

static void rules_narrow_by_phase_and_module(void **state) {
    (void)state;
    kg_policy *policy =
        parse("rules: [{match: '*', phase: decode, module: '*Attention*', min_occupancy: 50%}]");
    const kg_rule *rule = policy->settings.rules.items;
    assert_true(rule->min_occupancy == 50);
    assert_true(kg_rule_covers(rule, KG_STR("decode"), KG_STR("Layer_1.Attention_0")));
    assert_false(kg_rule_covers(rule, KG_STR("prefill"), KG_STR("Layer_1.Attention_0")));
    assert_false(kg_rule_covers(rule, KG_STR("decode"), KG_STR("")));
    kg_policy_free(policy);
}

static void first_metric_entry_wins_each_key(void **state) {
    (void)state;
    kg_policy *policy =
        parse("metrics: [{match: 'sc*', better: Higher, limit: 2%}, {match: '*', judge: no}]\n"
              "workloads: [{name: a, baseline: b, candidate: c, metrics: [{match: score, limit: 9%}]}]");
    const kg_settings *own = &policy->workloads.items[0].settings;
    kg_metric_rule score = kg_metric_rule_for(own, &(kg_metric){KG_STR("score")}),
                   other = kg_metric_rule_for(own, &(kg_metric){KG_STR("x"), .better = KG_BETTER_UNKNOWN});
    assert_true(score.limit == 9 && score.better == KG_HIGHER_IS_BETTER && score.judge == KG_OFF);
    assert_true(isnan(other.limit) && other.better == KG_BETTER_UNKNOWN);
    kg_policy_free(policy);
}

static void workloads_override_what_comes_before_or_after(void **state) {
    (void)state;
    kg_policy *policy =
        parse("workloads:\n"
              "- &a {name: a, baseline: b*, candidate: [c, d], limits: {kernel: 9%}, allow: [],\n"
              "      rules: [{match: own, limit: 1%}]}\n"
              "- {<<: *a, name: b, limits: {new: 1%}}\n"
              "limits: {kernel: 4%, total: 1%}\nallow: [truncated]\n"
              "rules: [{match: shared, counters: [{name: x, max_fall: 1%}]}]\n");
    const kg_workload_policy *a = &policy->workloads.items[0], *b = a + 1;
    assert_true(a->settings.limits.kernel == 9 && a->settings.limits.total == 1 &&
                !a->settings.allow_truncated);
    assert_true(b->settings.limits.kernel == 4 && b->settings.limits.added == 1 && b->candidate.count == 2);
    assert_str_is(b->name, "b");
    assert_int_equal(a->settings.rules.count, 2);
    assert_str_is(a->settings.rules.items[0].pattern.text, "own");
    assert_str_is(a->settings.rules.items[1].counters.items[0].name, "x");
    assert_int_equal(policy->settings.rules.count, 1);
    kg_policy_free(policy);
}

static void mistakes_name_their_line_cause_and_fix(void **state) {
    (void)state;
    static const struct {
        const char *yaml;
        uint64_t line;
        const char *cause, *fix;
    } cases[] = {
        {"# nothing\n", 0, "empty", "version: 1"},
        {"version: 2", 1, "version", "newer"},
        {"- a", 1, "keys and values", "key: value"},
        {"limits:\n  kernal: 5%", 2, "unknown key 'kernal'", "'kernel'"},
        {"limits:\nkernel: 1%", 2, "unknown key", "key of 'limits'"},
        {"limits: {zzz: 1%}", 1, "unknown key", "kernel, floor"},
        {"limits:\n  kernel: 1%\n  KERNEL: 9%", 3, "line 2", "keep one"},
        {"limits:\n  kernel: 0.05", 2, "ambiguous", "5% or 0.05%"},
        {"limits: {kernel: 5}", 1, "ambiguous", "5%"},
        {"limits: {kernel: -5%}", 1, "negative", "percentage"},
        {"limits: {kernel: nan%}", 1, "not valid", "percentage"},
        {"limits: {kernel: true}", 1, "not valid", "percentage"},
        {"limits:\n  kernel: 2,5%", 2, "comma", "point"},
        {"limits:\n  kernel:\n", 2, "no value", "percentage"},
        {"limits: {floor: 101%}", 1, "too large", "100%"},
        {"limits:\n\tkernel: 1%", 2, "YAML", "spaces"},
        {"version:\u00a01\nnoise: off", 2, "YAML", "no-break"},
        {"```yaml\nversion: 1\n```", 1, "YAML", "remove the lines"},
        {"noise: of", 1, "not valid", "auto or off"},
        {"allow: [truncate]", 1, "truncate", "truncated"},
        {"rules:\n- match: *gemm*\n  limit: 1%", 2, "alias", "quotes"},
        {"rules:\n- match: *gemm\n  limit: 1%", 2, "alias", "quotes"},
        {"rules:\n- match: \u201c*a*\u201d\n  limit: 1%", 2, "curly", "straight"},
        {"rules:\n- match: ! a\n  ignore: true", 2, "tag", "quotes"},
        {"rules:\n  match: a\n  limit: 1%", 2, "must be a list", "'- '"},
        {"rules:\n- {match: a}", 2, "sets nothing", "limit, noise"},
        {"rules:\n- {limit: 1%}", 2, "no 'match'", "glob"},
        {"rules:\n- {match: '', ignore: true}", 2, "no value", "glob"},
        {"rules:\n- {match: a, regex: a, limit: 1%}", 2, "both", "keep one"},
        {"rules:\n- {match: a, budget: 5}", 2, "ambiguous", "5ms"},
        {"rules:\n- {regex: '(', limit: 1%}", 2, "not valid at character 2", "glob"},
        {"rules:\n- {regex: '(a)\\1', limit: 1%}", 2, "back reference", "without"},
        {"rules:\n- {regex: \"a\\d\", limit: 1%}", 2, "escape", "single quotes"},
        {"waivers: [{match: a, reason: b}]", 1, "no 'up_to'", "percentage"},
        {"waivers: [{match: a, up_to: off, reason: b}]", 1, "not valid", "percentage"},
        {"waivers: [{match: a, up_to: 1%, reason: b, until: 03/01/2027}]", 1, "ambiguous",
         "2027-01-03 or 2027-03-01"},
        {"waivers: [{match: a, up_to: 1%, reason: b, from: 1ms}]", 1, "no 'to'", "a time"},
        {"waivers: [{match: a, up_to: 1%, reason: b, to: 1ms}]", 1, "no 'from'", "a time"},
        {"waivers: [{match: a, of: total, up_to: 1%, reason: b}]", 1, "both 'match' and 'of'", "keep one"},
        {"waivers: [{of: all, up_to: 1%, reason: b}]", 1, "not valid", "total, step"},
        {"waivers: [{match: a, up_to: 1%, reason: b, until: 2027-02-29}]", 1, "until", "2027-03-01"},
        {"workloads: [{name: a, baseline: b, candidate: []}]", 1, "no value", "path"},
        {"workloads:\n- &a {name: a, baseline: b, candidate: c}\n- {<<: *a}", 3, "two workloads", "own name"},
        {"noise: auto\n---\nnoise: off", 3, "second", "---"},
        {"noise: auto\n# \xff", 2, "not YAML", "UTF-8"},
        {"a: &a [*a]", 1, "alias", "quotes"},
        {"[[[[[[[[[[[[[[[[[[[[", 1, "nested", "brackets"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_error err = refusal(kg_str_of(cases[i].yaml));
        assert_contains(err.cause, cases[i].cause);
        assert_contains(err.fix, cases[i].fix);
        assert_int_equal(err.at.line, cases[i].line);
    }
}

static void refuses_alias_bombs_and_huge_files(void **state) {
    (void)state;
    kg_buf yaml = {0};
    kg_buf_lit(&yaml, "a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++)
        kg_buf_printf(&yaml, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    kg_error err = refusal(kg_buf_str(&yaml));
    assert_contains(err.cause, "aliases");
    kg_buf_repeat(&yaml, '#', KG_MAX_POLICY_BYTES);
    err = refusal(kg_buf_str(&yaml));
    assert_contains(err.cause, "at most 1 MiB");
    kg_buf_free(&yaml);
}

static void patterns_match_either_name(void **state) {
    (void)state;
    kg_policy *policy = parse("rules: [{match: 'gemm<*>', limit: 1%}, {regex: '(?i)^_z\\d+', limit: 1%},\n"
                              "        {regex: '^(?:(a+)+b|a+c)', limit: 1%}]");
    const kg_rule *rules = policy->settings.rules.items;
    assert_true(kg_pattern_matches(&rules[0].pattern, KG_STR("_Z4gemm"), KG_STR("gemm<4>")));
    assert_false(kg_pattern_matches(&rules[0].pattern, KG_STR("x"), KG_STR("sgemm<4>")));
    assert_true(kg_pattern_matches(&rules[1].pattern, KG_STR("_Z4gemm\xff"), KG_STR("gemm<4>")));
    assert_false(kg_pattern_matches(&rules[1].pattern, KG_STR("x_Z4"), (kg_str){0}));
    kg_str defeats_backtracking = KG_STR("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaac");
    assert_true(kg_pattern_matches(&rules[2].pattern, defeats_backtracking, defeats_backtracking));
    kg_policy_free(policy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_policy_has_the_documented_defaults),
        cmocka_unit_test(starters_lie_on_either_side_of_the_default),
        cmocka_unit_test(reads_settings),
        cmocka_unit_test(reads_rules_waivers_and_pairs),
        cmocka_unit_test(rules_narrow_by_phase_and_module),
        cmocka_unit_test(first_metric_entry_wins_each_key),
        cmocka_unit_test(workloads_override_what_comes_before_or_after),
        cmocka_unit_test(mistakes_name_their_line_cause_and_fix),
        cmocka_unit_test(refuses_alias_bombs_and_huge_files),
        cmocka_unit_test(patterns_match_either_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
