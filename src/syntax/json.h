/* A streaming JSON tokeniser that also takes what profilers really write: bare words such as inf, stray
 * commas, bad escapes and raw bytes in strings. Memory does not grow with the input. */
#ifndef KG_SYNTAX_JSON_H
#define KG_SYNTAX_JSON_H

#include "base/limits.h"
#include "io/window.h"

typedef enum {
    KG_JSON_END, /* of the input, outside every value */
    KG_JSON_OBJECT,
    KG_JSON_ARRAY,
    KG_JSON_CLOSE, /* of either */
    KG_JSON_KEY,
    KG_JSON_STRING,
    KG_JSON_WORD, /* a number, true, null, inf... */
} kg_json_token;

/* Start with `kg_json json = {.window = &window}`. */
typedef struct {
    kg_window *window;
    kg_json_token token;
    kg_str text;     /* of a key, string or word, unescaped; valid until the next call */
    uint64_t offset; /* of the token */
    unsigned depth;  /* containers open after the token */
    char closers[KG_MAX_NESTING];
    bool after_key, after_value;
    kg_buf unescaped;
} kg_json;

/* Input that ends inside a value is KG_ERR_TRUNCATED. */
kg_status kg_json_next(kg_json *json, kg_error *err);
/* Skips the rest of what the current token began: a key's value, or a container's content. */
kg_status kg_json_skip(kg_json *json, kg_error *err);
void kg_json_free(kg_json *json);

/* The errors that every JSON scanner gives. */
kg_status kg_json_malformed(const char *file, kg_place at, const char *problem, kg_error *err);
kg_status kg_json_cut_off(const char *file, kg_place at, kg_error *err);
kg_status kg_json_too_deep(const char *file, kg_place at, kg_error *err);

#endif
