/* From repeat runs of one build to a policy that fits their noise. */
#ifndef KG_ANALYSIS_CALIBRATE_H
#define KG_ANALYSIS_CALIBRATE_H

#include "base/buffer.h"
#include "model/profile.h"
#include "policy/policy.h"

#define KG_LEAST_CALIBRATION_RUNS 3

/* Appends the policy as YAML. Its comments give the false alarms on runs that were left out of the fit, and
 * the smallest slowdown that it finds. Of the rules in `settings`, only `ignore` and `group` count. */
kg_status kg_calibrate(const kg_runs *runs, const kg_settings *settings, kg_buf *policy, kg_error *err);

#endif
