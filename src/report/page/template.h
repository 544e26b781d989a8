/* Fills a page's markup, which lives in assets, from JSON values. The syntax is a part of Mustache's:
 *
 *   {{key}}              text, escaped; {{.}} is the current item of a list
 *   {{&key}}             markup that was filled earlier
 *   {{#key}}...{{/key}}  once for each item of a list, once inside an object, or if the value is not empty
 *   {{^key}}...{{/key}}  if it is absent, empty, false or 0
 *
 * A key is looked for only in the innermost object. Indentation and empty lines are dropped. */
#ifndef KG_REPORT_PAGE_TEMPLATE_H
#define KG_REPORT_PAGE_TEMPLATE_H

#include "report/json.h"

/* Each of these takes over `data`. */
void kg_fill(const char *markup, json_object *data, kg_buf *out);
void kg_set_filled(json_object *into, const char *key, const char *markup, json_object *data);

/* Leaves *markup empty. */
void kg_set_markup(json_object *into, const char *key, kg_buf *markup);
void kg_set_flag(json_object *into, const char *key, bool flag);
void kg_set_format(json_object *into, const char *key, const char *format, ...) KG_PRINTF(3, 4);
/* As people see it; empty for NAN. */
void kg_set_shown(json_object *into, const char *key, kg_field_type type, double number);
void kg_set_shown_change(json_object *into, const char *key, kg_field_type type, double change);
/* Each returns a new object: under the key, or at the end of the list under the key. */
json_object *kg_add_object(json_object *into, const char *key);
json_object *kg_add_entry(json_object *into, const char *key);

#endif
