/* One row of a table, split into cells. Only the cells that are asked for are unquoted and trimmed. */
#ifndef KG_SYNTAX_CELLS_H
#define KG_SYNTAX_CELLS_H

#include "base/buffer.h"
#include "base/vec.h"

/* Zeroed means empty. */
typedef struct {
    const char *text;
    kg_ids starts; /* count + 1 offsets; a cell ends one byte before the next starts */
    size_t count;
    bool open_quote; /* the last cell's quote was never closed */
    kg_buf copy;     /* the text of a row that could not be split in place */
} kg_cells;

/* Empty past the last cell. */
static inline kg_str kg_cell(const kg_cells *cells, size_t index) {
    if (index >= cells->count || !cells->text)
        return KG_STR("");
    const uint32_t *start = cells->starts.items + index;
    kg_str cell = {cells->text + start[0], start[1] - start[0] - 1};
    if (cell.len && cell.data[0] == '"')
        cell = (kg_str){cell.data + 1, cell.len - 2};
    return cell.len && (kg_is_space(cell.data[0]) || kg_is_space(cell.data[cell.len - 1])) ? kg_str_trim(cell)
                                                                                           : cell;
}

/* The cells up to the last that is not empty. */
static inline size_t kg_filled_width(const kg_cells *cells) {
    size_t width = cells->count;
    while (width && !kg_cell(cells, width - 1).len)
        width--;
    return width;
}

/* To build a row: clear it, then add each cell, whole or as pieces that kg_cells_add ends. */
void kg_cells_clear(kg_cells *cells);
void kg_cells_add_piece(kg_cells *cells, kg_str piece);
void kg_cells_add(kg_cells *cells, kg_str cell);
void kg_cells_free(kg_cells *cells);

#endif
