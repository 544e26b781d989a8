#include "syntax/csv.h"

#include "base/limits.h"
#include "syntax/simd.h"

enum { MOST_BROKEN_CELLS = 8 /* cells of one record that hold line breaks */ };

static size_t skip_padding(kg_str text, size_t at) {
    while (at < text.len && text.data[at] == ' ')
        at++;
    return at;
}

static size_t find_byte(kg_str text, size_t from, char byte) {
    const char *found = from < text.len ? memchr(text.data + from, byte, text.len - from) : NULL;
    return found ? (size_t)(found - text.data) : text.len;
}

static bool is_doubled(kg_str text, size_t quote) {
    return quote + 1 < text.len && text.data[quote + 1] == '"';
}

/* Adds the cell whose content starts at `at`, and returns the offset of the separator after it. Only a
 * quote before a separator closes the cell, unless it ends a quotation in prose: `see "this", and`. */
static size_t add_quoted_cell(kg_str record, size_t at, char separator, kg_cells *cells) {
    bool quoting = false;
    for (size_t quote; (quote = find_byte(record, at, '"')) < record.len;) {
        size_t next = skip_padding(record, quote + 1);
        bool in_prose = quoting && next + 1 < record.len && record.data[next + 1] == ' ';
        if (next == record.len || (record.data[next] == separator && !in_prose)) {
            kg_cells_add(cells, kg_str_slice(record, at, quote));
            return next;
        }
        kg_cells_add_piece(cells, kg_str_slice(record, at, quote + 1));
        quoting = is_doubled(record, quote) ? quoting : !quoting && record.data[quote - 1] == ' ';
        at = quote + 1 + is_doubled(record, quote);
    }
    kg_cells_add(cells, kg_str_slice(record, at, record.len));
    cells->open_quote = true;
    return record.len;
}

/* Returns whether the last cell may go on in the next line. */
static bool split_any_record(kg_str record, char separator, kg_cells *cells) {
    kg_cells_clear(cells);
    for (size_t at = 0; at <= record.len; at++) {
        size_t start = skip_padding(record, at);
        if (start < record.len && record.data[start] == '"') {
            at = add_quoted_cell(record, start + 1, separator, cells);
        } else {
            at = find_byte(record, start, separator);
            kg_cells_add(cells, kg_str_slice(record, start, at));
        }
    }
    return cells->open_quote;
}

void kg_csv_split(kg_str record, char separator, kg_cells *cells) {
    split_any_record(record, separator, cells);
}

/* Splits the line at `at` in place, and returns its length. Gives KG_NOT_FOUND unless the line ends before
 * `end`, has no zero byte, and each of its quotes wraps a whole cell. */
KG_KERNEL size_t split_plain_line_kernel(kg_simd simd, const char *at, const char *end, char separator,
                                         kg_cells *cells) {
    uint64_t inside_before = 0, after_separator = 1, after_close = 0;
    size_t count = 1;
    for (uint32_t offset = 0; at + offset < end; offset += KG_BLOCK) {
        const char *block = at + offset;
        uint64_t breaks = simd.find(block, '\n') | simd.find(block, '\r');
        uint64_t in_line = breaks ^ (breaks - 1); /* up to and with the first break */
        uint64_t quotes = simd.find(block, '"');
        uint64_t inside = kg_prefix_parity(quotes) ^ inside_before;
        uint64_t ends = (simd.find(block, separator) | breaks) & ~inside & in_line;
        uint64_t closes = quotes & ~inside;
        uint64_t misplaced = (quotes & inside & ~(ends << 1 | after_separator)) |
                             ((closes << 1 | after_close) & ~ends) | (breaks & inside) | simd.find(block, 0);
        if (misplaced & in_line)
            return KG_NOT_FOUND;
        inside_before = 0 - (inside >> 63), after_separator = ends >> 63, after_close = closes >> 63;

        KG_RESERVE(cells->starts, count + KG_BLOCK);
        uint32_t *starts = cells->starts.items;
        for (; ends; ends &= ends - 1)
            starts[count++] = offset + 1 + (uint32_t)__builtin_ctzll(ends);
        if (breaks) {
            starts[0] = 0;
            cells->text = at, cells->count = count - 1, cells->open_quote = false;
            return starts[count - 1] - 1;
        }
    }
    return KG_NOT_FOUND;
}

KG_SIMD_VARIANTS(size_t, split_plain_line, (const char *at, const char *end, char separator, kg_cells *cells),
                 at, end, separator, cells)

static bool closes_cell(kg_str text, size_t quote, char separator) {
    char next = (char)(quote + 1 < text.len ? text.data[quote + 1] : '\n');
    return next == separator || next == '\n' || next == '\r';
}

/* The offset of the quote that closes a cell that is open at `from`, or KG_NOT_FOUND. Nsight Compute does not
 * double the quotes inside its advice. A quote that starts a line or a cell is another row's. */
static size_t find_late_close(kg_str text, size_t from, char separator) {
    kg_str near = kg_str_slice(text, 0, from + KG_MAX_NAME_BYTES);
    for (size_t quote = find_byte(near, from, '"'); quote < near.len;
         quote = find_byte(near, quote + 1, '"')) {
        char before = text.data[quote - 1];
        if (is_doubled(text, quote))
            quote++;
        else if (closes_cell(text, quote, separator))
            return quote;
        else if (before == separator || before == '\n' || before == '\r')
            break;
    }
    return KG_NOT_FOUND;
}

/* Extends the line that was just read to the one that closes its open cell, if there is one. */
static kg_status join_lines(kg_lines *lines, char separator, bool *joined, kg_error *err) {
    kg_window *window = lines->window;
    size_t len = lines->text.len, taken = (size_t)(window->at - lines->text.data);
    window->at = lines->text.data;
    while (!window->last && (size_t)(window->end - window->at) < len + KG_MAX_NAME_BYTES + 2)
        KG_TRY(kg_window_refill(window, err));
    kg_str text = kg_str_between(window->at, window->end);
    size_t close = find_late_close(text, len, separator);
    *joined = close != KG_NOT_FOUND;
    if (*joined) {
        kg_str rest = kg_str_slice(text, taken, close + 1);
        for (; rest.len; lines->number++)
            kg_take_line(&rest);
        KG_TRY(kg_lines_extend(lines, close, err));
    } else {
        lines->text.data = window->at;
        window->at += taken;
    }
    return KG_OK;
}

kg_status kg_csv_next(kg_lines *lines, char separator, kg_cells *cells, kg_error *err) {
    kg_window *window = lines->window;
    size_t len = split_plain_line(window->at, window->end, separator, cells);
    /* The byte after the break has to be in view, for a CRLF. */
    if (len != KG_NOT_FOUND && window->at + len + 1 < window->end) {
        const char *end = window->at + len;
        *lines = (kg_lines){window, {window->at, len}, lines->number + 1};
        window->at = end + 1 + (end[0] == '\r' && end[1] == '\n');
        return KG_OK;
    }
    KG_TRY(kg_lines_next(lines, err));
    bool joined = true;
    for (int joins = 0;
         joined && split_any_record(lines->text, separator, cells) && joins < MOST_BROKEN_CELLS; joins++)
        KG_TRY(join_lines(lines, separator, &joined, err));
    return KG_OK;
}
