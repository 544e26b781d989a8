/* The one place that says which entries of a run's ledger could hide a regression. */
#ifndef KG_INGEST_LOSSES_H
#define KG_INGEST_LOSSES_H

#include "model/profile.h"

/* Adds a warning for each entry, for the commands that only show a run. */
void kg_note_losses(const kg_ledger *ledger, kg_str path, kg_notes *notes);
/* Fails when the run lost too much to be judged. */
kg_status kg_check_losses(const kg_profile *run, kg_error *err);
/* A filter leaves gaps among the dispatches of every run; gaps in only one are a loss. */
kg_status kg_check_same_gaps(const kg_profile *first, const kg_profile *other, kg_error *err);

#endif
