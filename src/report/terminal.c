/* A document as aligned text that fits the width. */
#include "report/document.h"
#include "report/escape.h"
#include "report/view.h"
#include "report/wrap.h"

enum {
    GAP = 2,
    INDENT = 2,
    GOOD_NAME_WIDTH = 36,
    LEAST_TEXT_WIDTH = 8,
    MOST_TEXT_WIDTH = 44,
    MOST_ITEMS = 20
};

typedef struct {
    kg_buf *out;
    kg_terminal_style style;
} screen;

static const char *tone_code(kg_tone tone, const char *plain) {
    static const char *const codes[] = {NULL, "1;32", "1;31", "1;33"};
    return tone == KG_TONE_PLAIN ? plain : codes[tone];
}

/* Colours what was written from `start` on. Afterwards, so that the codes are never measured as text. */
static void paint(const screen *s, size_t start, const char *code) {
    if (!s->style.colour || !code || start == s->out->len)
        return;
    kg_buf text = {0};
    kg_buf_add(&text, kg_str_slice(kg_buf_str(s->out), start, s->out->len));
    kg_str body = kg_buf_str(&text);
    bool ends_line = kg_str_take_suffix(&body, "\n");
    kg_buf_set_len(s->out, start);
    kg_buf_printf(s->out, "\033[%sm%.*s\033[0m%s", code, KG_FMT(body), ends_line ? "\n" : "");
    kg_buf_free(&text);
}

static void write_wrapped(const screen *s, const char *lead, kg_str text, const char *code) {
    size_t start = s->out->len;
    kg_buf_add(s->out, kg_str_of(lead));
    kg_wrap(s->out, text, KG_MIN(strlen(lead), 2 * INDENT), s->style.width);
    paint(s, start, code);
}

static void write_left_out(const screen *s, size_t count, const char *hint) {
    if (!count)
        return;
    kg_buf text = {0};
    kg_buf_printf(&text, "and %s more%s%s", kg_show_count(count).text, hint ? "; " : "", hint ? hint : "");
    write_wrapped(s, "  ", kg_buf_str(&text), "2");
    kg_buf_free(&text);
}

/* Then it is shown as it is, at a column a byte. */
static bool is_plain(kg_str text) {
    return kg_terminal_plain_length(text) == text.len;
}

static size_t escaped_width(kg_str text) {
    if (is_plain(text))
        return text.len;
    kg_buf safe = {0};
    kg_escape_terminal(&safe, text);
    size_t width = kg_text_width(kg_buf_str(&safe));
    kg_buf_free(&safe);
    return width;
}

static size_t natural_width(const kg_view *view, const kg_view_column *column) {
    size_t width = escaped_width(kg_str_of(column->title));
    kg_str last = {0};
    for (size_t row = 0; row < view->rows; row++) {
        kg_str text = kg_view_text(view, row, column);
        if (text.data != last.data || text.len != last.len)
            width = KG_MAX(width, escaped_width(last = text));
    }
    return width;
}

static size_t line_width(const size_t *widths, size_t count) {
    size_t total = INDENT;
    for (size_t i = 0; i < count; i++)
        total += widths[i] ? widths[i] + GAP : 0;
    return total - GAP;
}

/* Drops the most spare columns, or else takes one off the widest text. */
static bool narrow(const kg_view *view, size_t *widths) {
    unsigned spare = 0;
    size_t widest = KG_NOT_FOUND;
    const kg_view_column *columns = view->columns.items;
    for (size_t i = 0; i < view->columns.count; i++) {
        spare = widths[i] ? KG_MAX(spare, columns[i].spare) : spare;
        if (!columns[i].numeric && widths[i] > (widest == KG_NOT_FOUND ? LEAST_TEXT_WIDTH : widths[widest]))
            widest = i;
    }
    for (size_t i = 0; i < view->columns.count && spare; i++)
        widths[i] = columns[i].spare == spare ? 0 : widths[i];
    if (!spare && widest != KG_NOT_FOUND)
        widths[widest]--;
    return spare || widest != KG_NOT_FOUND;
}

/* A width of 0 hides the column. Names get the room that the others leave. */
static size_t *fit_columns(kg_view *view, size_t available) {
    size_t count = view->columns.count, name_columns = 0, name_width = available;
    size_t *widths = KG_ARENA_NEW(&view->arena, size_t, count),
           *naturals = KG_ARENA_NEW(&view->arena, size_t, count);
    const kg_view_column *columns = view->columns.items;
    for (size_t i = 0; i < count; i++) {
        naturals[i] = natural_width(view, &columns[i]);
        widths[i] = KG_MIN(naturals[i], columns[i].has_names ? GOOD_NAME_WIDTH : MOST_TEXT_WIDTH);
    }
    while (line_width(widths, count) > available && narrow(view, widths))
        continue;
    size_t room = available - KG_MIN(available, line_width(widths, count));
    for (size_t i = 0; i < count; i++)
        name_columns += columns[i].has_names && widths[i];
    for (size_t i = 0; i < count && name_columns; i++)
        if (columns[i].has_names && widths[i]) {
            widths[i] += room / name_columns;
            name_width = KG_MIN(name_width, widths[i]);
        }
    kg_view_shorten_names(view, name_width);
    for (size_t i = 0; i < count; i++) {
        size_t natural = !widths[i]             ? 0
                         : columns[i].has_names ? natural_width(view, &columns[i])
                                                : naturals[i];
        room = available - KG_MIN(available, line_width(widths, count));
        widths[i] = KG_MIN(natural, widths[i] + (name_columns ? 0 : room));
    }
    return widths;
}

static void write_cell(const screen *s, kg_view *view, kg_str text, size_t width, bool right,
                       const char *code) {
    kg_buf safe = {0};
    kg_str fitted = text;
    if (text.len > width || !is_plain(text)) {
        kg_escape_terminal(&safe, text);
        fitted = kg_abridge(&view->arena, kg_buf_str(&safe), width);
    }
    size_t padding = width - kg_text_width(fitted);
    kg_buf_repeat(s->out, ' ', GAP + (right ? padding : 0));
    size_t start = s->out->len;
    kg_buf_add(s->out, fitted);
    paint(s, start, code);
    kg_buf_repeat(s->out, ' ', right ? 0 : padding);
    kg_buf_free(&safe);
}

static void end_line(kg_buf *out) {
    while (out->len && out->data[out->len - 1] == ' ')
        kg_buf_set_len(out, out->len - 1);
    kg_buf_char(out, '\n');
}

static void write_row(const screen *s, kg_view *view, const size_t *widths, size_t row) {
    KG_EACH (column, view->columns)
        if (widths[column - view->columns.items])
            write_cell(s, view, kg_view_text(view, row, column), widths[column - view->columns.items],
                       column->numeric, tone_code(kg_view_field(view, row, column)->tone, NULL));
    end_line(s->out);
    if (kg_view_detail(view, row).len)
        write_wrapped(s, "    ", kg_view_detail(view, row), "2");
}

static void write_table(const screen *s, const kg_table *table) {
    kg_view view = kg_view_of(table, SIZE_MAX);
    const size_t *widths = fit_columns(&view, s->style.width);
    KG_EACH (column, view.columns)
        if (widths[column - view.columns.items])
            write_cell(s, &view, kg_str_of(column->title), widths[column - view.columns.items],
                       column->numeric, "4");
    if (view.rows)
        end_line(s->out);
    for (size_t row = 0; row < view.body_rows; row++)
        write_row(s, &view, widths, row);
    write_left_out(s, view.left_out, table->hint);
    for (size_t row = view.body_rows; row < view.rows; row++)
        write_row(s, &view, widths, row);
    kg_view_free(&view);
}

static void write_labelled(const screen *s, const kg_block *block, const char *code) {
    kg_buf text = {0};
    kg_buf_printf(&text, "%s%s%.*s", block->label ? block->label : "", block->label ? ": " : "",
                  KG_FMT(block->text));
    write_wrapped(s, "", kg_buf_str(&text), tone_code(block->tone, code));
    kg_buf_free(&text);
}

/* Never wrapped or indented, so that it can be pasted. */
static void write_yaml(const screen *s, const kg_block *block) {
    if (block->text.len)
        kg_buf_printf(s->out, "%.*s\n", KG_FMT(block->text));
    for (size_t i = 0; i < block->items.count; i++)
        kg_buf_printf(s->out, "%.*s\n", KG_FMT(block->items.items[i]));
}

static void write_block(const screen *s, const kg_block *block) {
    switch (block->type) {
    case KG_BLOCK_HEADLINE:
    case KG_BLOCK_SECTION:
    case KG_BLOCK_FOLD:
        write_labelled(s, block, "1");
        break;
    case KG_BLOCK_TEXT:
        write_labelled(s, block, NULL);
        break;
    case KG_BLOCK_CODE:
        write_wrapped(s, "  ", block->text, NULL);
        break;
    case KG_BLOCK_LIST:
        for (size_t i = 0; i < KG_MIN(block->items.count, MOST_ITEMS); i++)
            write_wrapped(s, "  - ", block->items.items[i], NULL);
        write_left_out(s, block->items.count - KG_MIN(block->items.count, MOST_ITEMS), NULL);
        break;
    case KG_BLOCK_YAML:
        write_yaml(s, block);
        break;
    case KG_BLOCK_TABLE:
        write_table(s, &block->table);
        break;
    }
}

static bool is_title(kg_block_type type) {
    return type == KG_BLOCK_SECTION || type == KG_BLOCK_FOLD;
}

static bool needs_gap(kg_block_type before, kg_block_type type) {
    if (is_title(type) || before == KG_BLOCK_TABLE || before == KG_BLOCK_YAML)
        return true;
    return type == KG_BLOCK_TABLE && !is_title(before);
}

void kg_write_terminal(const kg_document *document, kg_terminal_style style, kg_buf *out) {
    screen s = {out, style};
    KG_EACH (block, document->blocks) {
        if (block != document->blocks.items && needs_gap(block[-1]->type, (*block)->type))
            kg_buf_char(out, '\n');
        write_block(&s, *block);
    }
}
