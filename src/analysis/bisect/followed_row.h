/* The one row whose slowdown a bisection follows, through renames, from commit to commit. */
#ifndef KG_ANALYSIS_BISECT_FOLLOWED_ROW_H
#define KG_ANALYSIS_BISECT_FOLLOWED_ROW_H

#include "model/result.h"
#include "policy/policy.h"

/* What the comparison of the ends says so far. */
typedef struct {
    const kg_row *slower; /* the row to follow, or NULL */
    bool matched;         /* the pattern fits a row */
    bool settled;         /* more rounds are not needed */
} kg_ends;

/* With no pattern it takes the worst row that fails. With one, a slowdown under the limit will do. */
kg_ends kg_judge_ends(const kg_result *result, const kg_settings *settings, const char *pattern,
                      size_t rounds, size_t most_rounds);
/* The row of `workload` that stands for `row` of `ends`; NULL when it has none. */
const kg_row *kg_same_row(const kg_workload *ends, const kg_row *row, const kg_workload *workload);
/* How far `workload`'s candidate has gone in that row, on a scale where steps add up. NAN when it lacks it.
 */
double kg_followed_value(const kg_workload *ends, const kg_row *row, const kg_workload *workload);

#endif
