/* Telling headers, rows and other lines apart. Only this folder needs it. */
#ifndef KG_READERS_TABULAR_HEADER_H
#define KG_READERS_TABULAR_HEADER_H

#include "readers/tabular/layout.h"

/* Opens the table that this line is the header of, if any. Either way `cells` may be overwritten. */
bool kg_take_header(kg_tabular *table, kg_str line);
/* Whether the line heads a table that is none of the format's. Overwrites `cells`. */
bool kg_is_other_header(kg_tabular *table, kg_str line);
/* Takes `cells` as the units of the columns, if that is what they are. */
bool kg_take_units(kg_tabular *table);
/* Splits a line into `cells` as the open table's rows are split. */
void kg_split_row(kg_tabular *table, kg_str line);
/* Whether `cells` has a cell for each column, and a number among them. */
bool kg_is_whole_row(const kg_tabular *table);
/* Whether `cells`, though not a whole row, was meant as one. */
bool kg_is_broken_row(const kg_tabular *table);
bool kg_is_blank_row(const kg_cells *cells);
/* Whether a spreadsheet's user added the row, to sum the others. */
bool kg_is_totals_row(const kg_cells *cells);
/* '.' or ',' when the rows in the source's head show one; '?' when they show none, '!' when both. */
char kg_find_decimal_mark(const kg_tabular *table);
void kg_table_release(kg_tabular *table);

#endif
