#include "policy/keys.h"

#include <math.h>

#define ANY_PERCENT 1e6
#define ANY_NUMBER 1e15

#define LIMIT(name, field, preset, help) \
    { name, KG_KEY_PERCENT, offsetof(kg_limits, field), help, KG_KEY_MAY_BE_OFF, preset, ANY_PERCENT }
#define PATTERN_KEYS(glob, regex, offset, subject)                                               \
    {glob, KG_KEY_GLOB, offset, "A glob for the whole name of " subject ".", KG_KEY_REQUIRED}, { \
        regex, KG_KEY_REGEX, offset, "A PCRE2 pattern to search for, in place of `" glob "`.",   \
            KG_KEY_OR_INSTEAD                                                                    \
    }

static const kg_policy_key limit_keys[] = {
    LIMIT("kernel", kernel, "5%", "A kernel fails when it is slower by more than this."),
    {"floor", KG_KEY_FLOOR, 0, "It must also add more than this share of the baseline total, or this time.",
     KG_KEY_MAY_BE_OFF, "0.1%", 100},
    LIMIT("total", total, "3%", "The limit for the sum of the gated kernels."),
    LIMIT("new", added, "2%", "A kernel that replaces nothing fails above this share of the total."),
    LIMIT("drift", drift, "30%", "The most that a shift of all kernels together is put down to the machine."),
    LIMIT("api", api, "off", "The limit for time in CUDA, HIP, HSA or Level Zero calls."),
    {"step", KG_KEY_PERCENT, offsetof(kg_limits, step),
     "The limit for the wall time of a step. Once it is set, a run without steps is one step.",
     KG_KEY_MAY_BE_OFF | KG_KEY_NOTES_USE, "5%", ANY_PERCENT},
    LIMIT("copies", copies, "5%", "The limit for memory copies and fills."),
    {"communication", KG_KEY_PERCENT, offsetof(kg_limits, communication),
     "The limit for collectives. Unless it is set, they fail only when all ranks were read.",
     KG_KEY_MAY_BE_OFF | KG_KEY_NOTES_USE, "5%", ANY_PERCENT},
    LIMIT("memory", memory, "5%", "The limit for peak memory, where the trace has it."),
    LIMIT("improvement", improvement, "50%",
          "A total that falls by more, with work missing, is inconclusive."),
    LIMIT("creep", creep, "10%", "The limit for a slow rise over many runs, in `trend --check`."),
    {0},
};
static const kg_section limit_section = {"'limits'", limit_keys};

static const kg_policy_key hotspot_keys[] = {
    {"top", KG_KEY_ROWS, 0, "The number of hotspots that reports show.", 0, "10", 1e6},
    {0},
};
static const kg_section hotspot_section = {"'hotspots'", hotspot_keys};

static const kg_policy_key scope_keys[] = {
    {"steps", KG_KEY_TEXT, offsetof(kg_scope, step_range), "A glob: ranges with such a name are the steps."},
    {"range", KG_KEY_TEXT, offsetof(kg_scope, range),
     "A glob: only work issued inside such a range is gated."},
    {"device", KG_KEY_TEXT, offsetof(kg_scope, device), "Only the device with this id is gated."},
    {"rank", KG_KEY_RANK, 0, "Only this rank of a job is gated.", .most = 1e9},
    {0},
};
static const kg_section scope_section = {"'scope'", scope_keys};

static void *add_counter(void *owner) {
    kg_rule *rule = owner;
    KG_PUSH(rule->counters, (kg_counter_bound){.max_rise_percent = NAN, .max_fall_percent = NAN});
    return &KG_LAST(rule->counters);
}

static const kg_policy_key counter_keys[] = {
    {"name", KG_KEY_TEXT, offsetof(kg_counter_bound, name), "A glob over raw and derived counters.",
     KG_KEY_REQUIRED},
    {"max_rise", KG_KEY_PERCENT, offsetof(kg_counter_bound, max_rise_percent),
     "The kernel fails when the counter rises by more than this.", KG_KEY_IS_EFFECT, .most = ANY_PERCENT},
    {"max_fall", KG_KEY_PERCENT, offsetof(kg_counter_bound, max_fall_percent),
     "The kernel fails when the counter falls by more than this.", KG_KEY_IS_EFFECT, .most = 100},
    {0},
};
static const kg_section counter_section = {"a counter bound", counter_keys, .add_entry = add_counter};

static void *add_rule(void *owner) {
    kg_settings *settings = owner;
    KG_PUSH(settings->rules, kg_rule_unset());
    return &KG_LAST(settings->rules);
}

#define EFFECT(field, type, largest, help) \
    { #field, type, offsetof(kg_rule, field), help, KG_KEY_IS_EFFECT, .most = (largest) }

static const kg_policy_key rule_keys[] = {
    PATTERN_KEYS("match", "regex", offsetof(kg_rule, pattern), "the kernels that it governs"),
    {"phase", KG_KEY_TEXT, offsetof(kg_rule, phase),
     "A glob: only in such a phase, as `decode` or `backward`."},
    {"module", KG_KEY_TEXT, offsetof(kg_rule, module), "A glob: only under such a module path."},
    {"limit", KG_KEY_RULE_LIMIT, offsetof(kg_rule, limit), "Their limit, in place of `limits.kernel`.",
     KG_KEY_IS_EFFECT | KG_KEY_MAY_BE_OFF, .most = ANY_PERCENT},
    EFFECT(noise, KG_KEY_PERCENT, 1000, "One standard deviation between runs, as `calibrate` measures it."),
    EFFECT(budget, KG_KEY_TIME, 0, "The most time in a step, or in a run that has no steps."),
    EFFECT(call_budget, KG_KEY_TIME, 0, "The most time for a launch."),
    EFFECT(max_share, KG_KEY_PERCENT, 100, "The largest share of the candidate's total."),
    EFFECT(max_registers, KG_KEY_NUMBER, 1e6, "The most registers for a thread."),
    EFFECT(min_occupancy, KG_KEY_PERCENT, 100, "The least theoretical occupancy."),
    EFFECT(max_scratch, KG_KEY_BYTES, 0, "The most scratch memory; 0 forbids spills."),
    EFFECT(max_calls, KG_KEY_NUMBER, ANY_NUMBER,
           "The most launches in a step, or in a run that has no steps."),
    EFFECT(required, KG_KEY_SWITCH, 0, "The gate fails when the candidate has no such kernel."),
    EFFECT(ignore, KG_KEY_SWITCH, 0, "They are listed, but neither judged nor counted in the total."),
    EFFECT(vectorised, KG_KEY_SWITCH, 0, "A sampled function must have vector instructions."),
    EFFECT(group, KG_KEY_TEXT, 0, "Kernels of one group are judged as one row, under this name."),
    {"counters", KG_KEY_LIST, 0, "Bounds on the change of hardware counters.", KG_KEY_IS_EFFECT,
     .section = &counter_section},
    {0},
};
const kg_section kg_rule_section = {"a rule", rule_keys, .add_entry = add_rule};

static void *add_metric(void *owner) {
    kg_settings *settings = owner;
    KG_PUSH(settings->metrics, (kg_metric_rule){.better = KG_BETTER_UNKNOWN, .limit = NAN});
    return &KG_LAST(settings->metrics);
}

static const kg_policy_key metric_keys[] = {
    PATTERN_KEYS("match", "regex", offsetof(kg_metric_rule, pattern), "the metrics that it governs"),
    {"judge", KG_KEY_SWITCH, offsetof(kg_metric_rule, judge), "Whether they are gated, or only reported.",
     KG_KEY_IS_EFFECT},
    {"better", KG_KEY_BETTER, offsetof(kg_metric_rule, better),
     "Which way is better, where the unit does not say.", KG_KEY_IS_EFFECT},
    {"limit", KG_KEY_RULE_LIMIT, offsetof(kg_metric_rule, limit), "Their limit, in place of `limits.kernel`.",
     KG_KEY_IS_EFFECT | KG_KEY_MAY_BE_OFF, .most = ANY_PERCENT},
    {0},
};
static const kg_section metric_section = {"a metric", metric_keys, .add_entry = add_metric};

static void *add_waiver(void *owner) {
    kg_settings *settings = owner;
    KG_PUSH(settings->waivers, (kg_waiver){.from = NAN, .to = NAN});
    return &KG_LAST(settings->waivers);
}

static const kg_policy_key waiver_keys[] = {
    PATTERN_KEYS("match", "regex", offsetof(kg_waiver, pattern), "the kernels that it excuses"),
    {"of", KG_KEY_SUM, offsetof(kg_waiver, of), "Excuses this figure, in place of `match`.",
     KG_KEY_OR_INSTEAD},
    {"workload", KG_KEY_TEXT, offsetof(kg_waiver, workload), "Only in the workload of this name."},
    {"metric", KG_KEY_TEXT, offsetof(kg_waiver, metric), "Only for the metric of this name."},
    {"phase", KG_KEY_TEXT, offsetof(kg_waiver, phase), "Only in the phase of this name."},
    {"up_to", KG_KEY_PERCENT, offsetof(kg_waiver, up_to), "The largest slowdown that it accepts.",
     KG_KEY_REQUIRED, .most = 1e12},
    {"from", KG_KEY_FIGURE, offsetof(kg_waiver, from), "The baseline's figure when it was accepted.",
     KG_KEY_WITH_NEXT},
    {"to", KG_KEY_FIGURE, offsetof(kg_waiver, to), "The candidate's figure then."},
    {"reason", KG_KEY_TEXT, offsetof(kg_waiver, reason), "Why it is accepted; reports repeat this.",
     KG_KEY_REQUIRED},
    {"until", KG_KEY_DATE, offsetof(kg_waiver, until), "The last day on which it applies."},
    {0},
};
static const kg_section waiver_section = {"a waiver", waiver_keys, .add_entry = add_waiver,
                                          .line_offset = offsetof(kg_waiver, line)};

static void *add_pair(void *owner) {
    kg_settings *settings = owner;
    KG_PUSH(settings->pairs, (kg_pair_rule){0});
    return &KG_LAST(settings->pairs);
}

static const kg_policy_key pair_keys[] = {
    PATTERN_KEYS("baseline", "baseline_regex", offsetof(kg_pair_rule, baseline), "the baseline's kernels"),
    PATTERN_KEYS("candidate", "candidate_regex", offsetof(kg_pair_rule, candidate),
                 "the candidate's kernels"),
    {"forbid", KG_KEY_FLAG, offsetof(kg_pair_rule, forbid), "Keeps them apart, instead of pairing them."},
    {0},
};
static const kg_section pair_section = {"a pair", pair_keys, .add_entry = add_pair};

static const kg_policy_key settings_keys[] = {
    {"limits", KG_KEY_MAP, offsetof(kg_settings, limits), "How much slower is too slow.",
     .section = &limit_section},
    {"noise", KG_KEY_NOISE, offsetof(kg_settings, noise),
     "`auto`: a change must also stand clear of the noise. `off`: the limits apply to the plain totals.",
     .preset = "auto"},
    {"inconclusive", KG_KEY_INCONCLUSIVE, offsetof(kg_settings, inconclusive_fails),
     "A change over its limit but inside the noise exits with 0 under `warn`, and with 3 under `fail`.",
     .preset = "warn"},
    {"warmup", KG_KEY_WARMUP, offsetof(kg_settings, warmup), "The first steps, which are left out.",
     KG_KEY_MAY_BE_OFF, "auto", 1e6},
    {"allow", KG_KEY_ALLOW, 0,
     "Input that is otherwise refused: another GPU model, or a trace that lost work."},
    {"hotspots", KG_KEY_MAP, offsetof(kg_settings, top), "The list of the hottest kernels.",
     .section = &hotspot_section},
    {"scope", KG_KEY_MAP, offsetof(kg_settings, scope), "The part of a recording that is gated.",
     .section = &scope_section},
    {"category", KG_KEY_TEXT, offsetof(kg_settings, category),
     "In a Chrome trace, the events of this category are the kernels."},
    {"rules", KG_KEY_LIST, 0, "Limits and budgets for some kernels.", .section = &kg_rule_section},
    {"metrics", KG_KEY_LIST, 0, "Which of a benchmark's metrics are gated, and how.",
     .section = &metric_section},
    {"waivers", KG_KEY_LIST, 0, "Slowdowns that were accepted.", .section = &waiver_section},
    {"pairs", KG_KEY_LIST, 0, "Kernels that are, or are not, the same work.", .section = &pair_section},
    {0},
};
const kg_section kg_settings_section = {"the policy", settings_keys};

/* Its lists start empty; the policy's entries are put behind its own afterwards. */
static void *add_workload(void *owner) {
    kg_policy *policy = owner;
    kg_settings own = policy->settings;
    memset(&own.rules, 0, sizeof own.rules);
    memset(&own.metrics, 0, sizeof own.metrics);
    memset(&own.waivers, 0, sizeof own.waivers);
    memset(&own.pairs, 0, sizeof own.pairs);
    KG_PUSH(policy->workloads, (kg_workload_policy){.settings = own});
    return &KG_LAST(policy->workloads);
}

static const kg_policy_key workload_keys[] = {
    {"name", KG_KEY_TEXT, offsetof(kg_workload_policy, name), "Its name in reports.", KG_KEY_REQUIRED},
    {"baseline", KG_KEY_PATHS, offsetof(kg_workload_policy, baseline),
     "Its baseline runs. `gate` takes stored ones in their place."},
    {"candidate", KG_KEY_PATHS, offsetof(kg_workload_policy, candidate), "Its candidate runs.",
     KG_KEY_REQUIRED},
    {"history", KG_KEY_PATHS, offsetof(kg_workload_policy, history), "Older runs, which teach the noise."},
    {0},
};
static const kg_section workload_section = {"a workload", workload_keys, true,
                                            offsetof(kg_workload_policy, settings), add_workload};

static const kg_policy_key policy_keys[] = {
    {"version", KG_KEY_VERSION, 0, "The version of this format.", .preset = "1"},
    {"workloads", KG_KEY_LIST, 0, "Several benchmarks in one gate.", .section = &workload_section},
    {0},
};
const kg_section kg_policy_section = {"the policy", policy_keys, true, offsetof(kg_policy, settings)};
