/* 1,234 and 1.234 are settled by the other numbers in the file's head. If those show nothing, the point is
 * the decimal mark, except with `;` (or 1,234 with tabs): there nanoseconds are whole, and other times are
 * an error. */
#include "readers/tabular/values.h"

#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "readers/tabular/header.h"
#include "syntax/numerals.h"
#include "syntax/simd.h"

enum { LONGEST_QUOTE = 60 };

typedef enum { NUMBER, NO_NUMBER, AMBIGUOUS } reading;

typedef struct {
    int64_t ns;
    int power; /* of ten, of the last digit in nanoseconds */
    bool has_exponent;
} time_value;

/* The usual cell: up to 18 digits and nothing else. Takes eight at a time. */
static inline bool parse_digits(kg_str cell, uint64_t *out) {
    uint64_t value = 0;
    size_t at = 0;
    if (cell.len - 1 >= 18)
        return false;
    for (; at + 8 <= cell.len; at += 8) {
        uint64_t word = kg_load_word(cell.data + at) ^ KG_EVERY_BYTE('0');
        if ((word | (word + KG_EVERY_BYTE(6))) & KG_EVERY_BYTE(0xF0))
            return false;
        word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
        word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
        value = value * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    for (; at < cell.len; at++) {
        if (!kg_is_digit(cell.data[at]))
            return false;
        value = value * 10 + (uint64_t)(cell.data[at] - '0');
    }
    *out = value;
    return true;
}

/* Settles 1,234 and 1.234: by the file's other numbers, else by the separator, else by the column. */
static reading settle(kg_tabular *table, kg_numeral *numeral, bool likely_whole) {
    if (!numeral->unsure_mark)
        return NUMBER;
    if (!table->decimal_mark)
        table->decimal_mark = kg_find_decimal_mark(table);
    char mark = table->decimal_mark;
    bool either_locale = table->separator == ';' || (table->separator == '\t' && numeral->unsure_mark == ',');
    if (mark == '?' && !either_locale)
        mark = '.';
    if (mark == '!' || (mark == '?' && !likely_whole))
        return AMBIGUOUS;
    if (mark != numeral->unsure_mark)
        kg_numeral_ungroup(numeral);
    return NUMBER;
}

static const kg_titled_column *column_at(const kg_tabular *table, int field) {
    return &table->columns.items[table->column_of[field]];
}

static kg_status refuse_column(kg_tabular *table, size_t column, reading why, const char *wanted,
                               kg_error *err) {
    kg_str title = table->columns.items[column].title;
    kg_str cell = kg_str_slice(kg_cell(&table->cells, column), 0, LONGEST_QUOTE);
    if (why == AMBIGUOUS)
        return kg_table_fail(table, err, "save the numbers without thousands marks, and with a decimal point",
                             "\"%.*s\" in column %.*s is ambiguous: "
                             "its mark may be a decimal or a thousands mark, "
                             "and the other numbers do not settle which",
                             KG_FMT(cell), KG_FMT(title));
    if (!cell.len)
        return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "column %.*s is empty, but needs %s",
                             KG_FMT(title), wanted);
    return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN "; this row's columns may be shifted",
                         "column %.*s holds \"%.*s\", which is not %s", KG_FMT(title), KG_FMT(cell), wanted);
}

static kg_status refuse_cell(kg_tabular *table, int field, reading why, const char *wanted, kg_error *err) {
    return refuse_column(table, table->column_of[field], why, wanted, err);
}

kg_status kg_table_name(kg_tabular *table, int field, kg_str *name, kg_error *err) {
    uint64_t number;
    *name = kg_table_text(table, field);
    if (!name->len || (kg_is_digit(name->data[0]) && parse_digits(*name, &number)))
        return refuse_cell(table, field, NO_NUMBER, "a name", err);
    return KG_OK;
}

bool kg_table_integer(kg_tabular *table, int field, uint64_t *value) {
    kg_str cell = kg_table_text(table, field);
    kg_numeral numeral;
    int64_t whole, tenths;
    if (!cell.len || parse_digits(cell, value))
        return cell.len > 0;
    if (!kg_read_numeral(cell, &numeral) || numeral.suffix.len)
        return false;
    /* "5.000" from a spreadsheet may be five, but 5.123 can only be in thousands. */
    if (numeral.unsure_mark && (!kg_str_ends(cell, "000") || settle(table, &numeral, true) == AMBIGUOUS))
        kg_numeral_ungroup(&numeral);
    if (!kg_parse_scaled(kg_numeral_text(&numeral), 0, &whole) || whole < 0 ||
        !kg_parse_scaled(kg_numeral_text(&numeral), 1, &tenths) || tenths % 10)
        return false;
    *value = (uint64_t)whole;
    return true;
}

kg_status kg_table_count(kg_tabular *table, int field, uint64_t *count, kg_error *err) {
    if (kg_table_integer(table, field, count) && *count <= (uint64_t)1 << 40)
        return KG_OK;
    return refuse_cell(table, field, NO_NUMBER, "a count", err);
}

static bool shift_of(kg_str unit, int *shift) {
    *shift = 0;
    return (unit.len == 2 && unit.data[0] == 'n' && unit.data[1] == 's') || kg_parse_time_unit(unit, shift);
}

static kg_status refuse_unit(kg_tabular *table, int field, kg_str unit, kg_error *err) {
    kg_str title = column_at(table, field)->title;
    const char *fix = "put ns, us, ms or s in the column's title, as in duration_us, or after each number";
    if (!unit.len)
        return kg_table_fail(table, err, fix, "column %.*s has no unit", KG_FMT(title));
    return kg_table_fail(table, err, fix, "column %.*s is in \"%.*s\", which is not a unit of time",
                         KG_FMT(title), KG_FMT(kg_str_slice(unit, 0, LONGEST_QUOTE)));
}

static kg_status read_spelled_time(kg_tabular *table, int field, kg_str unit, time_value *time,
                                   kg_error *err) {
    kg_numeral numeral;
    int shift;
    if (!kg_read_numeral(kg_table_text(table, field), &numeral) ||
        (numeral.suffix.len && !shift_of(numeral.suffix, &shift)))
        return refuse_cell(table, field, NO_NUMBER, "a time", err);
    if (!numeral.suffix.len && !shift_of(unit, &shift))
        return refuse_unit(table, field, unit, err);
    if (settle(table, &numeral, shift == 0) == AMBIGUOUS)
        return refuse_cell(table, field, AMBIGUOUS, "a time", err);
    *time = (time_value){0, numeral.resolution + shift, numeral.has_exponent};
    if (!kg_parse_scaled(kg_numeral_text(&numeral), shift, &time->ns) || time->ns > KG_MAX_TIME_NS ||
        time->ns < -KG_MAX_TIME_NS)
        return refuse_cell(table, field, NO_NUMBER, "a time within 73 years", err);
    return KG_OK;
}

static inline kg_status read_time(kg_tabular *table, int field, kg_str unit, time_value *time,
                                  kg_error *err) {
    const kg_titled_column *column = column_at(table, field);
    uint64_t digits;
    int shift;
    unit = column->unit.len ? column->unit : unit;
    if (!parse_digits(kg_table_text(table, field), &digits) || !shift_of(unit, &shift) || shift)
        return read_spelled_time(table, field, unit, time, err);
    *time = (time_value){(int64_t)digits};
    return KG_OK;
}

kg_status kg_table_time(kg_tabular *table, int field, kg_str unit, int64_t *ns, kg_error *err) {
    time_value time = {0};
    KG_TRY(read_time(table, field, unit, &time, err));
    *ns = time.ns;
    return KG_OK;
}

kg_status kg_table_duration(kg_tabular *table, int field, kg_str unit, int64_t *ns, kg_error *err) {
    time_value time = {0};
    KG_TRY(read_time(table, field, unit, &time, err));
    table->finest_power = KG_MIN(table->finest_power, time.power);
    *ns = time.ns;
    return KG_OK;
}

kg_status kg_table_span(kg_tabular *table, int start_field, int end_field, kg_str unit, kg_launch *launch,
                        kg_error *err) {
    time_value start = {0}, end = {0};
    KG_TRY(read_time(table, start_field, unit, &start, err));
    KG_TRY(read_time(table, end_field, unit, &end, err));
    int power = KG_MIN(start.power, end.power);
    launch->start = start.ns;
    launch->duration = end.ns - start.ns;
    if (start.has_exponent && end.has_exponent && power >= 3 &&
        (double)launch->duration < 100 * pow(10, power))
        return kg_table_fail(
            table, err, "use the file as the profiler wrote it; saving it from a spreadsheet rounds them",
            "the timestamps have lost their digits (%.*s), so no duration can be worked out",
            KG_FMT(kg_table_text(table, start_field)));
    if (launch->duration < 0 && table->lines.unended && table->column_of[end_field] + 1 == table->cells.count)
        return refuse_cell(table, end_field, NO_NUMBER, "a whole timestamp", err);
    table->finest_power = KG_MIN(table->finest_power, power);
    return KG_OK;
}

bool kg_is_missing(kg_str cell) {
    return !cell.len || (cell.len <= 4 && !kg_is_digit(cell.data[0]) &&
                         (kg_str_is(cell, "-") || kg_str_is_any_case(cell, "none") ||
                          kg_str_is_any_case(cell, "n/a") || kg_str_is_any_case(cell, "nan")));
}

static bool read_quantity(kg_tabular *table, kg_str cell, double *value, kg_str *suffix) {
    kg_numeral numeral;
    uint64_t digits;
    *suffix = KG_STR("");
    if (parse_digits(cell, &digits)) {
        *value = (double)digits;
        return true;
    }
    if (!cell.len || !kg_read_numeral(cell, &numeral) || settle(table, &numeral, false) != NUMBER)
        return false;
    *suffix = numeral.suffix;
    return kg_parse_double(kg_numeral_text(&numeral), value);
}

bool kg_table_number(kg_tabular *table, kg_str cell, double *value) {
    kg_str suffix;
    double number;
    /* Far above any counter, and low enough that sums stay finite. */
    if (!read_quantity(table, cell, &number, &suffix) || suffix.len || fabs(number) > 1e100)
        return false;
    *value = number;
    return true;
}

kg_status kg_table_real(kg_tabular *table, size_t column, double *value, kg_str *unit, kg_error *err) {
    kg_str cell = kg_cell(&table->cells, column), suffix = KG_STR("");
    kg_numeral numeral;
    *value = NAN;
    if (!kg_is_missing(cell) && !kg_str_is(cell, "-nan") && !read_quantity(table, cell, value, &suffix)) {
        bool unsure = kg_read_numeral(cell, &numeral) && numeral.unsure_mark;
        return refuse_column(table, column, unsure ? AMBIGUOUS : NO_NUMBER, "a number", err);
    }
    if (unit)
        *unit = suffix;
    return suffix.len && !unit ? refuse_column(table, column, NO_NUMBER, "a number", err) : KG_OK;
}

kg_str kg_whole_title(const kg_titled_column *column, kg_arena *arena) {
    if (!column->unit.len)
        return column->title;
    return kg_str_of(kg_arena_printf(arena, "%.*s (%.*s)", KG_FMT(column->title), KG_FMT(column->unit)));
}

bool kg_table_size(kg_tabular *table, int field, uint32_t *value) {
    uint64_t wide = 0;
    if (!kg_table_integer(table, field, &wide) || wide > UINT32_MAX)
        return false;
    *value = (uint32_t)wide;
    return true;
}

bool kg_table_bytes(kg_tabular *table, int field, double kilo, uint64_t *bytes) {
    static const char prefixes[] = {'k', 'm', 'g', 't'};
    kg_str unit;
    double value;
    if (!read_quantity(table, kg_table_text(table, field), &value, &unit))
        return false;
    unit = unit.len ? unit : column_at(table, field)->unit;
    const char *prefix = unit.len > 1 ? memchr(prefixes, kg_lower(unit.data[0]), sizeof prefixes) : NULL;
    if (prefix)
        value *= pow(kg_lower(unit.data[1]) == 'i' ? 1024 : kilo, (double)(prefix - prefixes + 1));
    if (value < 0 || value > 1e18)
        return false;
    *bytes = (uint64_t)llround(value);
    return true;
}

double kg_table_statistic(kg_tabular *table, int field, kg_str unit) {
    kg_str suffix;
    double value;
    int shift;
    if (!read_quantity(table, kg_table_text(table, field), &value, &suffix))
        return 0;
    kg_str titled = column_at(table, field)->unit;
    if (!shift_of(suffix.len ? suffix : titled.len ? titled : unit, &shift))
        return 0;
    value *= pow(10, shift);
    return value > 0 && value < (double)KG_MAX_TIME_NS ? value : 0;
}

bool kg_parse_triple(kg_str cell, uint32_t sizes[3]) {
    size_t count = 0;
    for (size_t at = 0; at < cell.len; at++) {
        size_t from = at;
        uint64_t size;
        while (at < cell.len && kg_is_digit(cell.data[at]))
            at++;
        if (at == from)
            continue;
        if (count == 3 || !parse_digits(kg_str_slice(cell, from, at), &size) || size > UINT32_MAX)
            return false;
        sizes[count++] = (uint32_t)size;
    }
    return count == 3;
}

static inline bool same_short_text(kg_str a, kg_str b) {
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (a.data[i] != b.data[i])
            return false;
    return true;
}

uint32_t kg_table_lane(kg_tabular *table, kg_str device, kg_str stream) {
    if (same_short_text(table->lane.device, device) && same_short_text(table->lane.stream, stream))
        return table->lane.id;
    const kg_catalog *catalog = &table->to->catalog;
    uint32_t id = kg_trace_lane(table->to, device, stream);
    kg_lane lane = kg_lane_at(table->to, id);
    table->lane = (struct kg_lane_memo){id, device.len ? catalog->devices.items[lane.device].id : KG_STR(""),
                                        kg_text_at(catalog, lane.stream)};
    return id;
}

void kg_table_take_process(kg_tabular *table, int field) {
    uint64_t process = 0;
    if (!table->row_count && table->to->origin.process == KG_UNKNOWN &&
        kg_table_integer(table, field, &process))
        table->to->origin.process = (int64_t)process;
}
