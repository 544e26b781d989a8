#include "syntax/json.h"

#include "syntax/json_text.h"

kg_status kg_json_malformed(const char *file, kg_place at, const char *problem, kg_error *err) {
    return kg_fail(err, KG_ERR_MALFORMED, file, at, "export or copy the file again; it is damaged here",
                   "broken JSON: %s", problem);
}

kg_status kg_json_cut_off(const char *file, kg_place at, kg_error *err) {
    return kg_fail(err, KG_ERR_TRUNCATED, file, at,
                   "record it again, and let the profiled program exit normally",
                   "the file is cut off: its JSON ends before it is complete");
}

kg_status kg_json_too_deep(const char *file, kg_place at, kg_error *err) {
    return kg_fail(err, KG_ERR_LIMIT, file, at, "check that this is a profiler's file",
                   "past a limit: JSON is nested more than %d deep", KG_MAX_NESTING);
}

static kg_status malformed(const kg_json *json, const char *problem, kg_error *err) {
    return kg_json_malformed(kg_source_name(json->window->source),
                             kg_source_place(json->window->source, json->offset), problem, err);
}

static kg_status cut_off(const kg_json *json, kg_error *err) {
    return kg_json_cut_off(kg_source_name(json->window->source),
                           kg_source_place(json->window->source, json->window->end_offset), err);
}

static char closer(const kg_json *json) {
    return (char)(json->depth ? json->closers[json->depth - 1] : '\0');
}

/* Moves to the next token's first byte, or to the end of the input. */
static kg_status skip_separators(kg_json *json, kg_error *err) {
    kg_window *window = json->window;
    for (;; window->at++) {
        while ((window->at = kg_json_skip_space(window->at, window->end)) == window->end && !window->last)
            KG_TRY(kg_window_refill(window, err));
        if (window->at == window->end || *window->at != ',' || json->after_key)
            return KG_OK;
        json->after_value = false;
    }
}

/* Finds where the string or word at the front of the window ends. A key ends after its colon. */
static const char *find_end(const kg_json *json, kg_str *text) {
    const kg_window *window = json->window;
    if (json->token == KG_JSON_WORD) {
        const char *end = kg_json_word_end(window->at, window->end);
        *text = kg_str_between(window->at, end);
        return end < window->end || (window->last && !json->depth) ? end : NULL;
    }
    bool is_key = json->token == KG_JSON_KEY;
    const char *quote =
        kg_json_string_end(window->at + 1, window->end, (char)(is_key ? ':' : closer(json)), window->last);
    if (!quote)
        return NULL;
    *text = kg_str_between(window->at + 1, quote);
    const char *next = is_key ? kg_json_skip_space(quote + 1, window->end) : quote;
    return next < window->end ? next + 1 : NULL;
}

static kg_status read_text(kg_json *json, kg_json_token token, kg_error *err) {
    kg_window *window = json->window;
    json->token = token;
    const char *end;
    while (!(end = find_end(json, &json->text))) {
        if (window->last)
            return cut_off(json, err);
        KG_TRY(kg_window_refill(window, err));
    }
    if (end == window->at)
        return malformed(json, "a value is missing", err);
    if (token == KG_JSON_KEY && end[-1] != ':')
        return malformed(json, "a key has no colon", err);
    window->at = end;
    if (token != KG_JSON_WORD && memchr(json->text.data, '\\', json->text.len)) {
        kg_buf_set_len(&json->unescaped, 0);
        kg_json_unescape(json->text, &json->unescaped);
        json->text = kg_buf_str(&json->unescaped);
    }
    json->after_key = token == KG_JSON_KEY;
    json->after_value = !json->after_key;
    return KG_OK;
}

static kg_status read_bracket(kg_json *json, char bracket, kg_error *err) {
    bool opens = bracket == '{' || bracket == '[';
    if (opens && json->depth == KG_MAX_NESTING)
        return kg_json_too_deep(kg_source_name(json->window->source),
                                kg_source_place(json->window->source, json->offset), err);
    if (!opens && (bracket != closer(json) || json->after_key))
        return malformed(json, json->after_key ? "a value is missing" : "a bracket closes nothing", err);
    if (opens)
        json->closers[json->depth++] = bracket == '{' ? '}' : ']';
    else
        json->depth--;
    json->token = !opens ? KG_JSON_CLOSE : bracket == '{' ? KG_JSON_OBJECT : KG_JSON_ARRAY;
    json->after_key = false;
    json->after_value = !opens;
    json->window->at++;
    return KG_OK;
}

kg_status kg_json_next(kg_json *json, kg_error *err) {
    kg_window *window = json->window;
    KG_TRY(skip_separators(json, err));
    json->offset = kg_window_offset(window, window->at);
    json->text = KG_STR("");
    if (window->at == window->end) {
        json->token = KG_JSON_END;
        return json->depth ? cut_off(json, err) : KG_OK;
    }
    char first = *window->at;
    if (first == '}' || first == ']')
        return read_bracket(json, first, err);
    if (json->after_value && json->depth)
        return malformed(json, "a comma is missing", err);
    if (closer(json) == '}' && !json->after_key)
        return first == '"' ? read_text(json, KG_JSON_KEY, err) : malformed(json, "a key is missing", err);
    if (first == '{' || first == '[')
        return read_bracket(json, first, err);
    return read_text(json, first == '"' ? KG_JSON_STRING : KG_JSON_WORD, err);
}

kg_status kg_json_skip(kg_json *json, kg_error *err) {
    if (json->token == KG_JSON_KEY)
        KG_TRY(kg_json_next(json, err));
    if (json->token == KG_JSON_OBJECT || json->token == KG_JSON_ARRAY)
        for (unsigned inside = json->depth; json->depth >= inside;)
            KG_TRY(kg_json_next(json, err));
    return KG_OK;
}

void kg_json_free(kg_json *json) {
    kg_buf_free(&json->unescaped);
}
