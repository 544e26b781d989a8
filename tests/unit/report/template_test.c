#include "report/page/template.h"

#include "support/unit.h"

static void expect_filled(const char *markup, const char *data, const char *expected) {
    kg_buf out = {0};
    kg_fill(markup, json_tokener_parse(data), &out);
    assert_str_is(kg_buf_str(&out), expected);
    kg_buf_free(&out);
}

static void text_is_escaped_and_never_filled_again(void **state) {
    (void)state;
    expect_filled("{{a}} {{&b}}{{absent}} {x}", "{\"a\": \"<i>{{b}}\", \"b\": \"<br>\"}",
                  "&lt;i&gt;{{b}} <br> {x}");
}

static void sections_repeat_nest_and_skip(void **state) {
    (void)state;
    expect_filled("{{#rows}}[{{#cells}}{{.}},{{/cells}}{{^cells}}none{{/cells}}{{title}}]{{/rows}}",
                  "{\"title\": \"outer\", \"rows\": [{\"cells\": [1, 2]}, {\"cells\": []}]}", "[1,2,][none]");
    expect_filled("{{#n}}{{#m}}x{{/m}}y{{/n}}{{^n}}{{n}}{{/n}}{{#s}}{{s}}{{/s}}",
                  "{\"n\": 0, \"m\": 1, \"s\": \"z\"}", "0z");
}

static void lines_stay_apart_without_empty_ones(void **state) {
    (void)state;
    expect_filled("a{{#no}}b{{/no}}\n  {{#yes}}\n    c\n  {{/yes}}\nd", "{\"yes\": 1}", "a\nc\nd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_escaped_and_never_filled_again),
        cmocka_unit_test(sections_repeat_nest_and_skip),
        cmocka_unit_test(lines_stay_apart_without_empty_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
