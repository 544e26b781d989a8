/* Applies limits, bounds and waivers to the weighed items. */
#include <math.h>

#include "base/quantity.h"
#include "compare/causes/causes.h"
#include "compare/study.h"
#include "match/names.h"

#define DRIFT_RUNS 3
#define NAME_WIDTH 60
/* A change of exactly the limit passes, whatever rounding did to it. */
#define ROUNDING 1e-9

static double time_of(const kg_item *item, int side) {
    return item->row.sides[side].judged;
}

static double gain_of(const kg_item *item) {
    return time_of(item, KG_CANDIDATE) - time_of(item, KG_BASELINE);
}

static void decide(kg_item *item, kg_verdict verdict, const char *reason) {
    item->row.verdict = verdict;
    item->row.reason = reason;
}

#define SAY(study, ...) kg_arena_printf(&(study)->result->arena, __VA_ARGS__)

static void set_figures(const kg_study *study, kg_item *item) {
    kg_row *row = &item->row;
    bool comparable =
        time_of(item, KG_BASELINE) > 0 && row->match != KG_MATCH_REMOVED && !study->metric.relative;
    row->change_percent = comparable ? 100 * gain_of(item) / time_of(item, KG_BASELINE) : NAN;
    row->low_percent = row->high_percent = row->waiver_percent = NAN;
    if (comparable && study->settings->noise) {
        /* An interval of thousands of percent says no more for being wider. */
        double reach = exp(fmin(item->margin, 10));
        row->low_percent = (100 + row->change_percent) / reach - 100;
        row->high_percent = (100 + row->change_percent) * reach - 100;
    }
    for (int side = 0; side < KG_SIDES; side++) {
        double whole = time_of(&study->total, side);
        row->sides[side].share_percent =
            whole > 0 && item != &study->step ? 100 * time_of(item, side) / whole : NAN;
    }
}

static void leave_open(const kg_study *study, kg_item *item, double change) {
    double blind = kg_blind_margin(item);
    if (change <= blind + ROUNDING) {
        decide(item, KG_INCONCLUSIVE,
               item->texture.doubt > 0 ? "over its limit, but the captures end at different places"
                                       : "over its limit, but within one tick of the clock a launch");
        return;
    }
    unsigned least = (unsigned)KG_MIN(study->counts[KG_BASELINE], study->counts[KG_CANDIDATE]) + 1;
    bool drifted = item->drifted && study->shift > 0;
    least = KG_MAX(least, drifted ? DRIFT_RUNS : 0);
    item->row.runs_needed = kg_runs_to_resolve(&item->noise, sqrt(change * change - blind * blind), item->z,
                                               least, KG_MAX(least, KG_MOST_RUNS_NEEDED));
    decide(item, KG_INCONCLUSIVE,
           drifted ? "over its limit, but the machine may have changed speed"
                   : "over its limit, but within the noise");
}

/* Functions that took the place of a few stray samples, as a burst of interrupts does, are as good as new. */
static double floor_of(const kg_study *study, const kg_item *item) {
    bool stray = kg_counts_samples(&study->metric) && study->settings->noise &&
                 item->row.match == KG_MATCH_REPLACED && item->calls[KG_BASELINE] < KG_STRAY_SAMPLES;
    double as_new = study->settings->limits.added / 100 * time_of(&study->total, KG_BASELINE);
    return stray ? fmax(study->floor, as_new) : study->floor;
}

/* `gain` is the added time that counts against the item. */
static void judge_change(const kg_study *study, kg_item *item, double gain) {
    double before = time_of(item, KG_BASELINE), percent = 100 * gain / before,
           limit = item->row.limit_percent;
    double change = gain > -before ? log1p(gain / before) : -INFINITY;
    if (percent > limit + ROUNDING && gain > floor_of(study, item)) {
        if (change > item->margin)
            decide(item, KG_FAIL,
                   study->settings->noise ? "over its limit, and clear of the noise" : "over its limit");
        else
            leave_open(study, item, change);
    } else if (-percent > limit + ROUNDING && -gain > study->floor && -change > item->margin) {
        decide(item, KG_IMPROVED, NULL);
    } else if (percent > limit + ROUNDING) {
        decide(item, KG_PASS, "over its limit, but adds less than the floor");
    } else {
        decide(item, KG_PASS,
               item->stalls && study->settings->noise ? "stalled launches were set aside" : NULL);
    }
}

static bool is_in_every_candidate_run(const kg_study *study, const kg_item *item) {
    for (size_t at = study->counts[KG_BASELINE]; at < kg_judged_runs(study); at++)
        if (item->values[at] <= 0)
            return false;
    return true;
}

static double added_percent(const kg_study *study, double gain) {
    double whole = time_of(&study->total, KG_BASELINE);
    return whole > 0 ? 100 * gain / whole : INFINITY;
}

/* `net` is what all added rows cost beyond the removed ones. Samples have no launch order that could say what
 * replaced what, so there it decides. */
static void judge_addition(const kg_study *study, kg_item *item, double net) {
    double limit = study->settings->limits.added, gain = gain_of(item);
    bool sampled = kg_counts_samples(&study->metric);
    item->row.limit_percent = limit;
    if (kg_is_benchmark(study) && item->row.match == KG_MATCH_ADDED) {
        item->row.limit_percent = NAN;
        decide(item, KG_PASS, "a new benchmark, with nothing to compare it to");
        return;
    }
    if (!(added_percent(study, gain) > limit + ROUNDING) || gain <= study->floor)
        return;
    if (sampled && added_percent(study, net) <= limit + ROUNDING) {
        decide(item, KG_PASS, "new, but functions that are gone took as long");
        return;
    }
    bool one_tick =
        item->row.match != KG_MATCH_ADDED && gain <= (double)study->tick_ns * item->calls[KG_CANDIDATE];
    bool few_samples =
        sampled && item->calls[KG_CANDIDATE] * (double)study->counts[KG_CANDIDATE] < item->z * item->z;
    if (study->settings->noise && (one_tick || few_samples || !is_in_every_candidate_run(study, item))) {
        item->row.runs_needed = (unsigned)study->counts[KG_CANDIDATE] + 2;
        decide(item, KG_INCONCLUSIVE, "new, but too brief or too irregular to be sure of");
    } else if (time_of(&study->total, KG_BASELINE) > 0) {
        decide(item, KG_FAIL, SAY(study, "new, and adds %.1f%% to the total", added_percent(study, gain)));
    } else {
        decide(item, KG_FAIL, "the baseline took no time at all");
    }
}

static void judge_removal(kg_study *study, kg_item *item) {
    if (!kg_is_benchmark(study)) {
        decide(item, -gain_of(item) > study->floor ? KG_IMPROVED : KG_PASS, NULL);
        return;
    }
    decide(item, KG_INCONCLUSIVE, "the candidate did not run this benchmark");
    kg_notes_add(
        &study->result->warnings, "missing-benchmark",
        "benchmarks of the baseline are missing from the candidate; if that is meant, give them a rule "
        "with 'ignore: true'");
}

/* What a waiver's `up_to` is held against: the change, or a new row's share of the total. */
static double waivable_percent(const kg_study *study, const kg_item *item) {
    if (item->failing_part)
        return fmax(item->row.change_percent, item->failing_part->row.change_percent);
    return time_of(item, KG_BASELINE) > 0 ? item->row.change_percent : added_percent(study, gain_of(item));
}

static bool is_covered(const kg_study *study, const kg_item *item) {
    return item->waiver && (gain_of(item) > 0 || item->failing_part) &&
           waivable_percent(study, item) <= item->waiver->up_to + ROUNDING;
}

static void apply_waiver(const kg_study *study, kg_item *item) {
    const kg_waiver *waiver = item->waiver;
    if ((item->row.verdict == KG_FAIL || item->row.verdict == KG_INCONCLUSIVE) && is_covered(study, item)) {
        item->row.runs_needed = 0;
        decide(item, KG_WAIVED, SAY(study, "waived up to %g%%: %.*s", waiver->up_to, KG_FMT(waiver->reason)));
    } else if (item->row.verdict == KG_FAIL) {
        item->row.waiver_percent =
            isfinite(waivable_percent(study, item)) ? waivable_percent(study, item) : NAN;
        if (waiver)
            item->row.reason = SAY(study, "over the %g%% that its waiver allows", waiver->up_to);
    }
}

static const char *broken_budget(kg_study *study, const kg_item *item, bool *unanswered) {
    const kg_rule *rule = &item->rule;
    double time = time_of(item, KG_CANDIDATE), calls = item->calls[KG_CANDIDATE], over = 1 + ROUNDING;
    double share = item->row.sides[KG_CANDIDATE].share_percent;
    bool timed = kg_str_is(study->workload->unit, "ns") && !study->metric.relative;
    bool launched = !kg_is_sampled(&study->metric);
    if (share > rule->max_share * over)
        return SAY(study, "takes %.1f%% of the total, over its max_share of %g%%", share, rule->max_share);
    if (timed && time > rule->budget * over)
        return SAY(study, "takes %s a %s, over its budget of %s", kg_show_time(time).text,
                   study->workload->per, kg_show_time(rule->budget).text);
    if (launched && calls > 0 && time / calls > rule->call_budget * over)
        return SAY(study, "takes %s a launch, over its call_budget of %s", kg_show_time(time / calls).text,
                   kg_show_time(rule->call_budget).text);
    if (launched && calls > rule->max_calls * over)
        return SAY(study, "is launched %.10g times a %s, over its max_calls of %.10g",
                   round(calls * 100) / 100, study->workload->per, rule->max_calls);
    if ((!timed && !isnan(rule->budget)) ||
        (!launched && !(isnan(rule->call_budget) && isnan(rule->max_calls)))) {
        *unanswered = true;
        kg_notes_add(
            &study->result->warnings, "unanswered-bound",
            "samples count no launches, and only a clock's samples are time: a budget, call_budget or "
            "max_calls rule cannot be checked");
    }
    return NULL;
}

static void apply_bounds(kg_study *study, const kg_evidence *evidence, kg_item *item) {
    bool unanswered = false;
    const char *broken = item->missing ? "required, but the candidate did not run it" : NULL;
    if (!broken && item->row.sides[KG_CANDIDATE].names.count) {
        broken = broken_budget(study, item, &unanswered);
        broken =
            broken ? broken : kg_broken_bound(evidence, &item->row, &item->rule, &unanswered, study->result);
    }
    if (broken) {
        item->row.runs_needed = 0;
        item->row.waiver_percent = NAN;
        decide(item, KG_FAIL, broken);
    } else if (unanswered && item->row.verdict != KG_FAIL && item->row.verdict != KG_INCONCLUSIVE) {
        item->unanswered = true;
        decide(item, KG_INCONCLUSIVE, "the files cannot answer one of its bounds");
    }
}

static const char *why_not_gated(const kg_study *study, const kg_item *item) {
    if (item->ignored)
        return "ignored by a rule";
    if (item->warmup_only)
        return "ran only outside the judged steps";
    if (study->metric.relative)
        return "shares alone are gated only by max_share";
    if (item->row.in_total || isinf(item->rule.limit))
        return "its limit is off";
    return item->row.kind == KG_KIND_COPY  ? "limits.copies is off"
           : item->row.kind == KG_KIND_API ? "limits.api is off"
                                           : "limits.communication is off";
}

/* Leaves its worst failing part in each row of swapped kernels. */
static void judge_parts(const kg_study *study) {
    KG_EACH (part, study->parts) {
        if (isnan(part->change) || part->impossible)
            continue;
        set_figures(study, part);
        judge_change(study, part, gain_of(part));
        const kg_item *worst = part->whole->failing_part;
        if (part->row.verdict == KG_FAIL && (!worst || gain_of(part) > gain_of(worst)))
            part->whole->failing_part = part;
    }
}

static void blame_part(const kg_study *study, kg_item *item) {
    kg_str name;
    kg_shorten_names(&study->result->arena, &item->failing_part->row.name, 1, NAME_WIDTH, &name);
    item->row.runs_needed = 0;
    decide(item, KG_FAIL,
           SAY(study, "%.*s is %.1f%% slower in the launches that did not change", KG_FMT(name),
               item->failing_part->row.change_percent));
}

static void judge_row(kg_study *study, kg_item *item, double net_added) {
    bool added = time_of(item, KG_BASELINE) <= 0 && time_of(item, KG_CANDIDATE) > 0;
    bool has_new_limit = added && item->row.in_total && !isinf(item->rule.limit) && !study->metric.relative;
    if (item->warmup_only || !(item->row.gated || has_new_limit))
        decide(item, item->row.in_total && !item->warmup_only ? KG_PASS : KG_IGNORED,
               why_not_gated(study, item));
    else if (item->row.match == KG_MATCH_REMOVED)
        judge_removal(study, item);
    else if (added)
        judge_addition(study, item, net_added);
    else if (time_of(item, KG_BASELINE) > 0)
        judge_change(study, item, gain_of(item));
    if (item->failing_part && item->row.verdict != KG_FAIL)
        blame_part(study, item);
    bool matters =
        fmax(time_of(item, KG_BASELINE), time_of(item, KG_CANDIDATE)) > study->floor || isnan(item->change);
    if (item->impossible && item->row.gated && item->row.verdict != KG_FAIL && matters)
        decide(item, KG_INCONCLUSIVE, "its recorded durations cannot be true");
    apply_waiver(study, item);
}

static void judge_total(kg_study *study, double waived) {
    kg_item *total = &study->total;
    set_figures(study, total);
    if (!total->row.gated || time_of(total, KG_BASELINE) <= 0) {
        decide(total, KG_PASS, total->row.gated ? NULL : "its limit is off");
        return;
    }
    if (study->past_drift)
        total->margin = fmin(total->margin, study->shift / 2);
    set_figures(study, total);
    judge_change(study, total, gain_of(total));
    if (waived > 0 && (total->row.verdict == KG_FAIL || total->row.verdict == KG_INCONCLUSIVE)) {
        total->row.runs_needed = 0;
        judge_change(study, total, gain_of(total) - waived);
        if (total->row.verdict == KG_PASS || total->row.verdict == KG_IMPROVED)
            decide(total, KG_WAIVED, "within its limit without the waived rows");
    }
    if (total->row.verdict != KG_FAIL)
        return;
    KG_EACH (item, study->items)
        if (item->row.in_total && gain_of(item) > study->floor)
            total->row.waiver_percent = fmax(total->row.waiver_percent, waivable_percent(study, item));
    if (study->past_drift)
        total->row.reason = "all kernels are slower, by more than limits.drift puts down to the machine";
}

static void judge_step(kg_study *study) {
    kg_item *step = &study->step;
    set_figures(study, step);
    if (!step->row.gated) {
        decide(step, KG_IGNORED, "limits.step is off");
    } else if (study->workload->has_step) {
        double floor = study->floor;
        study->floor = 0;
        judge_change(study, step, gain_of(step));
        study->floor = floor;
    } else {
        study->workload->has_step = true;
        decide(step, KG_INCONCLUSIVE, "the files have no timestamps");
        kg_notes_add(&study->result->warnings, "unanswered-bound",
                     "limits.step cannot be checked, since a run has no timestamps");
    }
}

static bool has_changed(const kg_item *item) {
    kg_verdict verdict = item->row.verdict;
    return (verdict != KG_PASS && verdict != KG_IGNORED) || item->row.match > KG_MATCH_RENAMED;
}

static void explain(kg_study *study, const kg_evidence *evidence, kg_item *item) {
    if (item->drifted && item->row.verdict == KG_INCONCLUSIVE)
        KG_PUSH(
            item->row.causes,
            (kg_cause){"machine", SAY(study, "%zu kernels moved together by %+.1f%% and no launch changed",
                                      study->controls, 100 * expm1(study->shift))});
    if (item->pair && !item->ignored && has_changed(item))
        kg_explain_row(evidence, &item->row, &study->result->arena);
}

void kg_judge_items(kg_study *study) {
    kg_evidence *evidence = kg_evidence_new(study->comparison->baseline, study->comparison->candidate);
    double net_added = 0, waived = 0;
    judge_parts(study);
    KG_EACH (item, study->items)
        net_added += item->row.in_total && isnan(item->change) ? gain_of(item) : 0;
    KG_EACH (item, study->items) {
        set_figures(study, item);
        judge_row(study, item, net_added);
        waived += item->row.in_total && is_covered(study, item) ? fmax(gain_of(item), 0) : 0;
        if (!item->ignored)
            apply_bounds(study, evidence, item);
        explain(study, evidence, item);
    }
    judge_total(study, waived);
    judge_step(study);
    explain(study, evidence, &study->total);
    kg_evidence_free(evidence);
}
