/* From a trace to a profile. */
#ifndef KG_INGEST_DIGEST_H
#define KG_INGEST_DIGEST_H

#include "model/profile.h"

/* The trace's launches are in launch order, tied to steps, with impossible ones marked. Where it has no
 * steps, a repeating launch pattern gives them, and they are written back to the trace. Of each kg_step
 * only `count` is set. */
kg_profile *kg_digest(kg_trace *trace);
/* Adds another process of the same run. */
void kg_profile_merge(kg_profile *into, const kg_profile *rank);

#endif
