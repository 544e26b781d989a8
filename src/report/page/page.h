/* The frame of a self-contained HTML page, and the small pieces that every part of one uses. */
#ifndef KG_REPORT_PAGE_PAGE_H
#define KG_REPORT_PAGE_PAGE_H

#include "report/escape.h"

/* `styles` and `scripts` are NULL-terminated lists of assets, besides the frame's own. */
void kg_page_open(kg_buf *out, kg_str title, const char *const *styles);
void kg_page_close(kg_buf *out, const char *const *scripts);

/* Escaped text between two literals of markup. */
#define kg_html_wrap(out, before, text, after) \
    (kg_buf_lit((out), before), kg_escape_html((out), (text)), kg_buf_lit((out), after))

#endif
