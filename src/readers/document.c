#include "readers/document.h"

#include <math.h>

#include "base/limits.h"
#include "base/number.h"
#include "syntax/json.h"
#include "syntax/lines.h"

bool kg_has_key(kg_str head, const char *key) {
    for (size_t at, len = strlen(key); (at = kg_str_find(head, key)) != KG_NOT_FOUND;) {
        bool opened = at && head.data[at - 1] == '"';
        head = kg_str_slice(head, at + len, head.len);
        if (opened && kg_str_starts(head, "\"") &&
            kg_str_starts(kg_str_trim(kg_str_slice(head, 1, KG_MIN(head.len, 8))), ":"))
            return true;
    }
    return false;
}

/* Takes a string, with its quotes, off the front. */
static bool take_string(kg_str *text) {
    size_t end = 1;
    while (end < text->len && text->data[end] != '"')
        end += text->data[end] == '\\' ? 2 : 1;
    bool is_string = kg_str_starts(*text, "\"");
    *text = kg_str_slice(*text, end + 1, text->len);
    return is_string;
}

static kg_str after_spaces(kg_str text) {
    size_t at = 0;
    while (at < text.len && kg_is_space(text.data[at]))
        at++;
    return kg_str_slice(text, at, text.len);
}

kg_str kg_after_opening(kg_str document, const char *opening) {
    for (; *opening; opening++) {
        if (*opening == 'k' && !(document = after_spaces(document), take_string(&document)))
            return KG_STR("");
        document = after_spaces(document);
        if (!kg_str_take_prefix(&document, *opening == 'k' ? ":" : (char[]){*opening, 0}))
            return KG_STR("");
    }
    return after_spaces(document);
}

kg_str kg_first_document(kg_str text) {
    if (!text.len || !memchr(text.data, '{', text.len))
        return kg_str_slice(text, text.len, text.len);
    /* A script that only sets a variable to the document counts as the document. */
    if (kg_str_starts(text, "window.") && kg_str_has(kg_str_slice(text, 0, 80), "="))
        kg_str_split(&text, '=');
    for (; (text = after_spaces(text)).len; kg_take_line(&text))
        if (kg_str_starts(kg_after_opening(text, "{"), "\"") ||
            kg_str_starts(kg_after_opening(text, "[{"), "\""))
            break;
    return text;
}

bool kg_has_benchmarks(kg_str head) {
    head = kg_first_document(head);
    return kg_str_starts(head, "{") && kg_has_key(head, "benchmarks") && !kg_has_key(head, "traceEvents");
}

/* Turns a bare NaN or Infinity, in any spelling, into an empty string of the same length. */
static size_t blank_if_not_finite(char *at, const char *end) {
    size_t sign = *at == '-', len = sign;
    while (at + len < end && kg_is_alpha(at[len]))
        len++;
    kg_str word = {at + sign, len - sign};
    if (kg_str_is_any_case(word, "nan") || kg_str_is_any_case(word, "inf") ||
        kg_str_is_any_case(word, "infinity")) {
        memset(at, ' ', len);
        at[0] = at[1] = '"';
    }
    return KG_MAX(len, 1);
}

/* Makes the first document fit for json-c. */
static void prepare(char *at, const char *end) {
    size_t depth = 0;
    while (at < end) {
        if (*at == '"') {
            for (at++; at < end && *at != '"'; at++)
                at += *at == '\\' && at + 1 < end;
            at += at < end;
            continue;
        }
        depth += *at == '{' || *at == '[';
        if ((*at == '}' || *at == ']') && --depth == 0)
            break;
        at += blank_if_not_finite(at, end);
    }
}

static size_t count_values(kg_str text) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.data[i] == ',' || text.data[i] == '{' || text.data[i] == '[';
    return count;
}

static kg_status parse(kg_source *in, int nesting, kg_buf *text, size_t *offset, json_object **root,
                       kg_error *err) {
    prepare(text->data + *offset, text->data + text->len);
    json_tokener *tokener = json_tokener_new_ex(nesting + 1); /* it counts the innermost value */
    if (!tokener)
        kg_out_of_memory();
    *root = json_tokener_parse_ex(tokener, text->data + *offset, (int)(text->len - *offset));
    enum json_tokener_error problem = json_tokener_get_error(tokener);
    *offset += json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (*root)
        return KG_OK;
    const char *name = kg_source_name(in);
    kg_place place = kg_source_place(in, *offset);
    if (problem == json_tokener_continue)
        return kg_json_cut_off(name, KG_AT_OFFSET(text->len), err);
    if (problem == json_tokener_error_depth && nesting != KG_MAX_NESTING)
        return kg_fail(err, KG_ERR_LIMIT, name, place, "record fewer levels of context",
                       "past a limit: it nests more than %d deep", nesting);
    if (problem == json_tokener_error_depth)
        return kg_json_too_deep(name, place, err);
    return kg_json_malformed(name, place, json_tokener_error_desc(problem), err);
}

static kg_status read_text(kg_source *in, int nesting, kg_buf *text,
                           kg_status (*read)(void *context, json_object *root), void *context,
                           kg_error *err) {
    KG_TRY(kg_source_read_all(in, KG_MAX_DOCUMENT_BYTES, text, err));
    if (count_values(kg_buf_str(text)) > KG_MAX_DOCUMENT_VALUES)
        return kg_fail(err, KG_ERR_LIMIT, kg_source_name(in), KG_NOWHERE,
                       "split the results over several files",
                       "past a limit: it has more than %d JSON values", KG_MAX_DOCUMENT_VALUES);
    for (kg_str rest = kg_buf_str(text); (rest = kg_first_document(rest)).len;) {
        size_t offset = text->len - rest.len;
        json_object *root = NULL;
        KG_TRY(parse(in, nesting, text, &offset, &root, err));
        kg_status status = read(context, root);
        json_object_put(root);
        KG_TRY(status);
        rest = kg_str_slice(kg_buf_str(text), offset, text->len);
    }
    return KG_OK;
}

kg_status kg_read_deep_documents(kg_source *in, int nesting,
                                 kg_status (*read)(void *context, json_object *root), void *context,
                                 kg_error *err) {
    kg_buf text = {0};
    kg_status status = read_text(in, nesting, &text, read, context, err);
    kg_buf_free(&text);
    return status;
}

kg_status kg_read_documents(kg_source *in, kg_status (*read)(void *context, json_object *root), void *context,
                            kg_error *err) {
    return kg_read_deep_documents(in, KG_MAX_NESTING, read, context, err);
}

json_object *kg_member(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

size_t kg_item_count(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static kg_str text_of(json_object *value) {
    if (!json_object_is_type(value, json_type_string))
        return KG_STR("");
    return (kg_str){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

kg_str kg_member_text(json_object *object, const char *key) {
    return text_of(kg_member(object, key));
}

bool kg_number_in(json_object *value, double *out) {
    double number = NAN;
    if (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double))
        number = json_object_get_double(value);
    else if (!kg_parse_double(text_of(value), &number))
        return false;
    if (isfinite(number))
        *out = number;
    return isfinite(number);
}

kg_str kg_spelling_of(json_object *value) {
    return value ? kg_str_of(json_object_get_string(value)) : KG_STR("");
}

double kg_member_number(json_object *object, const char *key) {
    double number = NAN;
    kg_number_in(kg_member(object, key), &number);
    return number;
}

uint64_t kg_member_count(json_object *object, const char *key) {
    double number = kg_member_number(object, key);
    return number >= 0 && number <= UINT32_MAX ? (uint64_t)number : 0;
}

struct lh_entry *kg_first_member(json_object *object) {
    return json_object_is_type(object, json_type_object) ? lh_table_head(json_object_get_object(object))
                                                         : NULL;
}
