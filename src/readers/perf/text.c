#include "readers/perf/text.h"

#include "base/number.h"

enum { ESCAPE = 0x1b, SNIFFED_LINES = 400, SNIFFED_LINE_BYTES = 16384 };

static kg_str plain_line(kg_str line, kg_buf *scratch) {
    if (line.len && memchr(line.data, ESCAPE, line.len)) {
        char *to = kg_buf_reserve(scratch, line.len);
        size_t len = 0;
        bool in_code = false;
        for (size_t i = 0; i < line.len; i++) {
            in_code |= line.data[i] == ESCAPE;
            if (!in_code)
                to[len++] = line.data[i];
            in_code &= line.data[i] != 'm';
        }
        line = (kg_str){to, len};
    }
    while (line.len && kg_is_space(line.data[line.len - 1]))
        line.len--;
    return line;
}

kg_status kg_each_perf_line(kg_source *in, kg_line_taker *take, void *context, kg_notes *notes,
                            kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_lines lines = {.window = &window};
    kg_buf scratch = {0};
    kg_status status = kg_lines_next(&lines, err);
    while (!status && !lines.done) {
        lines.text = plain_line(lines.text, &scratch);
        status = take(context, &lines, err);
        if (!status && lines.unended && !kg_str_starts(lines.text, "#"))
            kg_notes_add(notes, "unended-line",
                         "%s: its last line has no line break, so the file may be cut off",
                         kg_source_name(in));
        status = status ? status : kg_lines_next(&lines, err);
    }
    kg_buf_free(&scratch);
    kg_window_close(&window);
    return status;
}

bool kg_head_has_line(kg_str head, bool (*fits)(kg_str line)) {
    kg_str text = kg_str_trim(head);
    if (!text.len || kg_str_starts(text, "{") || memchr(head.data, 0, head.len))
        return false;
    kg_buf scratch = {0};
    bool found = false;
    for (size_t i = 0; i < SNIFFED_LINES && head.len && !found; i++) {
        kg_str line = kg_take_line(&head);
        found = line.len < SNIFFED_LINE_BYTES && fits(plain_line(line, &scratch));
    }
    kg_buf_free(&scratch);
    return found;
}

bool kg_parse_hex(kg_str word, uint64_t *out) {
    kg_str_take_prefix(&word, "0x");
    *out = 0;
    for (size_t i = 0; i < word.len; i++) {
        char c = kg_lower(word.data[i]);
        if (!kg_is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *out = *out << 4 | (uint64_t)(kg_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return word.len && word.len <= 16;
}

bool kg_parse_perf_number(kg_str word, double *out) {
    char digits[24];
    if (!word.len || word.len > sizeof digits)
        return false;
    for (size_t i = 0; i < word.len; i++) {
        digits[i] = (char)(word.data[i] == ',' ? '.' : word.data[i]);
        if (!kg_is_digit(digits[i]) && digits[i] != '.')
            return false;
    }
    return kg_parse_double((kg_str){digits, word.len}, out);
}

kg_str kg_text_between(kg_str text, const char *open, const char *close) {
    size_t from = kg_str_find(text, open);
    if (from == KG_NOT_FOUND)
        return KG_STR("");
    text = kg_str_slice(text, from + strlen(open), text.len);
    size_t to = kg_str_find(text, close);
    return kg_str_slice(text, 0, to == KG_NOT_FOUND ? 0 : to);
}
