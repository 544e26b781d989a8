/* Finds the losses that show in any format's launches and calls. */
#ifndef KG_INGEST_LAUNCHES_AUDIT_H
#define KG_INGEST_LAUNCHES_AUDIT_H

#include "model/trace.h"

/* Adds to the trace's ledger. It needs the launches as they were read, which for totals alone is without
 * their correlation ids. */
void kg_audit_launches(kg_trace *trace, bool ids_skipped);
/* The same, once the impossible launches are marked. */
void kg_audit_durations(kg_trace *trace);

#endif
