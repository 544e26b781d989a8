#include "analysis/check/sums.h"

#define LEAST_INFERRED_STEPS 5 /* fewer are more often a warm-up and a pass than a loop */

/* A sum that is over its limit only by rows that are excused is waived too. */
static kg_finding judge_sum(kg_change change, double waived) {
    kg_finding finding = kg_decide(&change);
    if (waived <= 0 || !kg_is_alarm(finding.verdict))
        return finding;
    change.excused += waived;
    finding = kg_decide(&change);
    return kg_is_alarm(finding.verdict) ? finding : (kg_finding){KG_WAIVED, {KG_REASON_WAIVED_ROWS}};
}

/* A sum has waivers of its own, for what the rows' waivers leave. Returns the cost that one excuses.
 * *waivable is what the offered waivers would, and grows if the sum needs one too. */
static double waive_sum(kg_excuses *excused, kg_claim claim, kg_change change, double waived,
                        double *waivable, kg_row *sum) {
    double left = kg_gain_of(change.estimate) - change.excused - waived;
    claim.percent = 100 * left / change.estimate->before;
    if (kg_apply_waivers(&excused->waivers, claim, sum))
        return left;
    if (sum->verdict == KG_FAIL && !kg_is_alarm(judge_sum(change, waived + *waivable).verdict))
        sum->waiver_percent = NAN;
    else if (sum->verdict == KG_FAIL)
        *waivable = left;
    return 0;
}

static double cost_in_total(const kg_hearing *hearing, double excused, double rows) {
    bool of_suite = hearing->table->matrix.metric->of_suite;
    return of_suite ? -hearing->weighing->total.after * expm1(-excused / fmax(rows, 1)) : excused;
}

kg_row kg_judge_total(const kg_hearing *hearing, kg_excuses *excused) {
    const kg_check_table *table = hearing->table;
    const kg_estimate *estimate = &hearing->weighing->total;
    kg_matrix_row sum = {.metric = table->matrix.metric, .values = hearing->weighing->totals};
    kg_better better = sum.metric->better;
    double rows = 0, limit = table->settings->limits.total;
    KG_EACH (row, table->matrix.rows)
        for (int side = 0; side < KG_SIDES && row->is_work; side++) {
            kg_kernel_add(&sum.sums[side], row->sums[side].calls, row->sums[side].total);
            sum.scatter.truncation += row->scatter.truncation;
            better = kg_binding_of(table, row)->better;
            rows += side;
        }
    kg_row total = kg_row_of(hearing, &sum, estimate, better);
    total.name = KG_STR("total");
    total.gated = isfinite(limit) && !sum.metric->relative;
    total.limit_percent = total.gated ? limit : NAN;
    kg_change change = kg_change_of(hearing, &sum, estimate, limit);
    change.inverse = better == KG_HIGHER_IS_BETTER;
    double waived = cost_in_total(hearing, excused->waived, rows);
    excused->waivable = cost_in_total(hearing, excused->waivable, rows);
    if (!total.gated)
        total.why.reason = KG_REASON_LIMIT_OFF;
    else if (estimate->before > 0)
        kg_record(&total, judge_sum(change, waived));
    kg_finding phase = kg_judge_slices(hearing, KG_ALL_WORK, limit);
    if (phase.verdict == KG_FAIL && total.verdict != KG_FAIL && total.gated && waived <= 0)
        kg_record(&total, phase);
    kg_allow_for_overlap(excused->overlap_grew, &total);
    if (total.verdict == KG_FAIL && hearing->weighing->cause == KG_SHIFT_PAST_DRIFT)
        total.why.reason = KG_REASON_PAST_DRIFT;
    excused->waived +=
        waive_sum(excused, (kg_claim){&sum, KG_SUM_TOTAL}, change, waived, &excused->waivable, &total);
    kg_why missing = total.verdict == KG_FAIL ? (kg_why){0} : kg_find_missing_work(table);
    if (missing.reason)
        kg_record(&total, (kg_finding){KG_INCONCLUSIVE, missing});
    kg_explain_verdict(hearing, estimate, &total);
    return total;
}

/* A host's noise does not undo a graph, so that settles a step which is over its limit. */
static void explain_step(const kg_hearing *hearing, kg_row *step) {
    const kg_comparison *comparison = hearing->table->comparison;
    if (!kg_is_alarm(step->verdict))
        return;
    if (kg_graphs_were_lost(comparison->baseline, comparison->candidate))
        kg_record(step, (kg_finding){KG_FAIL, {KG_REASON_GRAPHS_LOST}});
    kg_explain_step(comparison->baseline, comparison->candidate, step, &hearing->result->arena);
}

/* Without steps there is only the span of the capture, with its start-up, so that is judged only on request.
 */
void kg_judge_step(const kg_hearing *hearing, kg_excuses *excused, kg_workload *workload) {
    const kg_matrix *matrix = &hearing->table->matrix;
    const kg_limits *limits = &hearing->table->settings->limits;
    const kg_estimate *estimate = &hearing->weighing->step;
    bool timed = true, undisturbed = matrix->metric->disturbance == KG_UNDISTURBED;
    bool has_steps =
        matrix->marked || (matrix->stepped && matrix->step.scatter.steps >= LEAST_INFERRED_STEPS);
    KG_EACH_COMPARED (at, matrix)
        timed &= matrix->step.values[at] > 0;
    kg_row *step = &workload->step;
    *step = kg_row_of(hearing, &matrix->step, estimate, KG_LOWER_IS_BETTER);
    step->name = KG_STR("step");
    step->gated = isfinite(limits->step) && !matrix->metric->relative &&
                  (limits->step_is_set || (timed && has_steps && undisturbed));
    step->limit_percent = step->gated ? limits->step : NAN;
    workload->has_step = step->gated || (timed && matrix->marked);
    kg_change change = kg_change_of(hearing, &matrix->step, estimate, limits->step);
    change.floor = 0;
    /* The default takes back nothing that the policy allows the kernels. */
    bool kernels_excused = !limits->step_is_set && !(limits->total <= limits->step);
    double kernels = kernels_excused ? fmax(kg_gain_of(&hearing->weighing->total), 0) : 0;
    change.excused = (excused->ungated + kernels) / matrix->scale;
    if (!step->gated) {
        kg_record(step, (kg_finding){KG_IGNORED,
                                     {isfinite(limits->step) ? KG_REASON_NO_STEPS : KG_REASON_LIMIT_OFF,
                                      .subject = KG_STR("step")}});
    } else if (timed) {
        kg_record(step, judge_sum(change, kernels_excused ? 0 : excused->waived / matrix->scale));
        explain_step(hearing, step);
        double waivable = (excused->waivable + excused->waivable_in_step) / matrix->scale;
        waive_sum(excused, (kg_claim){&matrix->step, KG_SUM_STEP}, change, excused->waived / matrix->scale,
                  &waivable, step);
    } else {
        kg_record(step, (kg_finding){KG_INCONCLUSIVE, {KG_REASON_NO_TIMESTAMPS}});
        kg_notes_add(&hearing->result->warnings, "unanswered-bound",
                     "limits.step cannot be checked, since a run has no timestamps");
    }
}
