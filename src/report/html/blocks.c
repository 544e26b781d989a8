/* The tables and text that other reports also show, as HTML. */
#include "report/html/sheet.h"

enum { CELL_LETTERS = 200 };

extern const char kg_asset_report_block_html[];

static void set_table(json_object *data, const kg_table *table, size_t most_rows) {
    kg_view view = kg_view_of(table, most_rows);
    KG_EACH (column, view.columns) {
        json_object *entry = kg_add_entry(data, "columns");
        kg_set_word(entry, "title", column->title);
        kg_set_flag(entry, "numeric", column->numeric);
    }
    for (size_t row = 0; row < view.rows; row++) {
        json_object *line = kg_add_entry(data, "rows");
        KG_EACH (column, view.columns) {
            json_object *cell = kg_add_entry(line, "cells");
            bool is_code = !column->numeric && kg_view_field(&view, row, column)->type != KG_FIELD_TEXT;
            kg_set_text(cell, is_code ? "code" : "text",
                        kg_abridge(&view.arena, kg_view_text(&view, row, column), CELL_LETTERS));
            kg_set_flag(cell, "numeric", column->numeric);
        }
    }
    if (view.left_out)
        kg_set_shown(data, "left_out", KG_FIELD_COUNT, (double)view.left_out);
    kg_view_free(&view);
}

void kg_write_html_table(const kg_table *table, size_t most_rows, kg_buf *out) {
    json_object *data = kg_new_object();
    set_table(kg_add_object(data, "table"), table, most_rows);
    kg_fill(kg_asset_report_block_html, data, out);
}

void kg_write_html_block(const kg_block *block, kg_buf *out) {
    json_object *data = kg_new_object();
    switch (block->type) {
    case KG_BLOCK_HEADLINE:
    case KG_BLOCK_SECTION:
    case KG_BLOCK_FOLD:
        kg_set_text(data, "title", block->text);
        break;
    case KG_BLOCK_TEXT:
    case KG_BLOCK_CODE:
        kg_set_word(data, "label", block->label);
        kg_set_text(data, "text", block->text);
        break;
    case KG_BLOCK_LIST:
        kg_set_texts(kg_add_object(data, "list"), "items", &block->items);
        break;
    case KG_BLOCK_YAML:
        kg_set_flag(data, "yaml", true);
        kg_set_text(data, "key", block->text);
        kg_set_texts(data, "lines", &block->items);
        break;
    case KG_BLOCK_TABLE:
        set_table(kg_add_object(data, "table"), &block->table, SIZE_MAX);
        break;
    }
    kg_fill(kg_asset_report_block_html, data, out);
}

void kg_flush_html_blocks(kg_document *document, kg_buf *out) {
    KG_EACH (block, document->blocks)
        kg_write_html_block(*block, out);
    kg_document_free(document);
    *document = (kg_document){0};
}

void kg_set_blocks(json_object *into, const char *key, kg_document *document) {
    kg_buf markup = {0};
    kg_flush_html_blocks(document, &markup);
    kg_set_markup(into, key, &markup);
}
