/* What the JSON reports share. They are built with json-c; each function here takes over the values given. */
#ifndef KG_REPORT_JSON_H
#define KG_REPORT_JSON_H

#include <json-c/json.h>

#include "model/notes.h"
#include "report/table.h"

/* An object that holds the schema's version. */
json_object *kg_report_object(void);
json_object *kg_new_object(void);
json_object *kg_new_array(void);
/* Broken UTF-8 is replaced. */
json_object *kg_new_text(kg_str text);
/* null for a figure that is not finite. */
json_object *kg_new_number(double number);
/* One object for each row, under the columns' keys. */
json_object *kg_new_rows(const kg_table *table);

/* Both return `value`, which may be NULL for null. */
json_object *kg_set(json_object *object, const char *key, json_object *value);
json_object *kg_append(json_object *array, json_object *value);
/* Keeps a finished row as one line of text, which takes a tenth of the memory of its tree. */
void kg_append_row(json_object *array, json_object *row);
/* null for empty text. */
void kg_set_text(json_object *object, const char *key, kg_str text);
void kg_set_word(json_object *object, const char *key, const char *word);
void kg_set_texts(json_object *object, const char *key, const kg_strs *texts);
void kg_set_number(json_object *object, const char *key, double number);
/* "calls" and "total_ns"; where the unit is not time, "total_ns" is null and "total" holds the sum. */
void kg_set_totals(json_object *object, kg_field_type unit, uint64_t calls, int64_t total);
void kg_set_warnings(json_object *object, const kg_notes *warnings);

/* Writes the report, and frees it. */
void kg_finish_report(json_object *report, kg_buf *out);

#endif
