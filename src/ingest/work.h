/* The work that a gate judges: kernels and graphs, or else host operators. */
#ifndef KG_INGEST_WORK_H
#define KG_INGEST_WORK_H

#include "model/trace.h"

bool kg_has_device_work(const kg_catalog *catalog);
bool kg_has_work(const kg_catalog *catalog);
kg_kernel kg_work_totals(const kg_catalog *catalog);
/* Fails, saying what the trace has instead, unless it has timed work. */
kg_status kg_require_work(const kg_trace *trace, kg_error *err);

/* As many calls, and the same total to within a tick for each: two views of the same launches. */
bool kg_same_work(const kg_catalog *a, const kg_catalog *b, int64_t tick_ns);
/* The share of a's time that is in kernels which b has too, from 0 to 1. */
double kg_shared_work(const kg_catalog *a, const kg_catalog *b);

#endif
