#include "support/unit.h"

#include <math.h>

#include "report/document.h"
#include "report/view.h"
#include "report/wrap.h"

static void add_rows(kg_document *document, size_t count) {
    static const kg_column columns[] = {{"Kernel", "name"}, {"Time", "total", 0, true}, {"Calls", NULL, 1},
                                        {"Unknown"},        {NULL, "change"},           {0}};
    kg_table *table = kg_add_table(document, "Rows", KG_FIELD_TIME, columns);
    for (size_t i = 0; i < count; i++) {
        kg_put_name(table,
                    kg_str_of(kg_arena_printf(&document->arena, "kernel_with_a_name_of_some_length_%zu", i)));
        kg_put_number(table, KG_FIELD_TIME, 1500.25);
        kg_put_count(table, 1234567);
        kg_put_number(table, KG_FIELD_COUNT, NAN);
        kg_put_change(table, KG_FIELD_PERCENT, i ? INFINITY : -2.5);
    }
}

static void numbers_for_people(void **state) {
    (void)state;
    assert_string_equal(kg_show_number(KG_FIELD_PERCENT, 25.04, true).text, "+25.0%");
    assert_string_equal(kg_show_number(KG_FIELD_PERCENT, -0.123, true).text, "-0.12%");
    assert_string_equal(kg_show_number(KG_FIELD_PERCENT, -0.001, true).text, "0.0%");
    assert_string_equal(kg_show_number(KG_FIELD_PERCENT, 1e300, true).text, "+1e+300%");
    assert_string_equal(kg_show_number(KG_FIELD_TIME, -1500, true).text, "-1.50 us");
    assert_string_equal(kg_show_number(KG_FIELD_MILLIONTHS, 250000, false).text, "25.0%");
    assert_string_equal(kg_show_number(KG_FIELD_TIME, NAN, false).text, "");
}

static void programs_get_keys_and_an_absent_figure_is_empty(void **state) {
    kg_document document = {0};
    kg_buf out = {0};
    (void)state;
    add_rows(&document, 2);
    kg_write_csv(&document, &out);
    assert_string_equal(out.data, "name,total_ns,change\nkernel_with_a_name_of_some_length_0,1500.25,-2.5\n"
                                  "kernel_with_a_name_of_some_length_1,1500.25,\n");
    kg_buf_free(&out);
    kg_document_free(&document);
}

static void a_narrow_terminal_drops_spare_columns_and_keeps_figures(void **state) {
    kg_document document = {0};
    (void)state;
    add_rows(&document, 3);
    for (size_t width = 24; width < 70; width++) {
        kg_buf out = {0};
        kg_write_terminal(&document, (kg_terminal_style){.width = width}, &out);
        assert_contains(out.data, "1.50 us");
        assert_null(strstr(out.data, "Unknown"));
        assert_int_equal(strstr(out.data, "1,234,567") != NULL, width >= 57);
        for (kg_str rest = kg_buf_str(&out); rest.len;)
            assert_in_range(kg_text_width(kg_str_split(&rest, '\n')), 1, width);
        kg_buf_free(&out);
    }
    kg_document_free(&document);
}

static void widths_are_those_of_a_terminal(void **state) {
    (void)state;
    assert_int_equal(kg_text_width(KG_STR("e\u0301\u20d7")), 1);
    assert_int_equal(kg_text_width(KG_STR("\u6838\u26a1\U0001F600")), 6);
    assert_int_equal(kg_text_width(KG_STR("a\t\x1b\xff")), 4);
    assert_int_equal(kg_text_start(KG_STR("a\u6838b"), 2).len, 1);
}

static void markdown_fits_any_budget_and_says_so(void **state) {
    kg_document document = {0};
    (void)state;
    kg_add_block(&document, KG_BLOCK_HEADLINE, "headline");
    for (int fold = 0; fold < 5; fold++) {
        kg_add_block(&document, KG_BLOCK_FOLD, "fold");
        add_rows(&document, 50);
    }
    for (size_t budget = 300; budget < 15000; budget += 373) {
        kg_buf out = {0};
        kg_write_markdown(&document, budget, &out);
        assert_in_range(out.len, 1, budget);
        assert_contains(out.data, "### headline");
        assert_contains(out.data, "left out; the JSON report has everything");
        int open = 0;
        for (const char *at = out.data; (at = strstr(at + 1, "details>"));)
            open += at[-1] == '/' ? -1 : 1;
        assert_int_equal(open, 0);
        kg_buf_free(&out);
    }
    kg_document_free(&document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_for_people),
        cmocka_unit_test(programs_get_keys_and_an_absent_figure_is_empty),
        cmocka_unit_test(a_narrow_terminal_drops_spare_columns_and_keeps_figures),
        cmocka_unit_test(widths_are_those_of_a_terminal),
        cmocka_unit_test(markdown_fits_any_budget_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
