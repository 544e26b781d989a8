/* A prefill that nothing names would be dropped as warm-up. Its shapes give it away. */
#ifndef KG_INGEST_DIGEST_PREFILL_H
#define KG_INGEST_DIGEST_PREFILL_H

#include "model/trace.h"

/* Renames the steps "prefill" and "decode" when the first is far longer than the others, and launches their
 * kernels in other shapes, while they keep theirs. `work` is kg_work_launches'. */
void kg_find_prefill(kg_trace *trace, const kg_ids *work);

#endif
