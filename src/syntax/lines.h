/* A source line by line. LF, CRLF and a lone CR each end a line. Memory does not grow with the input. */
#ifndef KG_SYNTAX_LINES_H
#define KG_SYNTAX_LINES_H

#include "io/window.h"

/* Start with `kg_lines lines = {.window = &window}`. */
typedef struct {
    kg_window *window;
    kg_str text;     /* without its ending; valid until the next call */
    uint64_t number; /* counted from 1 */
    bool unended;    /* the input stops inside this line, so it may be cut short */
    bool done;       /* there was no further line, and `text` is empty */
} kg_lines;

kg_status kg_lines_next(kg_lines *lines, kg_error *err);
/* For a record of several lines: takes `from` unread bytes and the rest of their last line. Counts none. */
kg_status kg_lines_extend(kg_lines *lines, size_t from, kg_error *err);

/* The same over text in memory, such as a source's head: takes one line off the front of *rest. */
kg_str kg_take_line(kg_str *rest);

#endif
