#include "report/json.h"

#include <math.h>

#include "base/utf8.h"
#include "report/document.h"
#include "report/escape.h"

enum { SCHEMA_VERSION = 1 };

static json_object *made(json_object *value) {
    if (!value)
        kg_out_of_memory();
    return value;
}

json_object *kg_new_object(void) {
    return made(json_object_new_object());
}

json_object *kg_new_array(void) {
    return made(json_object_new_array_ext(1));
}

json_object *kg_report_object(void) {
    json_object *report = kg_new_object();
    kg_set_number(report, "schema", SCHEMA_VERSION);
    return report;
}

json_object *kg_new_text(kg_str text) {
    if (text.len && kg_ascii_length(text) == text.len)
        return made(json_object_new_string_len(text.data, (int)text.len));
    kg_buf valid = {0};
    while (text.len)
        kg_utf8_add(&valid, kg_utf8_next(&text));
    json_object *value = json_object_new_string_len(valid.data ? valid.data : "", (int)valid.len);
    kg_buf_free(&valid);
    return made(value);
}

json_object *kg_new_number(double number) {
    if (!isfinite(number))
        return NULL;
    if (number == floor(number) && fabs(number) < 1e18)
        return made(json_object_new_int64((int64_t)number));
    kg_buf digits = {0};
    kg_add_plain_number(&digits, number);
    json_object *value = json_object_new_double_s(number, digits.data);
    kg_buf_free(&digits);
    return made(value);
}

json_object *kg_set(json_object *object, const char *key, json_object *value) {
    if (json_object_object_add(object, key, value))
        kg_out_of_memory();
    return value;
}

json_object *kg_append(json_object *array, json_object *value) {
    if (json_object_array_add(array, value))
        kg_out_of_memory();
    return value;
}

static const char *as_text(json_object *value, int layout) {
    const char *text = json_object_to_json_string_ext(value, layout | JSON_C_TO_STRING_SPACED |
                                                                 JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        kg_out_of_memory();
    return text;
}

void kg_append_row(json_object *array, json_object *row) {
    const char *text = as_text(row, JSON_C_TO_STRING_PLAIN);
    size_t size = strlen(text) + 1;
    json_object_set_serializer(kg_append(array, made(json_object_new_int(0))),
                               json_object_userdata_to_json_string, memcpy(kg_alloc(size, 1), text, size),
                               json_object_free_userdata);
    json_object_put(row);
}

void kg_set_text(json_object *object, const char *key, kg_str text) {
    kg_set(object, key, text.len ? kg_new_text(text) : NULL);
}

void kg_set_word(json_object *object, const char *key, const char *word) {
    kg_set_text(object, key, kg_str_of(word));
}

void kg_set_texts(json_object *object, const char *key, const kg_strs *texts) {
    json_object *array = kg_set(object, key, kg_new_array());
    KG_EACH (text, *texts)
        kg_append(array, kg_new_text(*text));
}

void kg_set_number(json_object *object, const char *key, double number) {
    kg_set(object, key, kg_new_number(number));
}

void kg_set_totals(json_object *object, kg_field_type unit, uint64_t calls, int64_t total) {
    kg_set(object, "calls", made(json_object_new_uint64(calls)));
    if (unit != KG_FIELD_TIME)
        kg_set(object, "total_ns", NULL);
    kg_set(object, unit == KG_FIELD_TIME ? "total_ns" : "total", made(json_object_new_int64(total)));
}

void kg_set_warnings(json_object *object, const kg_notes *warnings) {
    json_object *array = kg_set(object, "warnings", kg_new_array());
    KG_EACH (warning, *warnings)
        if (!kg_is_user_note(warning)) {
            json_object *entry = kg_append(array, kg_new_object());
            kg_set_word(entry, "code", warning->code);
            kg_set_word(entry, "message", warning->message);
        }
}

json_object *kg_new_rows(const kg_table *table) {
    json_object *rows = kg_new_array();
    for (size_t row = 0; row < kg_table_rows(table); row++) {
        json_object *object = kg_new_object();
        KG_EACH (column, table->columns) {
            if (!column->key)
                continue;
            const kg_field *field = kg_table_at(table, row, (size_t)(column - table->columns.items));
            kg_buf key = {0};
            kg_column_key(&key, table, column);
            if (kg_field_is_number(field))
                kg_set_number(object, key.data, field->number);
            else
                kg_set_text(object, key.data, field->text);
            kg_buf_free(&key);
        }
        kg_append_row(rows, object);
    }
    return rows;
}

/* json-c leaves these as they are, and a terminal or a CI log may take the report. */
static void add_defused(kg_buf *out, kg_str json) {
    size_t copied = 0;
    for (size_t at = 0; at < json.len;) {
        if ((unsigned char)json.data[at] < 0x7F && json.data[at] != '#') {
            at++;
            continue;
        }
        kg_str rest = kg_str_slice(json, at, json.len);
        uint32_t c = kg_utf8_next(&rest);
        if (kg_is_invisible(c) || (c == '#' && kg_str_starts(rest, "#"))) {
            kg_buf_add(out, kg_str_slice(json, copied, at));
            kg_buf_printf(out, "\\u%04x", c);
            copied = json.len - rest.len;
        }
        at = json.len - rest.len;
    }
    kg_buf_add(out, kg_str_slice(json, copied, json.len));
}

void kg_finish_report(json_object *report, kg_buf *out) {
    add_defused(out, kg_str_of(as_text(report, JSON_C_TO_STRING_PRETTY)));
    kg_buf_char(out, '\n');
    json_object_put(report);
}
