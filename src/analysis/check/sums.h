/* The verdicts on the total and on the step, which come after those on the rows. */
#ifndef KG_ANALYSIS_CHECK_SUMS_H
#define KG_ANALYSIS_CHECK_SUMS_H

#include "analysis/check/judge.h"

/* The rows' added time that does not count against the sums. */
typedef struct {
    double waived, ungated;
    double waivable;         /* what the waivers that the report offers would add to `waived` */
    double waivable_in_step; /* and to `ungated` */
    kg_waivers waivers;
    bool overlap_grew;
} kg_excuses;

kg_row kg_judge_total(const kg_hearing *hearing, kg_excuses *excused);
void kg_judge_step(const kg_hearing *hearing, kg_excuses *excused, kg_workload *workload);

#endif
