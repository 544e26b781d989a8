/* A matrix has one metric for its first rows and its total. A suite's runs may each have chosen another, or
 * one that the policy does not judge. */
#ifndef KG_ANALYSIS_CHECK_LEADING_METRIC_H
#define KG_ANALYSIS_CHECK_LEADING_METRIC_H

#include "matrix/matrix.h"
#include "policy/policy.h"

/* Zeroed means empty. */
typedef struct {
    kg_runs groups[3]; /* history, baseline and candidate; only their lists of profiles are filled */
    KG_VEC(kg_profile *) copies;
} kg_led_runs;

/* Points *runs at runs that all lead with the first judged metric of the baseline, or of a trend's newest
 * run. They last as long as *led. */
void kg_lead_with_one_metric(kg_alignment *runs, const kg_settings *settings, kg_led_runs *led);
void kg_led_runs_free(kg_led_runs *led);

#endif
