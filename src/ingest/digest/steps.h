/* Steps from the repeating launch pattern, for traces that have no markers. */
#ifndef KG_INGEST_DIGEST_STEPS_H
#define KG_INGEST_DIGEST_STEPS_H

#include "model/trace.h"

/* Where in `launches` the gated work is: kernels and graphs, or else host operators. */
kg_ids kg_work_launches(const kg_trace *trace);
/* Adds steps to the trace and ties its launches to them. Returns false when no pattern repeats. */
bool kg_infer_steps(kg_trace *trace, const kg_ids *work);

#endif
