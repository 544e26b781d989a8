/* What was read: its kind of rows, paths, reading, format, devices and commit. */
#ifndef KG_REPORT_INPUTS_H
#define KG_REPORT_INPUTS_H

#include "analysis/runs.h"
#include "report/document.h"
#include "report/json.h"

/* How their totals are shown. */
kg_field_type kg_unit_of_runs(const kg_runs *runs);
/* Such as "kernel", "function" or "host operator". */
const char *kg_row_noun(const kg_origin *origin, kg_kind kind);

kg_table *kg_add_inputs_table(kg_document *document);
void kg_put_input(kg_document *document, kg_table *table, const char *role, const kg_runs *runs);
json_object *kg_new_input(const kg_runs *runs);

#endif
