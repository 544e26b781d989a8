/* Tables drawn for a terminal: columns lined up with spaces, or ruled with pipes. */
#ifndef KG_SYNTAX_COLUMNS_H
#define KG_SYNTAX_COLUMNS_H

#include "syntax/cells.h"

/* Counted in characters. */
typedef struct {
    size_t from, to;
} kg_extent;

typedef KG_VEC(kg_extent) kg_extents;

/* The line, or a copy of it without the colour codes of a log and the no-break spaces of a web page. */
kg_str kg_plain_line(kg_str line, kg_buf *copy);

/* A line of dashes, such as "----  ---" or "+----+---+". */
bool kg_is_rule(kg_str line);

/* Splits "| a | b |". A pipe without a space on each side is text. Any other line is one cell. */
void kg_split_piped(kg_str line, kg_cells *cells);

/* Splits at each gap of two or more spaces. */
void kg_split_at_gaps(kg_str line, kg_cells *cells);
/* Where the titles of a header, or the dashes of the rule under it, lie. */
void kg_find_extents(kg_str line, kg_extents *extents);
/* Gives a cell for each column up to the last word, blank ones too, when the line's words lie under the
 * columns. When they do not, it splits at the gaps. The last column takes the rest of the line. */
void kg_split_aligned(kg_str line, const kg_extents *columns, kg_cells *cells);

#endif
