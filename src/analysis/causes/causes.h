/* Why a row changed, and the bounds that need no timing. */
#ifndef KG_ANALYSIS_CAUSES_CAUSES_H
#define KG_ANALYSIS_CAUSES_CAUSES_H

#include "model/result.h"
#include "policy/policy.h"

/* Finds each kernel's series and counters, so that explaining a row takes time in its own size. */
typedef struct kg_evidence kg_evidence;

kg_evidence *kg_evidence_new(const kg_runs *baseline, const kg_runs *candidate);
void kg_evidence_free(kg_evidence *evidence);

/* Sets the row's `op`, and adds its causes. Its names, judged times and verdict are already settled. */
void kg_explain_row(const kg_evidence *evidence, kg_row *row, kg_arena *arena);
/* Adds why a step got longer: lost graphs, a new synchronisation, a slow host or lost overlap. */
void kg_explain_step(const kg_runs *baseline, const kg_runs *candidate, kg_row *step, kg_arena *arena);
bool kg_graphs_were_lost(const kg_runs *baseline, const kg_runs *candidate);
/* Adds the cause of a row that moved with the others. */
void kg_explain_drift(size_t controls, double shift_percent, kg_row *row, kg_arena *arena);
/* Checks max_registers, max_scratch, counters and vectorised. Returns the first that the row breaks, else
 * KG_REASON_UNANSWERED_BOUND, with a warning, where the files cannot answer one, else KG_REASON_NONE. */
kg_why kg_broken_bound(const kg_evidence *evidence, const kg_row *row, const kg_rule *rule,
                       kg_result *result);

#endif
