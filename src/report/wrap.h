/* Text that fits a terminal. */
#ifndef KG_REPORT_WRAP_H
#define KG_REPORT_WRAP_H

#include "base/buffer.h"

/* The columns that a terminal gives the text. */
size_t kg_text_width(kg_str text);
/* The longest start of the text that takes at most `width` columns. */
kg_str kg_text_start(kg_str text, size_t width);
/* Adds the escaped words to the current line, and ends it. Further lines start at column `indent`. */
void kg_wrap(kg_buf *out, kg_str text, size_t indent, size_t width);

#endif
