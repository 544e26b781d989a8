/* What kernel sums miss: wall, busy and copy time, and how much of it overlaps compute. */
#ifndef KG_INGEST_DIGEST_STEP_FIGURES_H
#define KG_INGEST_DIGEST_STEP_FIGURES_H

#include "model/profile.h"

/* Fills `steps` and `whole` in the trace's digest. Busy times are the mean over the devices that ran
 * kernels; `copy_time` and `copy_bytes` are plain sums. */
void kg_add_step_figures(kg_profile *profile, const kg_trace *trace);

#endif
