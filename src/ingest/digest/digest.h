/* From a trace to a profile. */
#ifndef KG_INGEST_DIGEST_DIGEST_H
#define KG_INGEST_DIGEST_DIGEST_H

#include "model/profile.h"

/* Only the origin, the catalog and the notes. */
kg_profile *kg_digest_totals(const kg_trace *trace);
/* The trace's launches are in launch order, tied to steps, with impossible ones marked. Where it has no
 * steps, a repeating launch pattern gives them, and they are written back to the trace. Of each kg_step
 * only the count, the phase and the sizes are set. */
kg_profile *kg_digest(kg_trace *trace);
/* Adds another process of the same run, with its `ranks` and notes. Totals and series add up; the figures
 * of a step become the mean over the processes. Of the origin, only `tick_ns` and `truncated` change. */
void kg_profile_merge(kg_profile *into, const kg_profile *rank);

/* Adds what the same process did in another stage, whose steps follow. */
void kg_profile_add_stage(kg_profile *into, const kg_profile *stage);

#endif
