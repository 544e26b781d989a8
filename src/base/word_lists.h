/* Lists of words in one string, separated by `|`. */
#ifndef KG_BASE_WORD_LISTS_H
#define KG_BASE_WORD_LISTS_H

#include "base/str.h"

bool kg_is_one_of(kg_str text, const char *words);
bool kg_has_one_of(kg_str text, const char *words);
bool kg_starts_with_one_of(kg_str text, const char *words);

#endif
