/* The cells of the current row as names, numbers, times and shapes. */
#ifndef KG_READERS_TABULAR_VALUES_H
#define KG_READERS_TABULAR_VALUES_H

#include "readers/tabular/layout.h"

/* The first five fail, with the line, on a cell that does not hold what they ask for. */
kg_status kg_table_name(kg_tabular *table, int field, kg_str *name, kg_error *err);
kg_status kg_table_count(kg_tabular *table, int field, uint64_t *count, kg_error *err);
/* The unit is the one in the cell, else the column's, else `unit`, which may be empty. */
kg_status kg_table_time(kg_tabular *table, int field, kg_str unit, int64_t *ns, kg_error *err);
/* The same, and its last digit sets the origin's resolution. */
kg_status kg_table_duration(kg_tabular *table, int field, kg_str unit, int64_t *ns, kg_error *err);
/* Two stamps as a start and a duration. Refuses stamps that have lost their digits. */
kg_status kg_table_span(kg_tabular *table, int start_field, int end_field, kg_str unit, kg_launch *launch,
                        kg_error *err);

/* The number in any column; NAN where it is missing. A unit after it goes to *unit, unless that is NULL. */
kg_status kg_table_real(kg_tabular *table, size_t column, double *value, kg_str *unit, kg_error *err);
/* A column's title with its unit, as in "BW (GB/s)". */
kg_str kg_whole_title(const kg_titled_column *column, kg_arena *arena);

/* Empty, or one of the words that stand for no value: "-", None, n/a, nan. */
bool kg_is_missing(kg_str cell);

/* These are for what only explains a change. They give false, and leave *value, where there is no number. */
bool kg_table_number(kg_tabular *table, kg_str cell, double *value);
bool kg_table_integer(kg_tabular *table, int field, uint64_t *value);
bool kg_table_size(kg_tabular *table, int field, uint32_t *value);
/* `kilo` is what the producer means by KB. */
bool kg_table_bytes(kg_tabular *table, int field, double kilo, uint64_t *bytes);
/* In nanoseconds, unrounded; 0 where there is none. */
double kg_table_statistic(kg_tabular *table, int field, kg_str unit);
/* "(32, 4, 1)", "(32 4 1)" or "32  4  1". */
bool kg_parse_triple(kg_str cell, uint32_t sizes[3]);

/* kg_trace_lane, which is quick when the lane is that of the last row. */
uint32_t kg_table_lane(kg_tabular *table, kg_str device, kg_str stream);
/* Sets the origin's process from the first row that names one. */
void kg_table_take_process(kg_tabular *table, int field);

#endif
