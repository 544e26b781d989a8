/* The tables and text that other reports also show, as HTML. */
#include "report/html/sheet.h"

enum { CELL_LETTERS = 200 };

void kg_write_html_table(const kg_table *table, size_t most_rows, kg_buf *out) {
    kg_view view = kg_view_of(table, most_rows);
    kg_buf_lit(out, "<div class=\"scroll\"><table class=\"plain\"><thead><tr>");
    KG_EACH (column, view.columns) {
        kg_buf_add(out, column->numeric ? KG_STR("<th class=\"n\">") : KG_STR("<th>"));
        kg_html_wrap(out, "", kg_str_of(column->title), "</th>");
    }
    kg_buf_lit(out, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < view.rows; row++) {
        kg_buf_lit(out, "<tr>");
        KG_EACH (column, view.columns) {
            kg_field_type type = kg_view_field(&view, row, column)->type;
            kg_str text = kg_abridge(&view.arena, kg_view_text(&view, row, column), CELL_LETTERS);
            if (column->numeric)
                kg_html_wrap(out, "<td class=\"n\">", text, "</td>");
            else if (type == KG_FIELD_TEXT)
                kg_html_wrap(out, "<td>", text, "</td>");
            else
                kg_html_wrap(out, "<td><code>", text, "</code></td>");
        }
        kg_buf_lit(out, "</tr>\n");
    }
    kg_buf_lit(out, "</tbody></table></div>\n");
    if (view.left_out)
        kg_buf_printf(out, "<p class=\"hint\">and %s more</p>\n", kg_show_count(view.left_out).text);
    kg_view_free(&view);
}

static void write_text(const kg_block *block, kg_buf *out) {
    kg_buf_lit(out, "<p>");
    if (block->label)
        kg_html_wrap(out, "<b>", kg_str_of(block->label), ":</b> ");
    kg_html_wrap(out, "", block->text, "</p>\n");
}

void kg_write_html_block(const kg_block *block, kg_buf *out) {
    switch (block->type) {
    case KG_BLOCK_HEADLINE:
    case KG_BLOCK_SECTION:
    case KG_BLOCK_FOLD:
        kg_html_wrap(out, "<h2>", block->text, "</h2>\n");
        break;
    case KG_BLOCK_TEXT:
    case KG_BLOCK_CODE:
        write_text(block, out);
        break;
    case KG_BLOCK_LIST:
        kg_buf_lit(out, "<ul class=\"sentences\">");
        KG_EACH (item, block->items)
            kg_html_wrap(out, "<li>", *item, "</li>\n");
        kg_buf_lit(out, "</ul>\n");
        break;
    case KG_BLOCK_YAML:
        kg_html_wrap(out, "<pre tabindex=\"0\"><code>", block->text, "\n");
        KG_EACH (line, block->items)
            kg_html_wrap(out, "", *line, "\n");
        kg_buf_lit(out, "</code></pre>\n");
        break;
    case KG_BLOCK_TABLE:
        kg_write_html_table(&block->table, SIZE_MAX, out);
        break;
    }
}

void kg_flush_html_blocks(kg_document *document, kg_buf *out) {
    KG_EACH (block, document->blocks)
        kg_write_html_block(*block, out);
    kg_document_free(document);
    *document = (kg_document){0};
}
