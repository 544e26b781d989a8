#include "syntax/cells.h"

void kg_cells_clear(kg_cells *cells) {
    cells->count = cells->starts.count = cells->copy.len = 0;
    cells->open_quote = false;
    KG_PUSH(cells->starts, 0);
}

/* Every built cell is wrapped in quotes, so that kg_cell leaves its own quotes alone. */
void kg_cells_add_piece(kg_cells *cells, kg_str piece) {
    if (cells->copy.len == KG_LAST(cells->starts))
        kg_buf_char(&cells->copy, '"');
    kg_buf_add(&cells->copy, piece);
}

void kg_cells_add(kg_cells *cells, kg_str cell) {
    kg_cells_add_piece(cells, cell);
    kg_buf_lit(&cells->copy, "\",");
    KG_PUSH(cells->starts, (uint32_t)cells->copy.len);
    cells->text = cells->copy.data;
    cells->count++;
}

void kg_cells_free(kg_cells *cells) {
    KG_FREE(cells->starts);
    kg_buf_free(&cells->copy);
}
