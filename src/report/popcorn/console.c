/* Boxes with centred cells, spaced as popcorn's are. */
#include "match/names.h"
#include "report/escape.h"
#include "report/popcorn/popcorn.h"
#include "report/wrap.h"

typedef struct {
    const kg_pop_table *table;
    kg_strs cells; /* the header's, then those shown; chopped and escaped */
    size_t widths[KG_POP_COLUMNS], inner_width;
    kg_arena arena;
} box;

static kg_str escaped(box *b, kg_str text) {
    kg_buf safe = {0};
    kg_buf_char(&safe, '|'); /* the text never starts a line */
    kg_escape_terminal(&safe, text);
    kg_str kept = kg_arena_copy(&b->arena, kg_str_slice(kg_buf_str(&safe), 1, safe.len));
    kg_buf_free(&safe);
    return kept;
}

/* Names that chopping would make look the same are shortened around their difference instead. */
static void tell_names_apart(box *b) {
    const kg_pop_table *table = b->table;
    kg_intern names = {0}, starts = {0}, alike = {0};

    for (size_t i = table->name_column; i < b->cells.count; i += table->columns)
        kg_intern_add(&names, b->cells.items[i]);
    uint32_t *sharers = KG_ARENA_NEW(&b->arena, uint32_t, names.keys.count);
    KG_EACH (name, names.keys)
        sharers[kg_intern_add(&starts, kg_text_start(*name, table->console_letters))]++;
    KG_EACH (name, names.keys)
        if (sharers[kg_intern_find(&starts, kg_text_start(*name, table->console_letters))] > 1)
            kg_intern_add(&alike, *name);
    kg_str *shortened = KG_ARENA_NEW(&b->arena, kg_str, alike.keys.count);
    kg_shorten_names(&b->arena, alike.keys.items, alike.keys.count, table->console_letters, shortened);
    for (size_t i = table->name_column; i < b->cells.count; i += table->columns) {
        uint32_t id = kg_intern_find(&alike, b->cells.items[i]);
        if (id != KG_NO_ID)
            b->cells.items[i] = kg_arena_copy(&b->arena, shortened[id]);
    }

    kg_intern_free(&names);
    kg_intern_free(&starts);
    kg_intern_free(&alike);
}

/* A long title stretches the columns in proportion. */
static void fit_widths(box *b, size_t title_width) {
    size_t columns = b->table->columns, content = 0, stretched = 0;
    for (size_t i = 0; i < b->cells.count; i++)
        b->widths[i % columns] = KG_MAX(b->widths[i % columns], kg_text_width(b->cells.items[i]));
    for (size_t i = 0; i < columns; i++)
        content += b->widths[i];
    size_t gaps = 3 * (columns - 1), wanted = KG_MAX(content + gaps, title_width) - gaps;
    double scale = (double)wanted / (double)content;
    for (size_t i = 0; i < columns; i++) {
        b->widths[i] = (size_t)((double)b->widths[i] * scale);
        stretched += b->widths[i];
    }
    b->widths[columns - 1] += wanted - stretched;
    b->inner_width = wanted + gaps;
}

static void write_centred(kg_buf *out, kg_str text, size_t width) {
    size_t used = kg_text_width(text), spare = width - used;
    size_t left = spare / 2 + (spare % 2 && used % 2 == 0);
    kg_buf_char(out, '|');
    kg_buf_repeat(out, ' ', left + 1);
    kg_buf_add(out, text);
    kg_buf_repeat(out, ' ', spare - left + 1);
}

static void write_rule(kg_buf *out, const size_t *widths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kg_buf_char(out, '+');
        kg_buf_repeat(out, '-', widths[i] + 2);
    }
    kg_buf_lit(out, "+\n");
}

static void write_box(box *b, kg_buf *out) {
    size_t columns = b->table->columns;
    kg_str title = escaped(b, kg_str_of(b->table->title));
    fit_widths(b, kg_text_width(title));
    write_rule(out, &b->inner_width, 1);
    write_centred(out, title, b->inner_width);
    kg_buf_lit(out, "|\n");
    for (size_t i = 0; i < b->cells.count; i += columns) {
        if (i == 0)
            write_rule(out, b->widths, columns);
        for (size_t column = 0; column < columns; column++)
            write_centred(out, b->cells.items[i + column], b->widths[column]);
        kg_buf_lit(out, "|\n");
        if (i == 0)
            write_rule(out, b->widths, columns);
    }
    write_rule(out, b->widths, columns);
}

static void write_table(const kg_pop_table *table, size_t end_rows, kg_buf *out) {
    size_t rows = kg_pop_rows(table);
    bool is_cut = end_rows && rows > 2 * end_rows;
    if (is_cut)
        kg_buf_printf(out, "\n\nDisplaying the most interesting %zu items out of %zu:\n", 2 * end_rows, rows);
    else
        kg_buf_printf(out, "\n\nDisplaying all %zu items:\n", rows);
    box b = {table};
    for (size_t column = 0; column < table->columns; column++)
        KG_PUSH(b.cells, kg_str_of(table->headers[column]));
    for (size_t i = 0; i < table->cells.count; i++)
        if (!is_cut || i / table->columns < end_rows || i / table->columns >= rows - end_rows)
            KG_PUSH(b.cells, table->cells.items[i]);
    tell_names_apart(&b);
    KG_EACH (cell, b.cells)
        *cell = escaped(&b, kg_text_start(*cell, table->console_letters));
    write_box(&b, out);
    KG_FREE(b.cells);
    kg_arena_free(&b.arena);
}

void kg_write_pop_console(const kg_pop_book *book, size_t end_rows, kg_buf *out) {
    KG_EACH (table, book->tables)
        write_table(table, end_rows, out);
    kg_buf_lit(
        out,
        "\nNote: long names are shortened on the console.\nFor full names, write a file with -o or -ot.\n\n");
}
