#ifndef KG_BASE_UTF8_H
#define KG_BASE_UTF8_H

#include "base/buffer.h"

#define KG_REPLACEMENT_CHARACTER 0xFFFDu

/* Takes one character off the front of non-empty text. An invalid byte gives the replacement character. */
uint32_t kg_utf8_next(kg_str *text);
/* A surrogate is written as the replacement character. */
void kg_utf8_add(kg_buf *buf, uint32_t character);
/* How many bytes at its start are ASCII: each is one character and one column, and most text is all so. */
size_t kg_ascii_length(kg_str text);

#endif
