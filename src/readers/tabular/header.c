#include "readers/tabular/header.h"

#include "base/number.h"
#include "syntax/csv.h"
#include "syntax/numerals.h"

enum { MOST_COLUMNS = 100000, LONGEST_UNIT = 24 };

static const char separators[] = {',', ';', '\t', KG_PIPED, KG_ALIGNED};

/* Bytes past ASCII are kept for the micro sign. */
static bool is_key_byte(char c) {
    return kg_is_alpha(c) || kg_is_digit(c) || c == '%' || (c & 0x80);
}

static kg_str key_of(kg_arena *arena, kg_str title) {
    char *key = KG_ARENA_NEW(arena, char, title.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < title.len; i++)
        if (is_key_byte(title.data[i]))
            key[len++] = kg_lower(title.data[i]);
    return (kg_str){key, len};
}

/* "Start (ns)" and "Duration [us]" have a unit; "Time(%)" and "TCC_HIT[3]" are titles as they stand. */
static kg_titled_column column_of_title(kg_arena *arena, kg_str cell) {
    kg_titled_column column = {kg_arena_copy(arena, cell), .unit = KG_STR("")};
    kg_str title = column.title;
    char opener = kg_str_ends(title, ")") ? '(' : '[';
    const char *open = opener == '(' || kg_str_ends(title, "]") ? kg_str_last(title, opener) : NULL;
    if (open && open > title.data && !kg_is_digit(open[1]) && !(opener == '(' && open[1] == '%')) {
        column.unit = kg_str_trim(kg_str_between(open + 1, title.data + title.len - 1));
        column.title = kg_str_trim(kg_str_between(title.data, open));
    }
    column.key = key_of(arena, column.title);
    return column;
}

/* A bare "s" needs a mark before it, or "durations" would be in seconds. */
static bool ends_in_time_unit(const kg_titled_column *column, kg_str unit) {
    int shift;
    kg_str title = column->title;
    return kg_parse_time_unit(unit, &shift) && (unit.len > 1 || !kg_is_alpha(title.data[title.len - 2]));
}

/* Leaves in *unit what the key has after the wanted title. "callsdevice" stands for "Calls (device)". */
static bool has_title(const kg_titled_column *column, kg_str wanted, unsigned flags, kg_str *unit) {
    kg_str key = column->key;
    size_t shared = KG_MIN(key.len, wanted.len);
    if (!shared || key.data[0] != wanted.data[0] || memcmp(key.data, wanted.data, shared))
        return false;
    *unit = kg_str_slice(key, shared, key.len);
    if (key.len < wanted.len)
        return kg_str_equal(column->unit, kg_str_slice(wanted, shared, wanted.len));
    return !unit->len || ((flags & KG_TIMED) && ends_in_time_unit(column, *unit));
}

static uint32_t find_column(const kg_tabular *table, const kg_column_role *field, kg_str *unit) {
    for (kg_str titles = kg_str_of(field->titles); titles.len;) {
        kg_str wanted = kg_str_split(&titles, '|');
        for (uint32_t i = 0; i < table->columns.count; i++)
            if (has_title(&table->columns.items[i], wanted, field->flags, unit))
                return i;
    }
    return KG_ABSENT;
}

static bool take_layout(kg_tabular *table, const kg_layout *layout) {
    kg_str units[KG_MAX_FIELDS] = {{0}};
    memset(table->column_of, 0xFF, sizeof table->column_of);
    for (size_t i = 0; i < layout->field_count; i++) {
        table->column_of[i] = find_column(table, &layout->fields[i], &units[i]);
        if (table->column_of[i] == KG_ABSENT && (layout->fields[i].flags & KG_NEEDED))
            return false;
    }
    if (layout->fits && !layout->fits(table))
        return false;
    table->layout = layout;
    table->least_cells = layout->ragged ? 0 : table->columns.count;
    for (size_t i = 0; i < layout->field_count; i++) {
        if (table->column_of[i] >= table->columns.count)
            continue;
        kg_titled_column *column = &table->columns.items[table->column_of[i]];
        column->wanted = true;
        column->unit = units[i].len ? units[i] : column->unit;
        if (layout->fields[i].flags & KG_NEEDED)
            table->least_cells = KG_MAX(table->least_cells, table->column_of[i] + 1u);
    }
    return true;
}

/* A number, perhaps with a unit: "12", "1,234.5", "3.2ms", "49%". Not "3 kernels ran". */
static bool is_number(kg_str cell) {
    kg_numeral numeral;
    if (!cell.len || !(kg_is_digit(cell.data[0]) || cell.data[0] == '-' || cell.data[0] == '.'))
        return false;
    if (cell.len < 3 && kg_is_digit(cell.data[0]))
        return true;
    int shift;
    return kg_read_numeral(cell, &numeral) &&
           (numeral.suffix.len <= 2 || kg_parse_time_unit(numeral.suffix, &shift));
}

static size_t count_numbers(const kg_cells *cells, size_t enough) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count && count < enough; i++)
        count += is_number(kg_cell(cells, i));
    return count;
}

/* Splits the line into `cells`, and says whether they could be titles. */
static bool split_titles(kg_str line, char separator, kg_cells *cells) {
    if (!line.len || !memchr(line.data, separator, line.len))
        return false;
    if (separator == KG_PIPED)
        kg_split_piped(line, cells);
    else if (separator == KG_ALIGNED)
        kg_split_at_gaps(line, cells);
    else
        kg_csv_split(line, separator, cells);
    return cells->count >= 2 && cells->count <= MOST_COLUMNS && !count_numbers(cells, 1);
}

/* Cheaply rules out most rows, and JSON, since every reader sniffs every file. */
static bool may_be_header(kg_str line) {
    line = kg_str_trim(line);
    kg_str_take_prefix(&line, "\"");
    if (!line.len || kg_is_digit(line.data[0]) || line.data[0] == '{' || line.data[0] == '=')
        return false;
    kg_str start = kg_str_slice(line, 0, 200);
    return !kg_str_has(start, "\":") && !kg_str_has(start, "::");
}

static bool take_titles(kg_tabular *table, char separator) {
    kg_tabular trial = {.format = table->format, .separator = separator};
    for (size_t i = 0, width = kg_filled_width(&table->cells); i < width; i++)
        KG_PUSH(trial.columns, column_of_title(&trial.titles, kg_cell(&table->cells, i)));
    for (size_t i = 0; i < table->format->layout_count; i++) {
        if (!take_layout(&trial, &table->format->layouts[i]))
            continue;
        KG_FREE(table->columns);
        kg_arena_free(&table->titles);
        memcpy(&table->columns, &trial.columns, sizeof trial.columns);
        memcpy(table->column_of, trial.column_of, sizeof trial.column_of);
        table->titles = trial.titles, table->layout = trial.layout;
        table->separator = separator, table->least_cells = trial.least_cells;
        return true;
    }
    kg_table_release(&trial);
    return false;
}

bool kg_take_header(kg_tabular *table, kg_str line) {
    if (!may_be_header(line))
        return false;
    for (size_t i = 0; i < KG_COUNT(separators); i++) {
        if (!split_titles(line, separators[i], &table->cells) || !take_titles(table, separators[i]))
            continue;
        if (table->separator == KG_ALIGNED)
            kg_find_extents(line, &table->extents);
        table->header_count++;
        table->earlier_rows += table->row_count;
        table->row_count = 0;
        return true;
    }
    return false;
}

bool kg_is_other_header(kg_tabular *table, kg_str line) {
    static const char *const usual[] = {"Name", "Count", "Total", "Time", "Avg", "Start", "Range", "PID"};
    if (!may_be_header(line) || !split_titles(line, table->separator, &table->cells))
        return false;
    size_t found = 0;
    for (size_t i = 0; i < table->cells.count; i++)
        for (size_t j = 0; j < KG_COUNT(usual); j++)
            found += kg_str_has_any_case(kg_cell(&table->cells, i), usual[j]);
    return table->cells.count >= 3 && found >= 2;
}

bool kg_take_units(kg_tabular *table) {
    const kg_cells *cells = &table->cells;
    bool has_time_unit = false;
    if (cells->count < 2 || count_numbers(cells, 1) || kg_filled_width(cells) > table->columns.count)
        return false;
    for (size_t i = 0; i < cells->count; i++) {
        int shift;
        has_time_unit |= kg_parse_time_unit(kg_cell(cells, i), &shift);
    }
    if (!has_time_unit && (cells->count < table->columns.count || kg_cell(cells, 0).len))
        return false;
    for (size_t i = 0; i < kg_filled_width(cells); i++)
        if (kg_cell(cells, i).len && !kg_str_is(kg_cell(cells, i), "-"))
            table->columns.items[i].unit =
                kg_arena_copy(&table->titles, kg_str_slice(kg_cell(cells, i), 0, LONGEST_UNIT));
    return true;
}

void kg_split_row(kg_tabular *table, kg_str line) {
    if (table->separator == KG_PIPED)
        kg_split_piped(line, &table->cells);
    else if (table->separator == KG_ALIGNED)
        kg_split_aligned(line, &table->extents, &table->cells);
    else
        kg_csv_split(line, table->separator, &table->cells);
}

bool kg_is_whole_row(const kg_tabular *table) {
    const kg_cells *cells = &table->cells;
    if (table->layout->is_row_without_numbers && !cells->open_quote &&
        table->layout->is_row_without_numbers(table))
        return true;
    if (cells->count < table->least_cells || cells->open_quote ||
        (cells->count > table->columns.count && kg_filled_width(cells) > table->columns.count))
        return false;
    if (table->separator == KG_ALIGNED)
        return count_numbers(cells, 1);
    for (size_t i = 0; i < cells->count; i++) {
        kg_str cell = kg_cell(cells, i);
        if (cell.len && (kg_is_digit(cell.data[0]) || is_number(cell)))
            return true;
    }
    return false;
}

bool kg_is_broken_row(const kg_tabular *table) {
    const kg_cells *cells = &table->cells;
    kg_str first = kg_cell(cells, 0), line = kg_str_trim(table->lines.text);
    if (table->lines.unended && (cells->open_quote || is_number(first) || kg_str_starts(line, "\"")))
        return true;
    if (table->separator == KG_PIPED)
        return kg_str_starts(line, "|") && (count_numbers(cells, 1) || table->lines.unended);
    if (table->separator == KG_ALIGNED)
        return cells->count >= 3 && count_numbers(cells, 2) == 2;
    if (!count_numbers(cells, 1))
        return kg_filled_width(cells) == table->columns.count;
    /* "N = 1,048,576" is program output. */
    bool starts_as_prose = !kg_str_starts(line, "\"") && memchr(first.data, ' ', first.len);
    return cells->count >= 2 && (!starts_as_prose || cells->count * 4 >= table->columns.count * 3);
}

bool kg_is_blank_row(const kg_cells *cells) {
    return !kg_filled_width(cells);
}

bool kg_is_totals_row(const kg_cells *cells) {
    kg_str first = kg_cell(cells, 0);
    return first.len >= 5 && (first.data[0] == 'T' || first.data[0] == 'G') &&
           (kg_str_is_any_case(first, "total") || kg_str_is_any_case(first, "totals") ||
            kg_str_is_any_case(first, "grand total"));
}

static bool is_verbatim(const kg_tabular *table, size_t column) {
    for (size_t i = 0; i < table->layout->field_count; i++)
        if (table->column_of[i] == column)
            return table->layout->fields[i].flags & KG_VERBATIM;
    return false;
}

char kg_find_decimal_mark(const kg_tabular *table) {
    kg_tabular probe = {.format = table->format};
    bool point = false, comma = false;
    for (kg_str rest = kg_source_head(table->in); rest.len;) {
        kg_str line = kg_plain_line(kg_take_line(&rest), &probe.plain_line);
        if (kg_take_header(&probe, line) || !probe.layout)
            continue;
        kg_split_row(&probe, line);
        for (size_t i = kg_is_whole_row(&probe) ? 0 : SIZE_MAX; i < probe.cells.count; i++) {
            kg_numeral numeral;
            kg_str cell = kg_cell(&probe.cells, i);
            if (!is_number(cell) || !kg_read_numeral(cell, &numeral) || is_verbatim(&probe, i))
                continue;
            point |= numeral.decimal_mark == '.';
            comma |= numeral.decimal_mark == ',';
        }
    }
    kg_table_release(&probe);
    return "?.,!"[point + 2 * comma];
}

kg_score kg_table_sniff(const kg_table_format *format, kg_str head) {
    if (format->mark && !kg_str_has_any_case(head, format->mark))
        return KG_NO;
    kg_tabular table = {.format = format};
    kg_score score = KG_NO;
    /* Text ends at a NUL. Beyond it, a database's schema can look like a header. */
    for (kg_str rest = kg_str_split(&head, 0); rest.len && score != KG_SURE;)
        if (kg_take_header(&table, kg_plain_line(kg_take_line(&rest), &table.plain_line)))
            score = table.layout->weak ? KG_MAYBE : KG_SURE;
    kg_table_release(&table);
    return score;
}

void kg_table_release(kg_tabular *table) {
    KG_FREE(table->columns);
    KG_FREE(table->extents);
    KG_FREE(table->held);
    kg_cells_free(&table->cells);
    kg_buf_free(&table->plain_line);
    kg_arena_free(&table->titles);
}
