#include "syntax/csv.h"

#include "support/unit.h"
#include "syntax/numerals.h"
#include "syntax/simd.h"

/* Each record as "line:<cell><cell>". */
static void scan(kg_str text, size_t chunk_bytes, kg_isa isa, kg_buf *out) {
    kg_source *in = NULL;
    kg_error err;
    kg_window window;
    kg_cells cells = {0};
    kg_simd_choose(isa);
    assert_int_equal(
        kg_source_open_bytes("t", text, &(kg_source_options){.chunk_bytes = chunk_bytes}, &in, &err), KG_OK);
    kg_window_open(&window, in, 0);
    for (kg_lines lines = {&window};;) {
        assert_int_equal(kg_csv_next(&lines, ',', &cells, &err), KG_OK);
        if (lines.done)
            break;
        kg_buf_printf(out, "%d:", (int)lines.number);
        for (size_t i = 0; i < cells.count; i++)
            kg_buf_printf(out, "<%.*s>", KG_FMT(kg_cell(&cells, i)));
    }
    kg_cells_free(&cells);
    kg_window_close(&window);
    kg_source_close(in);
}

static void assert_scans_as(kg_str text, const char *expected) {
    static const size_t chunks[] = {0, 1, 7, 64};
    for (size_t i = 0; i < 2 * KG_COUNT(chunks); i++) {
        kg_buf out = {0};
        scan(text, chunks[i / 2], i % 2 ? KG_ISA_SCALAR : KG_ISA_BEST, &out);
        assert_str_is(kg_buf_str(&out), expected);
        kg_buf_free(&out);
    }
}

static void splits_what_profilers_write(void **state) {
    (void)state;
    assert_scans_as(KG_STR("a,\"b,c\",,\"\"\r\n\rd, \"e,f\" \n"), "1:<a><b,c><><>2:<>3:<d><e,f>");
    assert_scans_as(KG_STR("\"say \"\"hi\"\"\",\"f(\"x\")\",5\" disk"), "1:<say \"hi\"><f(\"x\")><5\" disk>");
    assert_scans_as(KG_STR("1,\"a\r\n\nb\",2\n3\n"), "3:<1><a\r\n\nb><2>4:<3>");
    assert_scans_as(KG_STR("\"program output\n1,\"k\",2\n"), "1:<program output>2:<1><k><2>");
}

static void add_random_cell(uint64_t *seed, kg_buf *text, kg_buf *expected, int *line) {
    static const char alphabet[] = "abcdefgh0123456789 ,,\"\n";
    bool quoted = test_random(seed, 2), plain = test_random(seed, 4);
    kg_buf_add(text, quoted ? KG_STR("\"x") : KG_STR("x"));
    kg_buf_lit(expected, "<x");
    for (uint64_t len = test_random(seed, 90); len; len--) {
        char c = alphabet[test_random(seed, !quoted ? 19 : plain ? 21 : sizeof alphabet - 1)];
        kg_buf_add(text, c == '"' ? KG_STR("\"\"") : (kg_str){&c, 1});
        kg_buf_char(expected, c);
        *line += c == '\n';
    }
    kg_buf_add(text, quoted ? KG_STR("y\"") : KG_STR("y"));
    kg_buf_lit(expected, "y>");
}

static void reads_back_any_well_formed_file(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        kg_buf text = {0}, expected = {0};
        for (int line = 1, rows = 0; rows < 6; rows++, line++) {
            kg_buf row = {0};
            for (uint64_t left = 1 + test_random(&seed, 6); left--;) {
                add_random_cell(&seed, &text, &row, &line);
                kg_buf_add(&text, left ? KG_STR(",") : round % 2 ? KG_STR("\r\n") : KG_STR("\n"));
            }
            kg_buf_printf(&expected, "%d:%s", line, row.data);
            kg_buf_free(&row);
        }
        assert_scans_as(kg_buf_str(&text), expected.data);
        kg_buf_free(&text);
        kg_buf_free(&expected);
    }
}

/* A chunk of one byte never leaves a whole line in view, so it takes the slow path throughout. */
static void noise_scans_the_same_in_every_way(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 2000; round++) {
        kg_buf text = {0}, expected = {0};
        for (uint64_t len = 1 + test_random(&seed, 200); len; len--)
            kg_buf_char(&text, "\"\",,\n\r a"[test_random(&seed, 1 + round % 4) ? 7 : test_random(&seed, 8)]);
        scan(kg_buf_str(&text), 1, KG_ISA_SCALAR, &expected);
        assert_scans_as(kg_buf_str(&text), expected.data);
        kg_buf_free(&text);
        kg_buf_free(&expected);
    }
}

static void reads_numerals_of_any_locale(void **state) {
    static const struct {
        const char *spelled, *plain;
        char decimal, unsure;
    } cases[] = {
        {"1,234.5", "1234.5", '.'},
        {"1.234,5", "1234.5", ','},
        {"1\u202f234,5", "1234.5", ','},
        {"10,195,552", "10195552", '.'},
        {"1,23,456", "123456", '.'},
        {"1'234", "1234"},
        {"0,125", "0.125", ','},
        {"1234,567", "1234.567", ','},
        {"1,234", "1.234", 0, ','},
        {"-1,5e-03", "-1.5e-03", ','},
        {"303.64ms", "303.64", '.'},
        {"127.0.0.1"},
        {"1,2,3"},
        {"ms"},
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_numeral numeral;
        assert_int_equal(kg_read_numeral(kg_str_of(cases[i].spelled), &numeral), cases[i].plain != NULL);
        if (!cases[i].plain)
            continue;
        assert_str_is(kg_numeral_text(&numeral), cases[i].plain);
        assert_int_equal(numeral.decimal_mark, cases[i].decimal);
        assert_int_equal(numeral.unsure_mark, cases[i].unsure);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_what_profilers_write),
        cmocka_unit_test(reads_back_any_well_formed_file),
        cmocka_unit_test(noise_scans_the_same_in_every_way),
        cmocka_unit_test(reads_numerals_of_any_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
