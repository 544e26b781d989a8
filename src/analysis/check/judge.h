/* From a weighed table to the rows of a result. */
#ifndef KG_ANALYSIS_CHECK_JUDGE_H
#define KG_ANALYSIS_CHECK_JUDGE_H

#include "analysis/causes/causes.h"
#include "analysis/check/decide.h"
#include "analysis/check/weigh.h"

typedef struct {
    const kg_check_table *table;
    const kg_weighing *weighing;
    const kg_evidence *evidence;
    kg_result *result; /* for its warnings and its arena */
} kg_hearing;

/* Fills in the workload's rows, total and step. */
void kg_judge_rows(const kg_hearing *hearing, kg_workload *workload);

/* A row's figures, with no verdict yet. */
kg_row kg_row_of(const kg_hearing *hearing, const kg_matrix_row *from, const kg_estimate *estimate,
                 kg_better better);
/* The worst module or phase of a row, or of KG_ALL_WORK, that is over the limit; else a pass. */
kg_finding kg_judge_slices(const kg_hearing *hearing, size_t whole, double limit);
/* Whether the row is within its limit but for one module's launch in a single run. */
bool kg_rests_on_a_lone_launch(const kg_hearing *hearing, size_t whole, double limit);
/* Whether more kernels run side by side, and together they take no longer than before. */
bool kg_overlap_explains_the_rise(const kg_hearing *hearing);
/* The first bound of its rule that the row breaks, or that the files cannot answer; else KG_REASON_NONE. */
kg_why kg_check_bounds(const kg_hearing *hearing, const kg_matrix_row *from, const kg_row *row);
/* Fails when the policy leaves nothing that could fail the judged workload. */
kg_status kg_check_reach(const kg_hearing *hearing, const kg_workload *workload, kg_error *err);

/* What kg_decide needs to know of a row. */
kg_change kg_change_of(const kg_hearing *hearing, const kg_matrix_row *row, const kg_estimate *estimate,
                       double limit);
/* Leaves a failing kernel open where it may only have shared the device. */
void kg_allow_for_overlap(bool overlap_grew, kg_row *row);
/* Adds the row's causes. */
void kg_explain_verdict(const kg_hearing *hearing, const kg_estimate *estimate, kg_row *row);

static inline double kg_gain_of(const kg_estimate *estimate) {
    return estimate->after - estimate->before;
}

static inline void kg_record(kg_row *row, kg_finding finding) {
    row->verdict = finding.verdict;
    row->why = finding.why;
    row->runs_needed = finding.runs_needed;
}

#endif
