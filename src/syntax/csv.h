/* A streaming CSV scanner that also takes what profilers really write: quotes that nobody escaped, and
 * program output between the rows. A stray quote never affects a later line. */
#ifndef KG_SYNTAX_CSV_H
#define KG_SYNTAX_CSV_H

#include "syntax/cells.h"
#include "syntax/lines.h"

/* Like kg_lines_next, and splits the record. A quoted cell may hold line breaks: then `lines->text` has them
 * too, and `lines->number` is that of the record's last line. The cells are valid until the next call. */
kg_status kg_csv_next(kg_lines *lines, char separator, kg_cells *cells, kg_error *err);

/* Splits one record that is already in memory. */
void kg_csv_split(kg_str record, char separator, kg_cells *cells);

#endif
