/* The verdict on compiled kernels. Their figures have no noise, so there is nothing to weigh. */
#ifndef KG_ANALYSIS_CHECK_EXACT_H
#define KG_ANALYSIS_CHECK_EXACT_H

#include "analysis/check/decide.h"
#include "analysis/check/table.h"

/* Gives the row its verdict, after waivers and before bounds. */
void kg_judge_compiled(const kg_check_table *table, const kg_matrix_row *from, kg_waivers *waivers,
                       kg_row *row);
/* Bytes of code have no limit, but a build that lost most of its kernels is more likely broken than better.
 */
kg_finding kg_judge_build(const kg_check_table *table);

#endif
