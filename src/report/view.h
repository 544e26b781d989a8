/* The part of a table that people see, as text. The terminal and Markdown share it. */
#ifndef KG_REPORT_VIEW_H
#define KG_REPORT_VIEW_H

#include "base/quantity.h"
#include "report/table.h"

typedef struct {
    size_t source; /* in the table */
    const char *title;
    bool numeric, has_names;
    unsigned spare;
} kg_view_column;

typedef struct {
    const kg_table *table;
    KG_VEC(kg_view_column) columns; /* those with a title and with something in them */
    size_t body_rows, rows;         /* the footers follow the body */
    size_t left_out;
    kg_str *texts; /* by row, then by the table's column; not escaped */
    kg_arena arena;
} kg_view;

kg_view kg_view_of(const kg_table *table, size_t most_rows);
void kg_view_shorten_names(kg_view *view, size_t width);
const kg_field *kg_view_field(const kg_view *view, size_t row, const kg_view_column *column);
kg_str kg_view_text(const kg_view *view, size_t row, const kg_view_column *column);
/* Empty when the row has none. */
kg_str kg_view_detail(const kg_view *view, size_t row);
void kg_view_free(kg_view *view);

/* Empty for NAN. */
kg_shown kg_show_number(kg_field_type type, double number, bool is_change);
/* The same for a value of a metric, with a suite's unit. */
const char *kg_show_quantity(kg_arena *arena, const kg_metric *metric, double value, bool is_change);
/* At most `width` columns, with an ellipsis where text was cut. */
kg_str kg_abridge(kg_arena *arena, kg_str text, size_t width);

#endif
