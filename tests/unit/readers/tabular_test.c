/* The layer under all table readers: spellings, damage and threads. */
#include "readers/tabular/parts.h"
#include "support/tables.h"
#include "support/unit.h"

#define DISPATCHES "Index,KernelName,gpu-id,BeginNs,EndNs\n0,\"f(a, b)\",2,1000,2500\n"

static void reads_tables_as_people_save_them(void **state) {
    static const char *const texts[] = {
        "name,duration_us\na,1234.5\nb,1.250\n",
        "Name;Duration (us)\r\na;1.234,5\r\n;\r\nb;1,250\r\n",
        "NAME\tDURATION [\u00b5s]\ra\t1 234,5\rb\t1,25",
        "sep=,\nMy run,,\n\nname , duration,\n,us,\na, \"1,234.5\",\nb,1.25,\nTotal,1235.75,\n",
        "kernel,dur\na,1.2345ms\nb,1250 ns\n",
        "name,duration,unit\na,1.2345e-3,s\nb,\"1,250\",ns\n",
        "name,durationNs\na,\"1.234.500\"\nname,durationNs\nb,\"1.250\"\n",
        "| name | duration_us |\n|---|---|\n| a | 1234.5 |\n| b | 1.25 |\n",
        "ID,Kernel Name,gpu__time_duration.sum\n\"\",\"\",\"us\"\n\"0\",\"a\",\"1234.5\"\n1,b,1.25\n",
        "ID,Kernel Name,CC,gpu__time_duration.sum\n,,,us\n0,a,8.6,\"1.234,50\"\n1,b,8.6,\"1,250\"\n",
        "Index;KernelName;BeginNs;EndNs\n0;a;1.000;1.235.500\n1;b;2.000;3.250\n",
        "Index,KernelName,BeginNs,EndNs\n0,a,1.410078545e+15,1410078546234500.0\n1,b,5,1255\n",
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(texts); i++) {
        kg_trace *trace = table_from_text(texts[i]);
        assert_kind_totals(trace, KG_KIND_KERNEL, 2, 1235750);
        kg_trace_free(trace);
    }
}

static void passes_over_program_output_and_says_so(void **state) {
    (void)state;
    kg_trace *trace =
        table_from_text("loss, 0.5\n" DISPATCHES "N = 1,048,576\nsaid \"hello\n1,g,2,3000,3500\ndone\n");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 2000);
    assert_int_equal(trace->notes.count, 1);
    assert_contains(trace->notes.items[0].message, "program output: 2, from line 4");
    kg_trace_free(trace);
}

static void finds_a_header_beyond_the_head(void **state) {
    kg_buf text = {0};
    (void)state;
    while (text.len < 2 * KG_HEAD_BYTES)
        kg_buf_lit(&text, "==PROF== Profiling \"k\" - 0: 0%....50%....100% - 1 pass\n");
    kg_buf_lit(&text, "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,k,Duration,ns,\"1,234\"\n");
    kg_trace *trace = table_from_text(text.data);
    assert_kind_totals(trace, KG_KIND_KERNEL, 1, 1234);
    kg_trace_free(trace);
    kg_buf_free(&text);
}

static void refuses_damage_with_its_line(void **state) {
    (void)state;
    assert_table_refused(DISPATCHES "1,f(a, b),2,3000,3500\n", KG_ERR_MALFORMED, 3, "6 columns");
    assert_table_refused(DISPATCHES "\n1,g,3000,3500\n", KG_ERR_MALFORMED, 4, "4 columns");
    assert_table_refused(DISPATCHES "1,g,2,,3500\n", KG_ERR_MALFORMED, 3, "BeginNs is empty");
    assert_table_refused(DISPATCHES "1,2,g,3000,3500\n", KG_ERR_MALFORMED, 3, "not a name");
    assert_table_refused(DISPATCHES "1,\"g\n2,\"h\",2,3000,3500\n", KG_ERR_MALFORMED, 3, "never closed");
    assert_table_refused("name,duration_us\na,5\nb,slow\n", KG_ERR_MALFORMED, 3, "no number");
    assert_table_refused("name,duration\na,5\n", KG_ERR_MALFORMED, 2, "no unit");
    assert_table_refused("name,duration (cycles)\na,5\n", KG_ERR_MALFORMED, 2, "not a unit of time");
    assert_table_refused("name;duration_us\na;1,234\n", KG_ERR_MALFORMED, 2, "ambiguous");
    assert_table_refused("name;duration_us\na;1,5\nb;2.5\nc;1.234\n", KG_ERR_MALFORMED, 4, "ambiguous");
    assert_table_refused(" Time (%)  Total Time (ns)  Instances  Avg (ns)  Name\n"
                         " --------  ---------------  ---------  --------  ----\n"
                         "     50.0            4,128          1   4,128.0  a\n"
                         "     50.0          1   4,128.0  b\n",
                         KG_ERR_MALFORMED, 4, "4 columns");
}

static void a_schema_is_no_header(void **state) {
    kg_error err;
    (void)state;
    assert_null(
        table_try("text", KG_STR("data\0\n  id,kernel_name,dispatch_id,\n  1,k,2\n"), NULL, NULL, &err));
    assert_int_equal(err.code, KG_ERR_UNKNOWN_FORMAT);
}

static void a_cut_row_is_a_cut_file(void **state) {
    static const char whole[] = DISPATCHES "1,\"g(a, b)\",2,3000,3500";
    (void)state;
    for (size_t len = sizeof DISPATCHES; len < sizeof whole - 1; len++) {
        kg_error err;
        assert_null(table_try("text", (kg_str){whole, len}, NULL, NULL, &err));
        assert_int_equal(err.code, KG_ERR_TRUNCATED);
        kg_trace *trace =
            table_try("text", (kg_str){whole, len}, NULL, &(kg_read_options){.allow_truncated = true}, &err);
        assert_true(trace->origin.truncated);
        assert_kind_totals(trace, KG_KIND_KERNEL, 1, 1500);
        kg_trace_free(trace);
    }
}

static void write_random_dispatches(uint64_t *seed, kg_buf *text) {
    static const char *const names[] = {"a", "\"f(a, b)\"", "\"two\n7,lines,2,0,1,5,6\n\"", "\"q\"\"\""};
    static const char *const oddities[] = {"program output\n", "\"open quote\n", "5,short\n",
                                           "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs\n",
                                           "1,a,2,4,2,x,9\n"};
    bool odd = !test_random(seed, 3), crlf = test_random(seed, 2);
    uint64_t name_count = 2 + test_random(seed, 3);
    kg_buf_lit(text, "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs\n");
    for (int row = 0; row < 200; row++) {
        if (odd && !test_random(seed, 150))
            kg_buf_add(text, kg_str_of(oddities[test_random(seed, KG_COUNT(oddities))]));
        kg_buf_printf(text, "%d,%s,%d,%d,64,%d,%d%s", row, names[test_random(seed, name_count)],
                      (int)test_random(seed, 3), 64 << test_random(seed, 4), 1000 + row * 100,
                      1001 + row * 100 + (int)test_random(seed, 90), crlf ? "\r\n" : "\n");
        if (!test_random(seed, 40))
            kg_buf_char(text, '\n');
    }
}

static void describe_reading(kg_str text, kg_source_options options, kg_buf *out) {
    kg_error err;
    kg_trace *trace = table_try("text", text, &options, NULL, &err);
    if (!trace) {
        kg_buf_printf(out, "%d %d %s", err.code, (int)err.at.line, err.cause);
        return;
    }
    KG_EACH (kernel, trace->catalog.kernels)
        kg_buf_printf(out, "%s %d %d,", kernel->name.data, (int)kernel->calls, (int)kernel->total);
    KG_EACH (launch, trace->launches)
        kg_buf_printf(out, "%d %d %u %u %u,", (int)launch->start, (int)launch->duration, launch->kernel,
                      launch->shape, launch->lane);
    KG_EACH (note, trace->notes)
        kg_buf_add(out, kg_str_of(note->message));
    kg_trace_free(trace);
}

static void threads_change_nothing(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 3; round < 300; round++) {
        kg_buf text = {0}, alone = {0}, split = {0};
        write_random_dispatches(&seed, &text);
        describe_reading(kg_buf_str(&text), (kg_source_options){1}, &alone);
        kg_least_part_bytes = 1 + test_random(&seed, 1500);
        describe_reading(kg_buf_str(&text),
                         (kg_source_options){2 + (unsigned)test_random(&seed, 4), test_random(&seed, 300)},
                         &split);
        assert_string_equal(split.data, alone.data);
        kg_buf_free(&text);
        kg_buf_free(&alone);
        kg_buf_free(&split);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_tables_as_people_save_them),
        cmocka_unit_test(passes_over_program_output_and_says_so),
        cmocka_unit_test(finds_a_header_beyond_the_head),
        cmocka_unit_test(refuses_damage_with_its_line),
        cmocka_unit_test(a_schema_is_no_header),
        cmocka_unit_test(a_cut_row_is_a_cut_file),
        cmocka_unit_test(threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
