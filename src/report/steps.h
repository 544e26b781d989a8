/* Tables of step figures. */
#ifndef KG_REPORT_STEPS_H
#define KG_REPORT_STEPS_H

#include "analysis/steps.h"
#include "report/document.h"
#include "report/json.h"

/* A fold with a line for each figure, and a column for each side's typical step; `titles` names them. `label`
 * may be NULL. */
void kg_add_typical_steps(kg_document *document, const char *label, const kg_runs *const *sides,
                          const char *const *titles, size_t count);

/* A table with a line for each step, or for each run that has none. It starts with the `leading` columns. */
kg_table *kg_add_steps_table(kg_document *document, const kg_column *leading);
/* `labels` fill the leading columns. */
void kg_put_steps(kg_table *table, const kg_runs *runs, const char *const *labels, size_t label_count);
json_object *kg_new_steps(const kg_runs *runs);

#endif
