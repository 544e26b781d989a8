#include "report/view.h"

#include <math.h>
#include <stdio.h>

#include "base/intern.h"
#include "match/names.h"
#include "report/wrap.h"

static kg_shown show_percent(double percent) {
    kg_shown shown;
    bool is_small = percent > 0 && percent < 0.995;
    snprintf(shown.text, sizeof shown.text, percent < 1e9 ? "%.*f%%" : "%.*e%%",
             percent >= 999.95 ? 0 : 1 + is_small, percent);
    return shown;
}

static kg_shown show_size(kg_field_type type, double size) {
    switch (type) {
    case KG_FIELD_TIME:
        return kg_show_time(size);
    case KG_FIELD_BYTES:
        return kg_show_bytes(size);
    case KG_FIELD_PERCENT:
        return show_percent(size);
    case KG_FIELD_MILLIONTHS:
        return show_percent(size / 1e4);
    default:
        return type == KG_FIELD_COUNT && size == floor(size) && size < 1e18 ? kg_show_count((uint64_t)size)
                                                                            : kg_show_amount(size);
    }
}

kg_shown kg_show_number(kg_field_type type, double number, bool is_change) {
    kg_shown shown = {{0}};
    if (!isfinite(number))
        return shown;
    kg_shown size = show_size(type, fabs(number));
    bool reads_as_zero = !strpbrk(size.text, "123456789");
    if (reads_as_zero && is_change)
        return show_size(type, 0);
    snprintf(shown.text, sizeof shown.text, "%s%.40s", number < 0 ? "-" : is_change ? "+" : "", size.text);
    return shown;
}

/* Times and sizes bring their own. */
static const char *with_unit(kg_arena *arena, kg_field_type type, double number, bool is_change,
                             const char *unit) {
    kg_shown shown = kg_show_number(type, number, is_change);
    bool has_unit = type == KG_FIELD_AMOUNT && shown.text[0] && unit && unit[0];
    return kg_arena_printf(arena, "%s%s%s", shown.text, has_unit ? " " : "", has_unit ? unit : "");
}

const char *kg_show_quantity(kg_arena *arena, const kg_metric *metric, double value, bool is_change) {
    return with_unit(arena, kg_type_of_metric(metric), value, is_change,
                     metric->of_suite ? metric->unit.data : NULL);
}

kg_str kg_abridge(kg_arena *arena, kg_str text, size_t width) {
    text = kg_str_slice(text, 0, 8 * width + 8); /* combining marks take bytes and no columns */
    if (kg_text_width(text) <= width)
        return text;
    return kg_str_of(kg_arena_printf(arena, "%.*s…", KG_FMT(kg_text_start(text, width - 1))));
}

static size_t source_row(const kg_view *view, size_t row) {
    return row < view->body_rows ? row : row + view->left_out - view->table->omitted;
}

const kg_field *kg_view_field(const kg_view *view, size_t row, const kg_view_column *column) {
    return kg_table_at(view->table, source_row(view, row), column->source);
}

static kg_str *text_at(const kg_view *view, size_t row, const kg_view_column *column) {
    return &view->texts[row * view->table->columns.count + column->source];
}

kg_str kg_view_text(const kg_view *view, size_t row, const kg_view_column *column) {
    return *text_at(view, row, column);
}

kg_str kg_view_detail(const kg_view *view, size_t row) {
    size_t source = source_row(view, row);
    return source < view->table->details.count ? view->table->details.items[source] : KG_STR("");
}

static void add_column(kg_view *view, size_t source) {
    const kg_column *given = &view->table->columns.items[source];
    kg_view_column column = {.source = source, .title = given->title, .spare = given->spare};
    bool has_text = false;
    for (size_t row = 0; row < view->rows; row++) {
        const kg_field *field = kg_view_field(view, row, &column);
        kg_str *text = text_at(view, row, &column);
        const kg_field *above = row ? kg_view_field(view, row - 1, &column) : NULL;
        if (above && kg_field_is_number(field) && above->type == field->type &&
            above->number == field->number && above->unit == field->unit &&
            above->is_change == field->is_change) {
            *text = *text_at(view, row - 1, &column);
        } else if (kg_field_is_number(field)) {
            *text =
                kg_str_of(with_unit(&view->arena, field->type, field->number, field->is_change, field->unit));
            column.numeric = true;
        } else {
            *text = field->text;
            column.has_names |= field->type == KG_FIELD_NAME && text->len;
        }
        has_text |= text->len > 0;
    }
    if (has_text)
        KG_PUSH(view->columns, column);
}

kg_view kg_view_of(const kg_table *table, size_t most_rows) {
    size_t body = kg_table_rows(table) - table->footers;
    kg_view view = {.table = table, .body_rows = KG_MIN(body, KG_MIN(table->shown, most_rows))};
    view.left_out = body - view.body_rows + table->omitted;
    view.rows = view.body_rows + table->footers;
    view.texts = KG_ARENA_NEW(&view.arena, kg_str, view.rows * table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].title)
            add_column(&view, i);
    return view;
}

void kg_view_shorten_names(kg_view *view, size_t width) {
    kg_intern names = {0};
    KG_EACH (name, view->table->namesakes)
        kg_intern_add(&names, *name);
    KG_EACH (column, view->columns)
        for (size_t row = 0; row < view->rows; row++)
            if (kg_view_field(view, row, column)->type == KG_FIELD_NAME)
                kg_intern_add(&names, kg_view_text(view, row, column));
    kg_str *shortened = KG_NEW(kg_str, names.keys.count);
    kg_shorten_names(&view->arena, names.keys.items, names.keys.count, width, shortened);
    KG_EACH (column, view->columns)
        for (size_t row = 0; row < view->rows; row++)
            if (kg_view_field(view, row, column)->type == KG_FIELD_NAME) {
                kg_str *text = text_at(view, row, column);
                *text = kg_arena_copy(&view->arena, shortened[kg_intern_find(&names, *text)]);
            }
    free(shortened);
    kg_intern_free(&names);
}

void kg_view_free(kg_view *view) {
    KG_FREE(view->columns);
    kg_arena_free(&view->arena);
}
