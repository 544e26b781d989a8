#include "analysis/calibrate.h"

#include <math.h>

#include "analysis/check/weigh.h"
#include "policy/quoting.h"
#include "policy/yaml_tree.h"

#define MOST_FOLDS 20
/* A row is noisy when its limit is within this many deviations of the difference of two runs. */
#define NOISY_DEVIATIONS 2
#define LIMIT_DEVIATIONS 2.5
#define MOST_LIMIT 100000 /* percent */
/* Sub-percent noise is finer than these runs can vouch for on another day. */
#define LEAST_NOISE 0.01
/* The other half is for the policy that it is merged into. */
#define MOST_RULE_BYTES (KG_MAX_POLICY_BYTES / 2)
#define NINE_IN_TEN 1.28 /* deviations */

/* A comparison of borrowed profiles, with all that it needs. */
typedef struct {
    kg_runs sides[KG_SIDES];
    kg_comparison comparison;
    kg_result result;
    kg_check_table table;
    kg_weighing weighing;
} trial;

static void start_trial(trial *one, kg_profile *const *profiles, size_t count, const kg_settings *settings) {
    *one = (trial){.comparison = {.baseline = &one->sides[KG_BASELINE],
                                  .candidate = &one->sides[KG_CANDIDATE],
                                  .settings = settings}};
    for (size_t i = 0; i < count; i++)
        KG_PUSH(one->sides[2 * i >= count].profiles, profiles[i]);
}

static kg_status measure_trial(trial *one, kg_error *err) {
    KG_TRY(kg_open_table(&one->table, &one->comparison, &one->result, err));
    kg_weigh(&one->table, &one->weighing);
    return KG_OK;
}

static void end_trial(trial *one) {
    kg_weighing_free(&one->weighing);
    kg_close_table(&one->table);
    kg_result_clear(&one->result);
    for (int side = 0; side < KG_SIDES; side++)
        KG_FREE(one->sides[side].profiles);
}

/* How a row varied over the runs, as shares of its mean. */
typedef struct {
    double mean, deviation, range;
} variation;

static variation variation_of(const trial *all, const double *values) {
    size_t runs = all->table.matrix.runs.count;
    double mean = kg_mean(values, runs), least = INFINITY, most = 0;
    for (size_t at = 0; at < runs; at++) {
        least = fmin(least, values[at]);
        most = fmax(most, values[at]);
    }
    return mean > 0
               ? (variation){mean, kg_deviation(values, runs) / mean, least > 0 ? most / least - 1 : INFINITY}
               : (variation){0};
}

static bool is_noisy(variation seen, double limit_percent) {
    return 100 * fmax(NOISY_DEVIATIONS * sqrt(2) * seen.deviation, seen.range) > limit_percent;
}

static double fitted_limit(variation seen) {
    return fmin(ceil(100 * fmax(LIMIT_DEVIATIONS * sqrt(2) * seen.deviation, seen.range)), MOST_LIMIT);
}

/* A few runs can agree by luck, so the prior keeps its weight; but it never talks noise down. */
static double fitted_noise(const trial *all, const kg_matrix_row *row, double deviation) {
    double freedom = (double)all->table.matrix.runs.count - 1;
    kg_observed seen = kg_observe_row(&all->table, row, &kg_binding_of(&all->table, row)->rule,
                                      kg_host_load_of(&all->table.matrix));
    kg_noise noise = {kg_own_prior(&seen, &(kg_machine){.scaling = 1, .launch_scaling = 1}),
                      {deviation * deviation * freedom, freedom}};
    return ceil(1000 * fmax(fmax(deviation, LEAST_NOISE), kg_noise_deviation(&noise))) / 10;
}

static void add_rules(const trial *all, const kg_matrix_row *row, variation seen, const kg_strs *names,
                      kg_buf *out) {
    if (isfinite(seen.range))
        kg_buf_printf(out, "  # The slowest run was %.1f%% over the fastest.\n", 100 * seen.range);
    else
        kg_buf_lit(out, "  # Some runs do not have it.\n");
    kg_intern written = {0};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, row->pair->members[side]) {
            size_t known = written.keys.count;
            if (kg_intern_add(&written, member->clean) < known)
                continue;
            kg_buf_lit(out, "  - {match: ");
            kg_add_yaml_glob(out, member->clean, names);
            if (isfinite(seen.range))
                kg_buf_printf(out, ", limit: %.0f%%, noise: %.1f%%}\n", fitted_limit(seen),
                              fitted_noise(all, row, seen.deviation));
            else
                kg_buf_lit(out, ", limit: off}\n");
        }
    kg_intern_free(&written);
}

static void add_limit(kg_buf *out, const char *key, double percent) {
    if (isfinite(percent))
        kg_buf_printf(out, "  %s: %g%%", key, percent);
    else
        kg_buf_printf(out, "  %s: off", key);
}

typedef struct {
    const kg_matrix_row *row;
    variation seen;
    double swing; /* the time that noise could add */
} noisy_row;

typedef KG_VEC(noisy_row) noisy_rows;

static int widest_swing_first(const void *left, const void *right) {
    const noisy_row *a = left, *b = right;
    return a->swing != b->swing ? KG_ORDER(b->swing, a->swing) : KG_ORDER(a->row, b->row);
}

/* Returns the floor that stands in for the rules that do not fit, or 0. */
static double add_noisy_rules(const trial *all, noisy_rows *noisy, kg_buf *out) {
    kg_intern names = {0};
    KG_EACH (pair, all->table.matrix.pairs)
        for (int side = 0; side < KG_SIDES; side++)
            KG_EACH (member, pair->members[side]) {
                kg_intern_add(&names, member->clean);
                kg_intern_add(&names, member->raw);
            }
    KG_SORT(*noisy, widest_swing_first);
    double floor = 0;
    for (size_t i = 0; i < noisy->count && floor == 0; i++) {
        size_t before = out->len;
        add_rules(all, noisy->items[i].row, noisy->items[i].seen, &names.keys, out);
        if (out->len > MOST_RULE_BYTES) {
            kg_buf_set_len(out, before);
            floor = noisy->items[i].swing;
        }
    }
    kg_intern_free(&names);
    return floor;
}

/* Returns as add_noisy_rules does. */
static double write_rules(const trial *all, kg_buf *out) {
    const kg_matrix_row *hottest = NULL;
    double hottest_time = 0, steady_deviation = 0;
    noisy_rows noisy = {0};
    KG_EACH (row, all->table.matrix.rows) {
        variation seen = variation_of(all, row->values);
        if (!row->is_work || seen.mean <= all->weighing.floor)
            continue;
        double swing = seen.mean * fitted_limit(seen) / 100;
        bool is_steady = !is_noisy(seen, all->table.settings->limits.kernel);
        /* A kernel that some runs lack can add no more than itself. */
        if (!is_steady && swing > all->weighing.floor)
            KG_PUSH(
                noisy,
                (noisy_row){row, seen,
                            isfinite(seen.range) ? swing : seen.mean * (double)all->table.matrix.runs.count});
        if (is_steady && swing > all->weighing.floor)
            steady_deviation = fmax(steady_deviation, seen.deviation);
        if (is_steady && seen.mean > hottest_time) {
            hottest = row;
            hottest_time = seen.mean;
        }
    }
    double floor = add_noisy_rules(all, &noisy, out);
    KG_FREE(noisy);
    if (hottest)
        kg_buf_printf(out,
                      "  # All others were steady. Keep this rule last.\n  - {match: \"*\", noise: %.1f%%}\n",
                      fmax(fitted_noise(all, hottest, variation_of(all, hottest->values).deviation),
                           ceil(1000 * steady_deviation) / 10));
    return floor;
}

/* The user's settings with a fit merged into them. It borrows from them, apart from the list of rules. */
typedef struct {
    kg_buf text;
    double drift; /* it is written only when it changes */
    bool raises_floor;
    kg_policy *parsed;
    kg_settings settings;
} fitted_policy;

static void write_fit(const trial *all, fitted_policy *fitted) {
    kg_buf *out = &fitted->text, rules = {0};
    double floor = write_rules(all, &rules);
    const kg_limits *limits = &all->table.settings->limits;
    variation total = variation_of(all, all->weighing.totals);
    kg_buf_lit(out, "version: 1\nlimits:\n");
    add_limit(out, "kernel", limits->kernel);
    kg_buf_char(out, '\n');
    add_limit(out, "total", is_noisy(total, limits->total) ? fitted_limit(total) : limits->total);
    kg_buf_printf(out, "  # the slowest run was %.1f%% over the fastest\n", 100 * total.range);
    bool drifts = 100 * total.range > limits->drift;
    if (drifts)
        kg_buf_printf(out, "  drift: %.0f%%\n", fitted_limit(total));
    if (floor > 0)
        kg_buf_printf(
            out, "  floor: %.0fns  # in place of rules for the smallest noisy kernels, which would not fit\n",
            ceil(floor));
    kg_buf_lit(out, "rules:  # `noise` is one standard deviation between runs\n");
    kg_buf_add(out, rules.len ? kg_buf_str(&rules) : KG_STR("  []\n"));
    kg_buf_free(&rules);
    fitted->drift = drifts ? fitted_limit(total) : limits->drift;
    fitted->raises_floor = floor > 0;
}

static kg_status merge_fit(fitted_policy *fitted, const kg_settings *given, kg_error *err) {
    KG_TRY(kg_policy_parse("the calibrated policy", kg_buf_str(&fitted->text), &fitted->parsed, err));
    const kg_settings *own = &fitted->parsed->settings;
    kg_settings *merged = &fitted->settings;
    *merged = *given;
    merged->limits.total = own->limits.total;
    merged->limits.drift = fitted->drift;
    if (fitted->raises_floor) {
        merged->limits.floor_ns = own->limits.floor_ns;
        merged->limits.floor_percent = NAN;
    }
    merged->rules = (__typeof__(merged->rules)){0};
    KG_EACH (rule, given->rules)
        KG_PUSH(merged->rules, *rule);
    KG_EACH (rule, own->rules)
        KG_PUSH(merged->rules, *rule);
    return KG_OK;
}

static void free_fit(fitted_policy *fitted) {
    KG_FREE(fitted->settings.rules);
    kg_policy_free(fitted->parsed);
    kg_buf_free(&fitted->text);
}

static kg_status fit(kg_profile *const *profiles, size_t count, const kg_settings *given,
                     fitted_policy *fitted, kg_error *err) {
    trial all;
    start_trial(&all, profiles, count, given);
    kg_status status = measure_trial(&all, err);
    if (status == KG_OK) {
        write_fit(&all, fitted);
        status = merge_fit(fitted, given, err);
    }
    end_trial(&all);
    return status;
}

typedef struct {
    unsigned comparisons, failed, inconclusive;
} alarms;

static kg_status count_alarm(kg_profile *baseline, kg_profile *candidate, const kg_settings *settings,
                             alarms *seen, kg_error *err) {
    trial pair;
    start_trial(&pair, (kg_profile *[]){baseline, candidate}, 2, settings);
    kg_status status = kg_compare_workload(&pair.comparison, &pair.result, err);
    seen->comparisons++;
    seen->failed += pair.result.verdict == KG_FAIL;
    seen->inconclusive += pair.result.verdict == KG_INCONCLUSIVE;
    end_trial(&pair);
    return status;
}

/* Fits a policy without two runs, and compares those both ways. Of three runs, only one can be spared. */
static kg_status try_fold(const kg_runs *runs, size_t first, const kg_settings *given, alarms *seen,
                          kg_error *err) {
    size_t count = runs->profiles.count, spared = count > KG_LEAST_CALIBRATION_RUNS ? 2 : 1;
    kg_profile **turned = KG_NEW(kg_profile *, count);
    for (size_t i = 0; i < count; i++)
        turned[i] = runs->profiles.items[(first + i) % count];
    fitted_policy fitted = {0};
    kg_status status = fit(turned + spared, count - spared, given, &fitted, err);
    for (int way = 0; way < 2 && status == KG_OK; way++)
        status = count_alarm(turned[way], turned[1 - way], &fitted.settings, seen, err);
    free_fit(&fitted);
    free(turned);
    return status;
}

/* The slowdown, in percent, that fails in nine comparisons of ten. */
static double detectable(const trial *same, size_t index) {
    const kg_estimate *estimate = &same->weighing.rows[index];
    double least =
        fmax(same->table.bindings.rows.items[index].limit / 100, same->weighing.floor / estimate->before);
    return 100 * expm1(fmax(log1p(least), estimate->margin) + NINE_IN_TEN * sqrt(2) * estimate->noise.prior);
}

static kg_status write_sensitivity(kg_profile *run, const kg_settings *settings, kg_buf *out, kg_error *err) {
    trial same;
    start_trial(&same, (kg_profile *[]){run, run}, 2, settings);
    kg_status status = measure_trial(&same, err);
    if (status == KG_OK) {
        double smallest = INFINITY, hottest = INFINITY, hottest_time = 0;
        for (size_t index = 0; index < same.table.matrix.pairs.count; index++) {
            double time = same.weighing.rows[index].before;
            if (!kg_is_gated(&same.table.bindings.rows.items[index]) || time <= 0)
                continue;
            smallest = fmin(smallest, detectable(&same, index));
            hottest = time > hottest_time ? detectable(&same, index) : hottest;
            hottest_time = fmax(hottest_time, time);
        }
        if (hottest_time > 0)
            kg_buf_printf(
                out,
                "# Smallest slowdown that one run a side detects nine times in ten: %.0f%% for the\n"
                "# steadiest kernel, %.0f%% for the hottest. Repeat runs find smaller ones.\n",
                ceil(smallest), ceil(hottest));
    }
    end_trial(&same);
    return status;
}

static kg_status write_findings(const kg_runs *runs, const kg_settings *given, const kg_settings *fitted,
                                kg_buf *out, kg_error *err) {
    size_t count = runs->profiles.count, folds = KG_MIN(count, MOST_FOLDS);
    alarms seen = {0};
    for (size_t fold = 0; fold < folds; fold++)
        KG_TRY(try_fold(runs, fold * count / folds, given, &seen, err));
    kg_buf_printf(out, "# Fitted by kerngate calibrate to %zu runs of one build.\n", count);
    kg_buf_printf(
        out,
        "# False-alarm rate on runs left out of the fit: %.1f%% (%u of %u comparisons; %u inconclusive).\n",
        100.0 * seen.failed / seen.comparisons, seen.failed, seen.comparisons, seen.inconclusive);
    KG_TRY(write_sensitivity(runs->profiles.items[0], fitted, out, err));
    kg_buf_lit(
        out,
        "# It knows only the noise that these runs saw: take them from separate jobs, as the gate will.\n");
    return KG_OK;
}

/* Keeps what decides which rows there are. An earlier fit, a budget or a waiver would hide or pose as noise.
 * Free its rules. */
static kg_settings without_judgements(const kg_settings *settings) {
    kg_settings kept = *settings;
    kept.noise = true;
    kept.rules = (__typeof__(kept.rules)){0};
    kept.waivers = (__typeof__(kept.waivers)){0};
    KG_EACH (rule, settings->rules) {
        kg_rule bare = kg_rule_unset();
        bare.pattern = rule->pattern;
        bare.ignore = rule->ignore;
        bare.group = rule->group;
        if (bare.ignore != KG_UNSET || bare.group.len)
            KG_PUSH(kept.rules, bare);
    }
    return kept;
}

kg_status kg_calibrate(const kg_runs *runs, const kg_settings *settings, kg_buf *policy, kg_error *err) {
    if (runs->profiles.count < KG_LEAST_CALIBRATION_RUNS)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "give more runs of the same build; ten is a good number",
                       "calibrate needs at least %d runs, two to fit and one to test, and got %zu",
                       KG_LEAST_CALIBRATION_RUNS, runs->profiles.count);
    kg_settings given = without_judgements(settings);
    fitted_policy fitted = {0};
    kg_status status = fit(runs->profiles.items, runs->profiles.count, &given, &fitted, err);
    if (status == KG_OK)
        status = write_findings(runs, &given, &fitted.settings, policy, err);
    if (status == KG_OK)
        kg_buf_add(policy, kg_buf_str(&fitted.text));
    free_fit(&fitted);
    KG_FREE(given.rules);
    return status;
}
