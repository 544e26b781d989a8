#include "support/unit.h"

#include "forge/comment_body.h"

static void add_random_report(uint64_t *seed, kg_buf *report) {
    static const char *const pieces[] = {
        "\n",          "\n\n", "\r",   "```",      "````yaml", "<details>", "</details>",
        "/close",      "@",    "\xFF", "\xE2\x82", "é",        " ",         "| a row of a table |",
        "secret-token"};
    for (size_t size = test_random(seed, 150000); report->len < size;)
        kg_buf_add(report, kg_str_of(pieces[test_random(seed, KG_COUNT(pieces))]));
}

static void any_report_becomes_a_body_that_can_be_posted(void **state) {
    (void)state;
    const kg_forge forge = {.service = KG_GITHUB, .token = "secret-token"};
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        kg_buf report = {0}, body = {0};
        add_random_report(&seed, &report);
        kg_comment_body(&body, &forge, "<!-- marker -->", kg_buf_str(&report), round % 2);
        kg_str text = kg_buf_str(&body);
        assert_true(text.len <= 65536);
        assert_true(kg_str_starts(text, "<!-- marker -->\n"));
        assert_false(kg_str_has(text, "\n/") || kg_str_has(text, "\r") || kg_str_has(text, "\xFF"));
        assert_false(kg_str_has(text, forge.token));
        kg_buf_free(&report);
        kg_buf_free(&body);
    }
}

static void an_untrusted_report_keeps_the_markup_that_we_write(void **state) {
    (void)state;
    const char *report =
        "<details><summary>A step&#39;s &lt;time&gt;</summary>\n\n| `a`<br>b | **+5%** |\n\n</details>\n";
    kg_buf body = {0};
    kg_comment_body(&body, &(kg_forge){.token = ""}, "", kg_str_of(report), true);
    assert_contains(body.data, report);
    kg_buf_free(&body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_report_becomes_a_body_that_can_be_posted),
        cmocka_unit_test(an_untrusted_report_keeps_the_markup_that_we_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
