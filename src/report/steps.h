/* What kernel sums miss: the device's busy and idle time, copies, and overlap. */
#ifndef KG_REPORT_STEPS_H
#define KG_REPORT_STEPS_H

#include "model/profile.h"
#include "report/document.h"
#include "report/json.h"

/* Over all runs. */
uint64_t kg_count_steps(const kg_runs *runs);
/* Whether the files had timestamps or copies to work the figures out from. */
bool kg_has_step_figures(const kg_runs *runs);

/* A fold with a line for each figure, and a column for each side; `titles` names them. A side's figure is the
 * mean over the middle half of its steps by wall time, so warm-up stays out and the parts still add up.
 * Unless every side has steps, it is the mean over whole runs. `label` may be NULL. */
void kg_add_typical_steps(kg_document *document, const char *label, const kg_runs *const *sides,
                          const char *const *titles, size_t count);

/* A table with a line for each step, or for each run that has none. It starts with the `leading` columns. */
kg_table *kg_add_steps_table(kg_document *document, const kg_column *leading);
/* `labels` fill the leading columns. */
void kg_put_steps(kg_table *table, const kg_runs *runs, const char *const *labels, size_t label_count);
json_object *kg_new_steps(const kg_runs *runs);

#endif
