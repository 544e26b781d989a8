/* What builds say about a table's rows: when they are the runs themselves, or lie beside traces. */
#ifndef KG_ANALYSIS_CHECK_CODE_H
#define KG_ANALYSIS_CHECK_CODE_H

#include "analysis/check/weigh.h"

/* Sets the table's `code`, where there are builds. Fails when the runs are builds with no kernel in common.
 */
kg_status kg_compare_code(kg_check_table *table, kg_notes *warnings, kg_error *err);
/* Where kernels with the same code showed the machine's speed, takes it out of the sums as out of the rows.
 */
void kg_level_sums_by_code(const kg_check_table *table, kg_weighing *weighing);
/* Names the two compilers, where they differ for any row. */
void kg_find_compilers(const kg_check_table *table, kg_method *method);

#endif
