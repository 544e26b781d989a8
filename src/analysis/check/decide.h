/* The verdict on one change, as a pure function. */
#ifndef KG_ANALYSIS_CHECK_DECIDE_H
#define KG_ANALYSIS_CHECK_DECIDE_H

#include "model/result.h"
#include "stats/estimate.h"

/* A change of exactly the limit passes, whatever rounding did to it. */
#define KG_ROUNDING 1e-9

typedef struct {
    kg_verdict verdict;
    kg_why why;
    unsigned runs_needed;
} kg_finding;

typedef struct {
    const kg_estimate *estimate;
    kg_columns columns;
    double limit; /* percent */
    double floor;
    double excused; /* added cost that does not count against it */
    double stalled; /* what the candidate's value leaves out, beyond what the baseline's does */
    bool inverse;   /* the estimate is of the inverse of a metric that is better when higher */
    bool weighed;   /* noise is on */
    bool truncated; /* its resolution is from the captures' ends */
} kg_change;

kg_finding kg_decide(const kg_change *change);

static inline bool kg_is_alarm(kg_verdict verdict) {
    return verdict == KG_FAIL || verdict == KG_INCONCLUSIVE;
}

#endif
