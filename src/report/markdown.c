/* A document as GitHub-flavoured Markdown, within a size. */
#include "report/document.h"
#include "report/escape.h"
#include "report/view.h"

enum {
    NAME_WIDTH = 64,
    CELL_WIDTH = 200,
    TEXT_WIDTH = 2000,
    MOST_ROWS = 2048,
    LEAST_ROWS = 4,
    END_BYTES = 200
};

typedef struct {
    kg_buf *out;
    size_t most_rows;
    const kg_table *lead; /* the first table is the last to be cut */
    size_t lead_rows, lead_bytes;
    bool in_fold;
    kg_arena arena;
} page;

static void write_prose(page *p, kg_str text, bool in_table) {
    kg_escape_markdown(p->out, kg_abridge(&p->arena, text, TEXT_WIDTH), in_table);
}

static void write_left_out(page *p, size_t count, bool for_size, const char *hint) {
    if (!count)
        return;
    kg_buf_printf(p->out, "\n%s more left out", kg_show_count(count).text);
    if (for_size || hint) {
        kg_buf_lit(p->out, "; ");
        write_prose(p, kg_str_of(for_size ? "the JSON report has everything" : hint), false);
    }
    kg_buf_lit(p->out, ".\n");
}

static void write_field(page *p, const kg_field *field, kg_str text, bool in_table) {
    if (!text.len)
        return;
    const char *emphasis = field->tone == KG_TONE_BAD ? "**" : "";
    kg_buf_add(p->out, kg_str_of(emphasis));
    text = kg_abridge(&p->arena, text, CELL_WIDTH);
    if (field->type == KG_FIELD_NAME || field->type == KG_FIELD_CODE) {
        kg_escape_markdown_code(p->out, text, in_table);
    } else if (field->type == KG_FIELD_TEXT) {
        write_prose(p, text, in_table);
    } else { /* a no-break space keeps a number with its unit */
        kg_buf_add(p->out, kg_str_split(&text, ' '));
        kg_buf_add(p->out, kg_str_of(text.len ? "\xC2\xA0" : ""));
        write_prose(p, text, in_table); /* a suite's unit is text from a file */
    }
    kg_buf_add(p->out, kg_str_of(emphasis));
}

static void write_row(page *p, const kg_view *view, size_t row) {
    KG_EACH (column, view->columns) {
        kg_buf_lit(p->out, "| ");
        write_field(p, kg_view_field(view, row, column), kg_view_text(view, row, column), true);
        kg_buf_char(p->out, ' ');
    }
    kg_buf_lit(p->out, "|\n");
}

/* Under the table, where a line has the comment's whole width. */
static void write_details(page *p, const kg_view *view) {
    bool first = true;
    for (size_t row = 0; row < view->rows; row++) {
        if (!kg_view_detail(view, row).len)
            continue;
        kg_buf_add(p->out, first ? KG_STR("\n- ") : KG_STR("- "));
        write_field(p, kg_view_field(view, row, view->columns.items),
                    kg_view_text(view, row, view->columns.items), false);
        kg_buf_lit(p->out, ": ");
        write_prose(p, kg_view_detail(view, row), false);
        kg_buf_char(p->out, '\n');
        first = false;
    }
}

static void write_table(page *p, const kg_table *table) {
    p->lead = p->lead ? p->lead : table;
    size_t start = p->out->len, most_rows = table == p->lead ? p->lead_rows : p->most_rows;
    kg_view view = kg_view_of(table, most_rows);
    kg_view_shorten_names(&view, NAME_WIDTH);
    if (view.columns.count) {
        KG_EACH (column, view.columns) {
            kg_buf_lit(p->out, "| ");
            write_prose(p, kg_str_of(column->title), true);
            kg_buf_char(p->out, ' ');
        }
        kg_buf_lit(p->out, "|\n");
        KG_EACH (column, view.columns)
            kg_buf_add(p->out, column->numeric ? KG_STR("|--:") : KG_STR("|:--"));
        kg_buf_lit(p->out, "|\n");
        for (size_t row = 0; row < view.rows; row++)
            write_row(p, &view, row);
        write_details(p, &view);
    }
    write_left_out(p, view.left_out,
                   most_rows < kg_table_rows(table) - table->footers && most_rows < table->shown,
                   table->hint);
    if (table == p->lead)
        p->lead_bytes = p->out->len - start;
    kg_view_free(&view);
}

static void write_items(page *p, const kg_block *block) {
    bool is_yaml = block->type == KG_BLOCK_YAML;
    size_t count = KG_MIN(block->items.count, p->most_rows);
    if (is_yaml)
        kg_buf_printf(p->out, "```yaml\n%.*s%s", KG_FMT(block->text), block->text.len ? "\n" : "");
    for (size_t i = 0; i < count; i++) {
        kg_buf_add(p->out, is_yaml ? block->items.items[i] : KG_STR("- "));
        if (!is_yaml)
            write_prose(p, block->items.items[i], false);
        kg_buf_char(p->out, '\n');
    }
    if (is_yaml)
        kg_buf_lit(p->out, "```\n");
    write_left_out(p, block->items.count - count, true, NULL);
}

static void close_fold(page *p) {
    if (p->in_fold)
        kg_buf_lit(p->out, "</details>\n\n");
    p->in_fold = false;
}

/* Markdown is not read inside <summary>; <code> still keeps a title's mentions from linking. */
static void open_fold(page *p, const kg_block *block) {
    kg_buf_lit(p->out, "<details><summary>");
    if (block->label) {
        kg_buf_lit(p->out, "<code>");
        kg_escape_html(p->out, kg_abridge(&p->arena, kg_str_of(block->label), CELL_WIDTH));
        kg_buf_lit(p->out, "</code>: ");
    }
    kg_escape_html(p->out, block->text);
    kg_buf_lit(p->out, "</summary>\n");
    p->in_fold = true;
}

static void write_line(page *p, const char *lead, const kg_block *block) {
    const char *emphasis = block->type == KG_BLOCK_TEXT ? "**" : "";
    kg_buf_add(p->out, kg_str_of(lead));
    if (block->label) {
        kg_buf_add(p->out, kg_str_of(emphasis));
        write_prose(p, kg_str_of(block->label), false);
        kg_buf_printf(p->out, ":%s ", emphasis);
    }
    write_prose(p, block->text, false);
    kg_buf_char(p->out, '\n');
}

static void write_block(page *p, const kg_block *block) {
    static const char *const headlines[] = {"### ", "### ✅ ", "### ❌ ", "### ⚠️ "};
    switch (block->type) {
    case KG_BLOCK_HEADLINE:
        write_line(p, headlines[block->tone], block);
        break;
    case KG_BLOCK_SECTION:
        close_fold(p);
        write_line(p, "#### ", block);
        break;
    case KG_BLOCK_FOLD:
        close_fold(p);
        open_fold(p, block);
        break;
    case KG_BLOCK_TEXT:
        write_line(p, "", block);
        break;
    case KG_BLOCK_CODE:
        kg_escape_markdown_code(p->out, kg_abridge(&p->arena, block->text, TEXT_WIDTH), false);
        kg_buf_char(p->out, '\n');
        break;
    case KG_BLOCK_LIST:
    case KG_BLOCK_YAML:
        write_items(p, block);
        break;
    case KG_BLOCK_TABLE:
        write_table(p, &block->table);
        break;
    }
    kg_buf_char(p->out, '\n');
}

/* Writes whole blocks until one would pass `end`, and returns how many were left. */
static size_t write_blocks(page *p, const kg_document *document, size_t end) {
    for (size_t i = 0; i < document->blocks.count; i++) {
        size_t before = p->out->len;
        bool was_in_fold = p->in_fold;
        write_block(p, document->blocks.items[i]);
        if (p->out->len + END_BYTES > end) {
            kg_buf_set_len(p->out, before);
            p->in_fold = was_in_fold;
            return document->blocks.count - i;
        }
    }
    return 0;
}

void kg_write_markdown(const kg_document *document, size_t budget, kg_buf *out) {
    size_t start = out->len;
    page p = {.out = out, .most_rows = MOST_ROWS, .lead_rows = MOST_ROWS};
    size_t left = write_blocks(&p, document, start + budget);
    while (left && p.most_rows > LEAST_ROWS) {
        if (p.lead_bytes > budget / 3 * 2 && p.lead_rows > LEAST_ROWS)
            p.lead_rows -= p.lead_rows / 4;
        else
            p.most_rows /= 2;
        p.in_fold = false;
        kg_buf_set_len(out, start);
        left = write_blocks(&p, document, start + budget);
    }
    close_fold(&p);
    if (left)
        kg_buf_printf(out, "%zu more tables and paragraphs left out; the JSON report has everything.\n\n",
                      left);
    if (out->len > start)
        kg_buf_set_len(out, out->len - 1);
    kg_arena_free(&p.arena);
}
