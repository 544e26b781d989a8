/* Seeded random traces. json-c is the oracle, and nothing may depend on how the bytes were read. */
#include "support/unit.h"

#include <json-c/json.h>
#include <math.h>
#include <zstd.h>

#include "support/reading.h"
#include "syntax/json.h"

enum { SEEDS = 40, EVENTS = 150 };

typedef struct {
    uint64_t random;
    kg_buf text;
    bool loose; /* white space varies from event to event */
} generator;

#define PICK(self, ...) \
    pick((self), (const char *const[]){__VA_ARGS__}, KG_COUNT(((const char *const[]){__VA_ARGS__})))

static const char *pick(generator *self, const char *const *choices, size_t count) {
    return choices[test_random(&self->random, count)];
}

static unsigned below(generator *self, unsigned bound) {
    return (unsigned)test_random(&self->random, bound);
}

static void add(generator *self, const char *text) {
    kg_buf_add(&self->text, kg_str_of(text));
    if (self->loose)
        kg_buf_repeat(&self->text, *PICK(self, " ", "\n", "\t", "\r"),
                      below(self, 8) ? below(self, 2) : below(self, 80));
}

/* The pieces look like the structure around them, and like the boundaries that threads guess. */
static void add_string(generator *self) {
    kg_buf_char(&self->text, '"');
    for (unsigned count = 1 + below(self, 3); count; count--)
        kg_buf_add(&self->text, kg_str_of(PICK(self, "k", "gemm<float, 128>(int const*, unsigned long)",
                                               "\\\"", "\\\\", "\\u00e9", "\\n", "\\ud83d\\ude00",
                                               "},{\\\"ph\\\":", "]", "\xC3\xA9", ", ")));
    add(self, "\"");
}

static void add_noise(generator *self) {
    if (below(self, 3))
        add(self, PICK(self, "1", "-2.5e3", "true", "null", "[]", "{}", "[[1, 2], [\"]\"], {\"a\": \"}\"}]",
                       "123456789012345678901234567890123456.5", "[\"\\\"]\", [\"\\\\\"]]",
                       "[[512, 2048], [[], [1]], \"a string ]] across [ the end of a block ]]]\", [[3]], []]",
                       "[{\"ph\":\"X\"},{\"ph\":\"X\",\"cat\":\"kernel\"},{\"ts\":1}]"));
    else
        add_string(self);
}

static void add_member(generator *self, unsigned which) {
    static const char *const keys[] = {"\"ph\"", "\"cat\"", "\"name\"", "\"pid\"", "\"tid\"",
                                       "\"ts\"", "\"dur\"", "\"args\"", "\"x\""};
    add(self, keys[which]);
    add(self, ":");
    if (which == 0) {
        add(self, PICK(self, "\"X\"", "\"X\"", "\"X\"", "\"X\"", "\"f\""));
    } else if (which == 1) {
        add(self, PICK(self, "\"kernel\"", "\"kernel\"", "\"cpu_op\"", "\"cuda_runtime\"",
                       "\"user_annotation\"", "\"other\""));
    } else if (which == 2) {
        add_string(self);
    } else if (which < 5) {
        add(self, PICK(self, "0", "7", "\"7\""));
    } else if (which < 7) {
        unsigned whole = below(self, 100000), fraction = below(self, 1000);
        kg_buf_printf(&self->text, PICK(self, "%u.%03u", "\"%u.%03u\"", "%u%03ue-3", "%u.%03u000"), whole + 1,
                      fraction);
    } else if (which == 7) {
        kg_buf_printf(&self->text, "{\"External id\": %u, \"name\":", below(self, 50));
        add_noise(self);
        kg_buf_printf(&self->text, ",\"key %u\":", below(self, self->loose ? 1000 : 2));
        add_noise(self);
        add(self, "}");
    } else {
        add_noise(self);
    }
}

static kg_buf random_trace(uint64_t seed, unsigned events) {
    generator self = {seed << 32, .loose = seed % 2};
    add(&self, "{\"schemaVersion\": 1, \"traceEvents\": [");
    for (unsigned event = 0; event < events; event++) {
        unsigned first = below(&self, 4) ? 0 : below(&self, 9);
        add(&self, event ? ",{" : "{");
        for (unsigned i = 0; i < 9; i++) {
            add(&self, i ? "," : "");
            add_member(&self, (first + i) % 9);
        }
        add(&self, "}");
    }
    add(&self, "], \"after\": [{\"ph\": 1},{\"ph\": 2}]}");
    return self.text;
}

static json_object *member(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

static void launches_are_those_that_json_c_finds(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        kg_buf text = random_trace(seed, EVENTS);
        json_object *document = json_tokener_parse(text.data), *events = member(document, "traceEvents");
        kg_trace *trace = NULL;
        kg_error err;
        assert_int_equal(test_read_bytes(kg_buf_str(&text), &(test_reading){0}, &trace, &err), KG_OK);
        size_t count = 0;
        for (size_t i = 0; i < EVENTS; i++) {
            json_object *event = json_object_array_get_idx(events, i);
            if (strcmp(json_object_get_string(member(event, "ph")), "X") ||
                strcmp(json_object_get_string(member(event, "cat")), "kernel"))
                continue;
            assert_true(count < trace->launches.count);
            const kg_launch *launch = &trace->launches.items[count++];
            assert_str_is(trace->catalog.kernels.items[launch->kernel].name,
                          json_object_get_string(member(event, "name")));
            assert_int_equal(launch->start, llround(json_object_get_double(member(event, "ts")) * 1000));
            assert_int_equal(launch->duration, llround(json_object_get_double(member(event, "dur")) * 1000));
        }
        assert_true(count > 0);
        assert_int_equal(count, trace->launches.count);
        kg_trace_free(trace);
        json_object_put(document);
        kg_buf_free(&text);
    }
}

/* Walks json-c's tree beside the tokens. */
static void expect_tokens(kg_json *json, json_object *value) {
    kg_error err;
    assert_int_equal(kg_json_next(json, &err), KG_OK);
    if (json_object_is_type(value, json_type_object)) {
        assert_int_equal(json->token, KG_JSON_OBJECT);
        for (struct lh_entry *entry = lh_table_head(json_object_get_object(value)); entry;
             entry = lh_entry_next(entry)) {
            assert_int_equal(kg_json_next(json, &err), KG_OK);
            assert_str_is(json->text, lh_entry_k(entry));
            expect_tokens(json, lh_entry_v(entry));
        }
    } else if (json_object_is_type(value, json_type_array)) {
        assert_int_equal(json->token, KG_JSON_ARRAY);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            expect_tokens(json, json_object_array_get_idx(value, i));
    } else {
        assert_int_equal(json->token,
                         json_object_is_type(value, json_type_string) ? KG_JSON_STRING : KG_JSON_WORD);
        assert_str_is(json->text, value ? json_object_get_string(value) : "null");
        return;
    }
    assert_int_equal(kg_json_next(json, &err), KG_OK);
    assert_int_equal(json->token, KG_JSON_CLOSE);
}

static void tokens_are_those_that_json_c_finds(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        kg_buf text = random_trace(seed, 20);
        json_object *document = json_tokener_parse(text.data);
        kg_source *in = NULL;
        kg_error err;
        assert_int_equal(kg_source_open_bytes("input", kg_buf_str(&text),
                                              &(kg_source_options){.chunk_bytes = seed}, &in, &err),
                         KG_OK);
        kg_window window;
        kg_window_open(&window, in, 0);
        kg_json json = {.window = &window};
        expect_tokens(&json, document);
        kg_json_free(&json);
        kg_window_close(&window);
        kg_source_close(in);
        json_object_put(document);
        kg_buf_free(&text);
    }
}

static kg_buf outcome_of(kg_str bytes, test_reading how) {
    kg_trace *trace = NULL;
    kg_error err;
    kg_buf outcome = {0};
    if (test_read_bytes(bytes, &how, &trace, &err))
        kg_buf_printf(&outcome, "%s at %llu: %s", kg_status_name(err.code), (unsigned long long)err.at.byte,
                      err.cause);
    else
        test_describe_trace(trace, &outcome);
    kg_trace_free(trace);
    return outcome;
}

static void expect_same_however_read(kg_str text, uint64_t seed) {
    kg_read_options options = {.totals_only = seed % 3 == 0, .want_host = seed % 5 == 0};
    kg_buf plain = outcome_of(text, (test_reading){.read = options, .isa = KG_ISA_SCALAR}), packed = {0};
    size_t room = ZSTD_compressBound(text.len);
    char *to = kg_buf_reserve(&packed, room);
    kg_buf_set_len(&packed, ZSTD_compress(to, room, text.data, text.len, 1));
    static const kg_source_options ways[] = {{1, 0}, {1, 1}, {2, 7}, {3, 64}, {8, 33}};
    for (size_t i = 0; i <= KG_COUNT(ways); i++) {
        test_reading how = {ways[i < KG_COUNT(ways) ? i : 3], options, i == 2 ? KG_ISA_SCALAR : KG_ISA_BEST};
        kg_buf other = outcome_of(i < KG_COUNT(ways) ? text : kg_buf_str(&packed), how);
        assert_string_equal(plain.data, other.data);
        kg_buf_free(&other);
    }
    kg_buf_free(&plain);
    kg_buf_free(&packed);
}

static void threads_chunks_and_instruction_sets_agree(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        kg_buf text = random_trace(seed, seed < 2 ? 2000 : EVENTS);
        expect_same_however_read(kg_buf_str(&text), seed);
        kg_buf_free(&text);
    }
}

static void they_agree_on_damage_too(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < UINT64_C(5) * SEEDS; seed++) {
        kg_buf text = random_trace(seed, 30);
        uint64_t random = seed << 40;
        text.data[test_random(&random, text.len)] = "\"\\{}[],: x\0"[test_random(&random, 11)];
        expect_same_however_read(kg_buf_str(&text), seed);
        kg_buf_free(&text);
    }
}

static void no_cut_goes_unnoticed(void **state) {
    (void)state;
    kg_buf text = random_trace(2, 6);
    for (size_t len = 20; len < text.len; len++) {
        kg_buf outcome = outcome_of((kg_str){text.data, len}, (test_reading){0});
        assert_contains(outcome.data, "truncated at");
        kg_buf_free(&outcome);
    }
    kg_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_are_those_that_json_c_finds),
        cmocka_unit_test(tokens_are_those_that_json_c_finds),
        cmocka_unit_test(threads_chunks_and_instruction_sets_agree),
        cmocka_unit_test(they_agree_on_damage_too),
        cmocka_unit_test(no_cut_goes_unnoticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
