/* The rules for JSON strings and bare words, which the tokeniser and the record scanner share. */
#ifndef KG_SYNTAX_JSON_TEXT_H
#define KG_SYNTAX_JSON_TEXT_H

#include "base/buffer.h"

/* The closing quote of the string whose text starts at `at`, or NULL when more input is needed to tell.
 * Profilers leave quotes in names unescaped, so one closes a string only where JSON could go on after it.
 * `closer` is that of the container around a value, or ':' for a key. `last`: the input ends at `end`. */
const char *kg_json_string_end(const char *at, const char *end, char closer, bool last);
/* The first byte that cannot be part of a bare word; `end` when there is none. */
const char *kg_json_word_end(const char *at, const char *end);
const char *kg_json_skip_space(const char *at, const char *end);
/* Appends the text with its escapes undone. A backslash that starts no escape stays. */
void kg_json_unescape(kg_str raw, kg_buf *out);

#endif
