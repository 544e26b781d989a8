/* Derives the policy's schema and the manual's key tables from the key table, and compares them with the
 * files. With KERNGATE_UPDATE=1 it rewrites the schema and prints the tables. */
#include <json-c/json.h>
#include <stdio.h>

#include "io/source.h"
#include "policy/values.h"
#include "support/unit.h"

#define ROOT KG_SAMPLES "/../.."
#define NUMBER "[0-9]*\\\\.?[0-9]+"
#define PERCENT "{\"type\": \"string\", \"pattern\": \"^" NUMBER " ?%$\"}, {\"const\": 0}"
#define TIME "{\"type\": \"string\", \"pattern\": \"^" NUMBER " ?(ns|us|\u00b5s|ms|s)$\"}"
#define WHOLE "{\"type\": \"integer\", \"minimum\": 0}"
#define TEXT "{\"type\": [\"string\", \"number\"], \"minLength\": 1}"
#define ALLOWANCE "{\"enum\": [\"different-device\", \"truncated\"]}"
#define ONE_OR_MORE(schema) schema ", {\"type\": \"array\", \"items\": " schema "}"
#define OFF "{\"enum\": [\"off\", false]}"

static const char *const choices[] = {
    [KG_KEY_VERSION] = "{\"const\": 1}",
    [KG_KEY_PERCENT] = PERCENT,
    [KG_KEY_RULE_LIMIT] = PERCENT,
    [KG_KEY_FLOOR] = PERCENT ", " TIME,
    [KG_KEY_TIME] = TIME ", {\"const\": 0}",
    [KG_KEY_BYTES] = WHOLE ", {\"type\": \"string\", \"pattern\": \"^" NUMBER " ?(B|KiB|MiB)$\"}",
    [KG_KEY_NUMBER] = WHOLE,
    [KG_KEY_ROWS] = WHOLE,
    [KG_KEY_RANK] = WHOLE,
    [KG_KEY_WARMUP] = WHOLE ", {\"const\": \"auto\"}",
    [KG_KEY_FLAG] = "{\"type\": \"boolean\"}",
    [KG_KEY_SWITCH] = "{\"type\": \"boolean\"}",
    [KG_KEY_NOISE] = "{\"enum\": [\"auto\", \"off\", false]}",
    [KG_KEY_INCONCLUSIVE] = "{\"enum\": [\"warn\", \"fail\"]}",
    [KG_KEY_BETTER] = "{\"enum\": [\"lower\", \"higher\"]}",
    [KG_KEY_ALLOW] = ONE_OR_MORE(ALLOWANCE),
    [KG_KEY_DATE] = TEXT,
    [KG_KEY_FIGURE] = TIME ", {\"type\": \"number\", \"minimum\": 0}",
    [KG_KEY_SUM] = "{\"enum\": [\"total\", \"step\", \"memory\"]}",
    [KG_KEY_TEXT] = TEXT,
    [KG_KEY_GLOB] = TEXT,
    [KG_KEY_REGEX] = TEXT,
    [KG_KEY_PATHS] = ONE_OR_MORE(TEXT),
};

static json_object *json_of(const char *format, ...) KG_PRINTF(1, 2);
static json_object *json_of(const char *format, ...) {
    kg_buf text = {0};
    va_list args;
    va_start(args, format);
    kg_buf_vprintf(&text, format, args);
    va_end(args);
    json_object *value = json_tokener_parse(text.data);
    kg_buf_free(&text);
    assert_non_null(value);
    return value;
}

static void add_keys(json_object *schema, const kg_section *section);

static json_object *schema_of(const kg_policy_key *key) {
    json_object *schema = json_of("{\"description\": \"%s\"}", key->help);
    if (key->section) {
        json_object *map = key->type == KG_KEY_MAP ? schema : json_of("{\"type\": \"object\"}");
        json_object_object_add(schema, "type",
                               json_of("[\"%s\", \"null\"]", map == schema ? "object" : "array"));
        add_keys(map, key->section);
        if (map != schema)
            json_object_object_add(schema, "items", map);
        return schema;
    }
    json_object_object_add(
        schema, "anyOf",
        json_of("[%s%s]", choices[key->type], key->flags & KG_KEY_MAY_BE_OFF ? ", " OFF : ""));
    if (key->preset) {
        bool whole = strspn(key->preset, "0123456789") == strlen(key->preset);
        json_object_object_add(schema, "default", json_of(whole ? "%s " : "\"%s\"", key->preset));
    }
    return schema;
}

static json_object *demand_for(const kg_policy_key *key) {
    if (!(key[1].flags & KG_KEY_OR_INSTEAD))
        return json_of("{\"required\": [\"%s\"]}", key->name);
    json_object *demand = json_of("{\"oneOf\": []}");
    do
        json_object_array_add(json_object_object_get(demand, "oneOf"),
                              json_of("{\"required\": [\"%s\"]}", key->name));
    while ((++key)->flags & KG_KEY_OR_INSTEAD);
    return demand;
}

static void add_keys(json_object *schema, const kg_section *section) {
    json_object *properties = json_of("{}"), *demands = json_of("[]"), *effects = json_of("[]");
    for (const kg_policy_key *key = section->keys; key->name; key++) {
        json_object_object_add(properties, key->name, schema_of(key));
        if (key->flags & KG_KEY_IS_EFFECT)
            json_object_array_add(effects, json_of("{\"required\": [\"%s\"]}", key->name));
        if (key->flags & KG_KEY_REQUIRED)
            json_object_array_add(demands, demand_for(key));
        if (key->flags & KG_KEY_WITH_NEXT)
            json_object_array_add(demands, json_of("{\"dependencies\": {\"%s\": [\"%s\"], \"%s\": [\"%s\"]}}",
                                                   key[0].name, key[1].name, key[1].name, key[0].name));
    }
    for (const kg_policy_key *key = kg_settings_section.keys; section->has_settings && key->name; key++)
        json_object_object_add(properties, key->name,
                               section == &kg_policy_section
                                   ? schema_of(key)
                                   : json_of("{\"$ref\": \"#/properties/%s\"}", key->name));
    if (json_object_array_length(effects))
        json_object_array_add(demands, json_of("{\"anyOf\": %s}", json_object_to_json_string(effects)));
    json_object_object_add(schema, "additionalProperties", json_object_new_boolean(false));
    json_object_object_add(schema, "properties", properties);
    if (json_object_array_length(demands))
        json_object_object_add(schema, "allOf", json_object_get(demands));
    json_object_put(demands);
    json_object_put(effects);
}

static void schema_follows_the_key_table(void **state) {
    (void)state;
    const char *path = ROOT "/config/policy.schema.json";
    json_object *schema = json_of("{\"$schema\": \"http://json-schema.org/draft-07/schema#\", "
                                  "\"title\": \"kerngate policy\", \"type\": \"object\"}");
    add_keys(schema, &kg_policy_section);
    if (getenv("KERNGATE_UPDATE"))
        json_object_to_file_ext(
            path, schema, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    json_object *stored = json_object_from_file(path);
    assert_true(json_object_equal(schema, stored));
    json_object_put(stored);
    json_object_put(schema);
}

static void expect_tables(const char *manual, const kg_section *section) {
    kg_buf table = {0};
    kg_buf_lit(&table, "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n");
    for (const kg_policy_key *key = section->keys; key->name; key++) {
        const char *absent = key->flags & KG_KEY_REQUIRED ? "required" : "";
        kg_buf_printf(&table, "| `%s` | %s | %s | %s |\n", key->name, kg_key_takes(key),
                      key->preset ? key->preset : absent, key->help);
    }
    kg_buf_char(&table, '\n');
    if (getenv("KERNGATE_UPDATE"))
        printf("%s\n%s", section->title, table.data);
    else
        assert_contains(manual, table.data);
    kg_buf_free(&table);
    for (const kg_policy_key *key = section->keys; key->name; key++)
        if (key->section)
            expect_tables(manual, key->section);
}

static kg_buf read_manual(void) {
    kg_source *in;
    kg_error err;
    kg_buf manual = {0};
    assert_int_equal(kg_source_open(ROOT "/docs/policy.md", NULL, &in, &err), KG_OK);
    assert_int_equal(kg_source_read_all(in, KG_MAX_POLICY_BYTES, &manual, &err), KG_OK);
    kg_source_close(in);
    return manual;
}

static void manual_follows_the_key_table(void **state) {
    (void)state;
    kg_buf manual = read_manual();
    expect_tables(manual.data, &kg_policy_section);
    expect_tables(manual.data, &kg_settings_section);
    kg_buf_free(&manual);
}

static void examples_in_the_manual_are_valid(void **state) {
    (void)state;
    kg_buf manual = read_manual();
    size_t count = 0;
    for (const char *at = manual.data; (at = strstr(at, "```yaml\n")); count++) {
        at += strlen("```yaml\n");
        kg_policy *policy;
        kg_error err;
        if (kg_policy_parse("policy.md", kg_str_between(at, strstr(at, "```")), &policy, &err))
            fail_msg("%s", err.cause);
        kg_policy_free(policy);
    }
    assert_true(count > 0);
    kg_buf_free(&manual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schema_follows_the_key_table),
        cmocka_unit_test(manual_follows_the_key_table),
        cmocka_unit_test(examples_in_the_manual_are_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
