#ifndef KG_BASE_GLOB_H
#define KG_BASE_GLOB_H

#include "base/str.h"

/* Matches the whole text. Only `*` and `?` are special, since kernel names are full of brackets. A backslash
 * before one of them, or before another backslash, makes it plain. */
bool kg_glob_match(kg_str pattern, kg_str text);

#endif
