/* Durations that cannot be true. A false mark would hide a regression, so each rule asks for a wide margin.
 */
#ifndef KG_INGEST_LAUNCHES_IMPOSSIBLE_H
#define KG_INGEST_LAUNCHES_IMPOSSIBLE_H

#include "ingest/launches/order.h"

/* Sets KG_LAUNCH_IMPOSSIBLE, and adds a note for each reason that applies. */
void kg_mark_impossible(kg_trace *trace, const kg_timed *by_start);

#endif
