/* Whether runs taken in turns have answered the question, or more are needed. */
#ifndef KG_ANALYSIS_TURNS_SETTLED_H
#define KG_ANALYSIS_TURNS_SETTLED_H

#include "model/result.h"
#include "policy/policy.h"

/* A row's change and its interval in percent, with the sign turned where more is better. */
typedef struct {
    double change, low, high;
} kg_worsening;

kg_worsening kg_worsening_of(const kg_row *row);

typedef enum {
    KG_OPEN,
    KG_CLEAR,  /* a failure, or a pass that rules out a slowdown */
    KG_FUTILE, /* a pass that the rounds which are left would hardly overturn */
} kg_progress;

/* For a result with one workload. */
kg_progress kg_progress_of(const kg_result *result, const kg_settings *settings, size_t rounds,
                           size_t most_rounds);
/* A pass only says that no slowdown was shown, which few runs never do. This is a passing row that matters,
 * may be slower by twice its limit, and may yet fail when `done` of all rounds are done (1: do not ask). Or
 * NULL. */
const kg_row *kg_unsettled_row(const kg_workload *workload, const kg_settings *settings, double done);

#endif
