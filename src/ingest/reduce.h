/* From what a reader gave to one process's profile. */
#ifndef KG_INGEST_REDUCE_H
#define KG_INGEST_REDUCE_H

#include "ingest/load.h"

/* Whether the reader has to give steps, ranges and calls. */
bool kg_needs_ties(const kg_load_options *options);

/* Orders, ties, checks and restricts the trace, then digests it. The scope may leave the profile empty. */
kg_status kg_reduce(kg_trace *trace, const kg_load_options *options, kg_profile **out, kg_error *err);

#endif
