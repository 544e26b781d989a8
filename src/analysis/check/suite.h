/* What is particular to a suite, whose rows are benchmarks by metrics. */
#ifndef KG_ANALYSIS_CHECK_SUITE_H
#define KG_ANALYSIS_CHECK_SUITE_H

#include "analysis/check/decide.h"
#include "analysis/check/table.h"

/* Once the values are known: leaves out the rows that have none, and keeps one for a benchmark that a side
 * lacks. Fails on a negative value that is judged. */
kg_status kg_bind_benchmarks(kg_matrix *matrix, kg_bindings *bindings, kg_error *err);
/* Fails when the candidate did not run what the baseline benchmarked. */
kg_status kg_check_benchmarks(const kg_check_table *table, kg_error *err);

/* False unless a side lacks the row or has it at 0, so that it has no change in percent. */
bool kg_judge_without_change(const kg_check_table *table, const kg_matrix_row *row, kg_notes *warnings,
                             kg_finding *finding);
/* Leaves open the times that failed while a figure that follows the work stood still. */
void kg_hear_witnesses(const kg_check_table *table, kg_workload *workload);

#endif
