/* From repeat runs of one build to a policy that fits their noise. */
#ifndef KG_COMPARE_CALIBRATE_H
#define KG_COMPARE_CALIBRATE_H

#include "base/buffer.h"
#include "model/profile.h"

#define KG_LEAST_CALIBRATION_RUNS 3

/* Appends the policy as YAML. Its comments give the false alarms on runs that were left out of the fit, and
 * the smallest slowdown that it finds. */
kg_status kg_calibrate(const kg_runs *runs, kg_buf *policy, kg_error *err);

#endif
