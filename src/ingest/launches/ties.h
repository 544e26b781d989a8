/* Launches tied to steps and ranges, and cut down to a policy's scope. */
#ifndef KG_INGEST_LAUNCHES_TIES_H
#define KG_INGEST_LAUNCHES_TIES_H

#include "ingest/launches/order.h"
#include "model/scope.h"

/* In each, launch i was issued at issued[i].time, and those times rise. */

/* The steps are the policy's ranges, or else a serving framework's, or else the profiler's. */
kg_status kg_tie_to_steps(kg_trace *trace, const kg_timed *issued, kg_str step_range, kg_error *err);
/* Gives the innermost range to each launch that has no operator. */
void kg_tie_to_ranges(kg_trace *trace, const kg_timed *issued);
/* Drops the launches outside the scope's range and device; totals and `issued` follow. Nothing may be left.
 */
kg_status kg_restrict(kg_trace *trace, kg_timed *issued, const kg_scope *scope, kg_error *err);

/* The scope in words, such as "range 'decode*', device 0"; empty for none. */
const char *kg_scope_words(const kg_scope *scope, kg_arena *arena);
/* What a scope could name in this trace, as a message's fix. */
const char *kg_scope_choices(const kg_trace *trace, const kg_scope *scope, kg_arena *arena);

#endif
