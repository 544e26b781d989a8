#include "report/page/template.h"

#include "report/escape.h"
#include "report/view.h"

enum { LONGEST_KEY = 32 };

static bool is_empty(json_object *value) {
    if (json_object_is_type(value, json_type_array))
        return !json_object_array_length(value);
    return !json_object_is_type(value, json_type_object) && !json_object_get_boolean(value);
}

static kg_str text_of(json_object *value) {
    if (json_object_is_type(value, json_type_string))
        return (kg_str){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
    return kg_str_of(value ? json_object_get_string(value) : NULL);
}

static const char *copy_to_tag(const char *at, kg_buf *out) {
    while (*at && (at[0] != '{' || at[1] != '{')) {
        size_t len = 1 + (*at == '\n' ? 0 : strcspn(at + 1, "{\n"));
        if (out && !(*at == '\n' && kg_str_ends(kg_buf_str(out), "\n")))
            kg_buf_add(out, (kg_str){at, len});
        at = *at == '\n' ? at + 1 + strspn(at + 1, " ") : at + len;
    }
    return at;
}

static const char *fill(const char *at, json_object *data, kg_buf *out);

static const char *fill_section(const char *at, json_object *data, json_object *value, kg_buf *out) {
    if (!json_object_is_type(value, json_type_array))
        return fill(at, json_object_is_type(value, json_type_object) ? value : data, out);
    const char *end = at;
    for (size_t i = 0; i < json_object_array_length(value); i++)
        end = fill(at, json_object_array_get_idx(value, i), out);
    return end;
}

/* Returns what follows the end of the section. Without `out`, it only skips it. */
static const char *fill(const char *at, json_object *data, kg_buf *out) {
    while (*(at = copy_to_tag(at, out))) {
        const char *name = at + 2 + strspn(at + 2, "#^/&");
        char sign = name[-1], key[LONGEST_KEY] = "";
        size_t len = strcspn(name, "}");
        memcpy(key, name, KG_MIN(len, sizeof key - 1));
        at = name + len + strspn(name + len, "}");
        json_object *value = !out ? NULL : key[0] == '.' ? data : json_object_object_get(data, key);
        if (sign == '/')
            break;
        if (sign == '^')
            at = fill(at, data, is_empty(value) ? out : NULL);
        else if (sign == '#')
            at = is_empty(value) ? fill(at, data, NULL) : fill_section(at, data, value, out);
        else if (out)
            (sign == '&' ? kg_buf_add : kg_escape_html)(out, text_of(value));
    }
    return at;
}

void kg_fill(const char *markup, json_object *data, kg_buf *out) {
    fill(markup, data, out);
    json_object_put(data);
}

void kg_set_filled(json_object *into, const char *key, const char *markup, json_object *data) {
    kg_buf filled = {0};
    kg_fill(markup, data, &filled);
    kg_set_markup(into, key, &filled);
}

void kg_set_markup(json_object *into, const char *key, kg_buf *markup) {
    if (!kg_set(into, key, json_object_new_string_len(markup->len ? markup->data : "", (int)markup->len)))
        kg_out_of_memory();
    kg_buf_free(markup);
}

void kg_set_flag(json_object *into, const char *key, bool flag) {
    kg_set_number(into, key, flag);
}

void kg_set_format(json_object *into, const char *key, const char *format, ...) {
    kg_buf text = {0};
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(&text, format, args);
    va_end(args);
    kg_set_text(into, key, kg_buf_str(&text));
    kg_buf_free(&text);
}

void kg_set_shown(json_object *into, const char *key, kg_field_type type, double number) {
    kg_set_word(into, key, kg_show_number(type, number, false).text);
}

void kg_set_shown_change(json_object *into, const char *key, kg_field_type type, double change) {
    kg_set_word(into, key, kg_show_number(type, change, true).text);
}

json_object *kg_add_object(json_object *into, const char *key) {
    return kg_set(into, key, kg_new_object());
}

json_object *kg_add_entry(json_object *into, const char *key) {
    json_object *list = json_object_object_get(into, key);
    return kg_append(list ? list : kg_set(into, key, kg_new_array()), kg_new_object());
}
