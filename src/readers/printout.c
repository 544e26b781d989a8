#include "readers/printout.h"

#include <math.h>

#include "base/number.h"
#include "syntax/columns.h"
#include "syntax/lines.h"
#include "syntax/numerals.h"

kg_status kg_read_printout(kg_source *in, kg_status (*take)(void *context, const kg_printed_line *line),
                           void *context, kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_lines lines = {&window};
    kg_buf plain = {0};
    kg_status status = KG_OK;
    while (!status && !(status = kg_lines_next(&lines, err)) && !lines.done)
        status = take(context, &(kg_printed_line){kg_plain_line(lines.text, &plain), KG_AT_LINE(lines.number),
                                                  lines.unended});
    kg_buf_free(&plain);
    kg_window_close(&window);
    return status;
}

bool kg_has_line(kg_str head, const char *mark, bool (*test)(kg_str line)) {
    if (!kg_str_has_any_case(head, mark))
        return false;
    kg_buf plain = {0};
    bool found = false;
    for (kg_str rest = kg_str_split(&head, 0); rest.len && !found;)
        found = test(kg_plain_line(kg_take_line(&rest), &plain));
    kg_buf_free(&plain);
    return found;
}

kg_status kg_printout_cut_off(const kg_trace *to, kg_place at, kg_error *err) {
    return kg_fail(err, KG_ERR_TRUNCATED, to->origin.path.data, at,
                   "record or copy the file again, and let the tool finish",
                   "the file stops in the middle of a result");
}

kg_str kg_take_word(kg_str *rest) {
    size_t from = 0;
    while (from < rest->len && kg_is_space(rest->data[from]))
        from++;
    size_t to = from;
    while (to < rest->len && !kg_is_space(rest->data[to]))
        to++;
    kg_str word = kg_str_slice(*rest, from, to);
    *rest = kg_str_slice(*rest, to, rest->len);
    return word;
}

kg_str kg_take_first_word(kg_str *text) {
    kg_str word = kg_take_word(text);
    *text = kg_str_trim(*text);
    return word;
}

kg_str kg_take_last_word(kg_str *text) {
    kg_str all = kg_str_trim(*text);
    size_t start = all.len;
    while (start && !kg_is_space(all.data[start - 1]))
        start--;
    *text = kg_str_trim(kg_str_slice(all, 0, start));
    return kg_str_slice(all, start, all.len);
}

double kg_printed_number(kg_str text, kg_lone_mark mark, kg_str *suffix) {
    kg_numeral numeral;
    double value = NAN;
    if (suffix)
        *suffix = KG_STR("");
    if (!text.len || !kg_read_numeral(text, &numeral) || (numeral.suffix.len && !suffix))
        return NAN;
    if (numeral.unsure_mark && mark == KG_MARKS_THOUSANDS)
        kg_numeral_ungroup(&numeral);
    if (suffix)
        *suffix = numeral.suffix;
    return kg_parse_double(kg_numeral_text(&numeral), &value) && fabs(value) < 1e100 ? value : NAN;
}
