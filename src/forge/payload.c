#include "forge/payload.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"

json_object *kg_payload_at(json_object *root, const char *path) {
    for (kg_str rest = kg_str_of(path); root && rest.len;) {
        kg_str step = kg_str_split(&rest, '.');
        uint64_t index;
        char key[64];
        snprintf(key, sizeof key, "%.*s", KG_FMT(step));
        if (kg_parse_unsigned(step, &index))
            root = index < kg_payload_count(root) ? json_object_array_get_idx(root, index) : NULL;
        else if (!json_object_object_get_ex(root, key, &root))
            return NULL;
    }
    return root;
}

const char *kg_payload_text(json_object *root, const char *path) {
    json_object *field = kg_payload_at(root, path);
    return json_object_is_type(field, json_type_string) ? json_object_get_string(field) : "";
}

bool kg_payload_is(json_object *root, const char *path, const char *text) {
    return strcmp(kg_payload_text(root, path), text) == 0;
}

int64_t kg_payload_number(json_object *root, const char *path) {
    json_object *field = kg_payload_at(root, path);
    return json_object_is_type(field, json_type_int) ? json_object_get_int64(field) : 0;
}

bool kg_payload_flag(json_object *root, const char *path) {
    json_object *field = kg_payload_at(root, path);
    return json_object_is_type(field, json_type_boolean) && json_object_get_boolean(field);
}

size_t kg_payload_count(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

const char *kg_payload_quote(kg_arena *arena, kg_str text) {
    json_object *string = json_object_new_string_len(text.data, (int)text.len);
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (!quoted)
        kg_out_of_memory();
    const char *copy = kg_arena_copy(arena, kg_str_of(quoted)).data;
    json_object_put(string);
    return copy;
}
