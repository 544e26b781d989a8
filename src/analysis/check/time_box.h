/* Sampled profiles of a harness that runs for a set time. */
#ifndef KG_ANALYSIS_CHECK_TIME_BOX_H
#define KG_ANALYSIS_CHECK_TIME_BOX_H

#include "analysis/check/table.h"

/* Where the total is pinned while the shares move, withdraws the changes, which assume fixed work. */
void kg_notice_time_box(const kg_check_table *table, kg_workload *workload, kg_notes *warnings);

#endif
