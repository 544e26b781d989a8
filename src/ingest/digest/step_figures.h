/* What kernel sums miss: wall, busy and copy time, and how much of it overlaps compute. */
#ifndef KG_INGEST_DIGEST_STEP_FIGURES_H
#define KG_INGEST_DIGEST_STEP_FIGURES_H

#include "base/limits.h"
#include "ingest/launches/order.h"
#include "model/profile.h"

/* Fills `steps` and `whole` in the trace's digest. Busy times are the mean over the devices that ran
 * kernels; `copy_time` and `copy_bytes` are plain sums. `issued` is by launch, or NULL without the host's
 * calls. */
void kg_add_step_figures(kg_profile *profile, const kg_trace *trace, const kg_timed *issued);
/* Adds up all but the count, the phase and the sizes. */
void kg_step_add(kg_step *into, const kg_step *more);

static inline void kg_add_time(int64_t *sum, int64_t more) {
    *sum = KG_MIN(*sum + more, KG_MAX_TIME_NS);
}

#endif
