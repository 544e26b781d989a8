#include "support/unit.h"

#include "base/utf8.h"
#include "report/escape.h"

typedef void (*escaper)(kg_buf *out, kg_str text);

static void code_in_table(kg_buf *out, kg_str text) {
    kg_escape_markdown_code(out, text, true);
}

static void prose(kg_buf *out, kg_str text) {
    kg_escape_markdown(out, text, false);
}

static void property(kg_buf *out, kg_str text) {
    kg_escape_workflow(out, text, true);
}

static void spells_each_context(void **state) {
    static const struct {
        escaper escape;
        const char *text, *expected;
    } cases[] = {
        {kg_escape_plain, "a\tb\r\nc\x1b\xff\xC2\x9B\xE2\x80\xAE", "a b  c\uFFFD\uFFFD\uFFFD\uFFFD"},
        {kg_escape_plain, "\xED\xA0\x80 \xEF\xBF\xBF 多", "\uFFFD\uFFFD\uFFFD \uFFFD 多"},
        {kg_escape_terminal, " ::error::ns::f", " \\::error::ns::f"},
        {kg_escape_terminal, "\xC2\xA0::stop", " \\::stop"},
        {kg_escape_terminal, "a ###[error]", "a ##\\#[error]"},
        {kg_escape_xml, "<a b=\"c\" d='e'>&", "&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;"},
        {kg_escape_csv, "gemm<1, \"x\">", "\"gemm<1, \"\"x\"\">\""},
        {kg_escape_csv, "\t=1+1", "' =1+1"},
        {kg_escape_csv, "a;=1", "\"a;=1\""},
        {property, "a::b<1,2> 5%\n", "a%3A%3Ab<1%2C2> 5%25 "},
        {code_in_table, "a|b", "`a\\|b`"},
        {code_in_table, "`a``b", "``` `a``b ```"},
        {prose, "grid 8 -> 64 (+5.0%), from aten::mm.", "grid 8 -> 64 (+5.0%), from `aten::mm`."},
        {prose, "/close @a #1 !2 %3 :x: www.a.b GH-1", "`/close` `@a` `#1` `!2` `%3` `:x`: `www.a.b` `GH-1`"},
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_buf out = {0};
        cases[i].escape(&out, kg_str_of(cases[i].text));
        assert_string_equal(out.data, cases[i].expected);
        kg_buf_free(&out);
    }
}

static void assert_visible_utf8(kg_str text) {
    kg_buf again = {0};
    for (kg_str rest = text; rest.len;) {
        uint32_t character = kg_utf8_next(&rest);
        assert_false(kg_is_invisible(character));
        kg_utf8_add(&again, character);
    }
    assert_true(kg_str_equal(kg_buf_str(&again), text));
    kg_buf_free(&again);
}

static void any_bytes_come_out_as_visible_text(void **state) {
    static const escaper escapers[] = {kg_escape_plain, kg_escape_terminal, kg_escape_xml, kg_escape_csv,
                                       property,        code_in_table,      prose};
    static const char likely[] = "#[: `|\\\n\xE2\x80\xAE";
    uint64_t seed = 1;
    (void)state;
    for (int round = 0; round < 5000; round++) {
        char bytes[12];
        kg_str text = {bytes, test_random(&seed, sizeof bytes + 1)};
        for (size_t i = 0; i < text.len; i++)
            bytes[i] =
                (char)(round % 2 ? likely[test_random(&seed, sizeof likely)] : (char)test_random(&seed, 256));
        for (size_t i = 0; i < KG_COUNT(escapers); i++) {
            kg_buf out = {0};
            escapers[i](&out, text);
            kg_str written = kg_buf_str(&out);
            assert_visible_utf8(written);
            if (escapers[i] == kg_escape_terminal)
                assert_false(kg_str_has(written, "##[") || kg_str_starts(kg_str_trim(written), "::"));
            kg_buf_free(&out);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spells_each_context),
        cmocka_unit_test(any_bytes_come_out_as_visible_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
