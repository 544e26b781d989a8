/* The creep that a comparison's baseline already has. It is told, and never judged. */
#ifndef KG_ANALYSIS_TREND_EARLIER_CREEP_H
#define KG_ANALYSIS_TREND_EARLIER_CREEP_H

#include "analysis/check/table.h"

/* Fills in workload->creep from the history and the baseline. Its text goes to the arena. */
void kg_find_earlier_creep(const kg_check_table *table, kg_workload *workload, kg_arena *arena);

#endif
