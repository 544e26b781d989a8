#include "syntax/lines.h"

/* Searches a block at a time, so that a file without one of the two bytes is not scanned once a line. */
static size_t find_line_end(kg_str text, size_t from) {
    enum { BLOCK = 256 };
    for (; from < text.len; from += BLOCK) {
        const char *block = text.data + from;
        size_t len = KG_MIN(text.len - from, BLOCK);
        const char *feed = memchr(block, '\n', len);
        const char *carriage = memchr(block, '\r', feed ? (size_t)(feed - block) : len);
        if (carriage || feed)
            return (size_t)((carriage ? carriage : feed) - text.data);
    }
    return text.len;
}

static kg_str take_line_ending_at(kg_str *rest, size_t end) {
    kg_str line = kg_str_slice(*rest, 0, end);
    *rest = kg_str_slice(*rest, end, rest->len);
    kg_str_take_prefix(rest, "\r");
    kg_str_take_prefix(rest, "\n");
    return line;
}

kg_str kg_take_line(kg_str *rest) {
    return take_line_ending_at(rest, find_line_end(*rest, 0));
}

kg_status kg_lines_extend(kg_lines *lines, size_t from, kg_error *err) {
    kg_window *window = lines->window;
    kg_str rest = kg_str_between(window->at, window->end);
    size_t end = find_line_end(rest, from);
    /* A CR at the edge may be half of a CRLF. */
    while (!window->last && (end == rest.len || (end + 1 == rest.len && rest.data[end] == '\r'))) {
        KG_TRY(kg_window_refill(window, err));
        rest = kg_str_between(window->at, window->end);
        end = find_line_end(rest, end);
    }
    lines->done = rest.len == 0;
    lines->unended = !lines->done && end == rest.len;
    lines->text = take_line_ending_at(&rest, end);
    window->at = rest.data;
    return KG_OK;
}

kg_status kg_lines_next(kg_lines *lines, kg_error *err) {
    KG_TRY(kg_lines_extend(lines, 0, err));
    lines->number += !lines->done;
    /* A crash or a full disk leaves zeros where blocks were never written. */
    if (lines->text.len && memchr(lines->text.data, 0, lines->text.len) &&
        memmem(lines->text.data, lines->text.len, "\0\0\0", 4))
        return kg_fail(err, KG_ERR_TRUNCATED, kg_source_name(lines->window->source),
                       KG_AT_LINE(lines->number),
                       "record or copy the file again, and check that the disk has room",
                       "the file is cut off: zero bytes stand in place of its text");
    return KG_OK;
}
