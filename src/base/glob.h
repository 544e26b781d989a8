#ifndef KG_BASE_GLOB_H
#define KG_BASE_GLOB_H

#include "base/buffer.h"

/* Matches the whole text. Only `*` and `?` are special, since kernel names are full of brackets. A backslash
 * before one of them, or before another backslash, makes it plain. */
bool kg_glob_match(kg_str pattern, kg_str text);
/* Whether it has no wildcard. If so, *text is replaced by the one text that it matches. */
bool kg_glob_is_literal(kg_str pattern, kg_buf *text);

#endif
