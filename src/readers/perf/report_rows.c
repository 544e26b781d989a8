#include "readers/perf/report_rows.h"

#include <math.h>

#include "base/number.h"
#include "readers/perf/text.h"

enum { MARK_BYTES = 4 }; /* "[.] " */

static bool is_separator(char c) {
    return c && strchr(",;|\t^~@!*", c);
}

static kg_str take_cell_word(kg_str *rest, char separator) {
    size_t from = 0;
    while (from < rest->len && (kg_is_space(rest->data[from]) || rest->data[from] == separator))
        from++;
    size_t to = from;
    while (to < rest->len && !kg_is_space(rest->data[to]) && rest->data[to] != separator)
        to++;
    kg_str word = kg_str_slice(*rest, from, to);
    *rest = kg_str_slice(*rest, to, rest->len);
    return word;
}

static bool is_titled(kg_str word, const char *titles) {
    char lower[16] = {0};
    for (size_t i = 0; i < KG_MIN(word.len, sizeof lower - 1); i++)
        lower[i] = kg_lower(word.data[i]);
    return kg_is_one_of(kg_str_of(lower), titles);
}

bool kg_parse_report_header(kg_str line, kg_report_layout *layout) {
    static const char *const titles[KG_REPORT_FIGURES] = {"overhead|self", "samples", "period"};
    if (!kg_str_take_prefix(&line, "#") || kg_str_has(line, ": "))
        return false;
    kg_report_layout found = {.known = true};
    for (size_t i = 0; i < line.len && !found.separator; i++)
        found.separator = (char)(is_separator(line.data[i]) ? line.data[i] : 0);
    size_t counts[2] = {0}, words = 0; /* of percentages, and of whole numbers */
    bool after_text = false;
    for (kg_str word; (word = take_cell_word(&line, found.separator)).len; words++) {
        bool percent = is_titled(word, "overhead|self|children|sys|usr|latency");
        bool integer = is_titled(word, "samples|period|cpu|socket|weight|size");
        if (!words && !percent && !integer &&
            !is_titled(word, "symbol|command|shared|pid:command|source|parent"))
            return false;
        for (int figure = 0; figure < KG_REPORT_FIGURES; figure++)
            if (is_titled(word, titles[figure]) && !found.columns[figure].present)
                found.columns[figure] = (kg_report_column){true, !after_text, counts[integer]};
        found.has_children |= is_titled(word, "children");
        found.object_follows |= found.has_symbol && is_titled(word, "object");
        found.has_symbol |= is_titled(word, "symbol");
        counts[integer] += percent || integer;
        after_text |= !percent && !integer;
    }
    for (int figure = 0; figure < KG_REPORT_FIGURES; figure++)
        if (found.columns[figure].present)
            found.columns[figure].after =
                counts[figure != KG_REPORT_SHARE] - found.columns[figure].before - 1;
    if (words < 2 ||
        !(counts[0] || found.columns[KG_REPORT_SAMPLES].present || found.columns[KG_REPORT_PERIOD].present))
        return false;
    *layout = found;
    return true;
}

static size_t find_mark(kg_str line) {
    for (size_t i = 0; i + MARK_BYTES < line.len; i++) {
        const char *at = line.data + i;
        if (at[0] == '[' && at[2] == ']' && at[3] == ' ' && at[1] && strchr(".kguH", at[1]) &&
            (!i || at[-1] == ' ' || is_separator(at[-1])))
            return i;
    }
    return KG_NOT_FOUND;
}

/* Returns the first or the last word that could name an object. --verbose adds an address and a letter. */
static kg_str take_figures(kg_str text, char separator, bool first, kg_report_row *row) {
    kg_str object = {0};
    for (kg_str word; (word = take_cell_word(&text, separator)).len;) {
        kg_str digits = word;
        uint64_t whole = 0;
        double number = 0;
        kg_report_numbers *numbers = NULL;
        if (kg_str_take_suffix(&digits, "%") && kg_parse_perf_number(digits, &number))
            numbers = &row->percentages;
        else if (kg_str_is(word, "N/A"))
            numbers = &row->percentages, number = NAN;
        else if (kg_parse_unsigned(word, &whole))
            numbers = &row->integers, number = (double)whole;
        else if (word.len > 1 && !kg_str_starts(word, "0x") && !(first && object.len))
            object = word;
        if (numbers && numbers->count < KG_REPORT_NUMBERS)
            numbers->items[numbers->count++] = number;
    }
    return object;
}

bool kg_parse_report_row(kg_str line, const kg_report_layout *layout, kg_report_row *row) {
    size_t mark = find_mark(line);
    if (mark == KG_NOT_FOUND)
        return false;
    char separator = layout->separator;
    if (!layout->known && mark && is_separator(line.data[mark - 1]))
        separator = line.data[mark - 1];
    kg_str rest = kg_str_slice(line, mark + MARK_BYTES, line.len);
    const char stop[] = {(char)(separator ? separator : ' '), (char)(separator ? 0 : ' '), 0};
    size_t end = KG_MIN(kg_str_find(rest, stop), rest.len);
    row->symbol = kg_str_trim(kg_str_slice(rest, 0, end));
    row->in_kernel = line.data[mark + 1] == 'k' || line.data[mark + 1] == 'g';
    row->percentages.count = row->integers.count = 0;
    kg_str before = take_figures(kg_str_slice(line, 0, mark), separator, false, row);
    kg_str after = take_figures(kg_str_slice(rest, end, rest.len), separator, true, row);
    row->object = layout->object_follows ? after : before;
    return true;
}

double kg_report_figure_of(const kg_report_row *row, const kg_report_layout *layout, kg_report_figure figure,
                           size_t member, size_t members) {
    const kg_report_numbers *numbers = figure == KG_REPORT_SHARE ? &row->percentages : &row->integers;
    /* Of two bare percentages, the first is Children and the second Self. */
    kg_report_column bare = {figure == KG_REPORT_SHARE, true, numbers->count == 2 * members};
    kg_report_column column = layout->known ? layout->columns[figure] : bare;
    size_t needed = ((column.leads ? column.before : column.after) + 1) * members;
    if (!column.present || numbers->count < needed)
        return NAN;
    return numbers->items[(column.leads ? needed - members : numbers->count - needed) + member];
}
