#include "support/tables.h"

#include <stdio.h>

#include "support/unit.h"

kg_trace *table_try(const char *name, kg_str text, const kg_source_options *source,
                    const kg_read_options *read, kg_error *err) {
    kg_source *in = NULL;
    const kg_reader *reader = NULL;
    kg_trace *trace = kg_trace_new(kg_str_of(name));
    kg_status status = kg_source_open_bytes(name, text, source, &in, err);
    status = status ? status : kg_choose_reader(in, &reader, err);
    if (!status && !reader)
        status = kg_fail(err, KG_ERR_UNKNOWN_FORMAT, name, KG_NOWHERE, "", "no reader knows it");
    status = status ? status : kg_read_with(reader, in, read ? read : &(kg_read_options){0}, trace, err);
    kg_source_close(in);
    if (status)
        kg_trace_free(trace);
    return status ? NULL : trace;
}

static kg_trace *must_read(const char *name, kg_str text) {
    kg_error err = {0};
    kg_trace *trace = table_try(name, text, NULL, NULL, &err);
    if (!trace) {
        fail_msg("%s, line %d: %s", name, (int)err.at.line, err.cause);
        abort();
    }
    return trace;
}

kg_trace *table_from_text(const char *text) {
    return must_read("text", kg_str_of(text));
}

void table_load_sample(const char *path, kg_buf *text) {
    char full[1024];
    kg_source *in = NULL;
    kg_error err;
    snprintf(full, sizeof full, "%s/%s", KG_SAMPLES, path);
    assert_int_equal(kg_source_open(full, NULL, &in, &err), KG_OK);
    assert_int_equal(kg_source_read_all(in, 1 << 20, text, &err), KG_OK);
    kg_source_close(in);
}

kg_trace *table_from_sample(const char *path) {
    kg_buf text = {0};
    table_load_sample(path, &text);
    kg_trace *trace = must_read(path, kg_buf_str(&text));
    kg_buf_free(&text);
    return trace;
}

void assert_table_refused(const char *text, kg_status code, uint64_t line, const char *cause) {
    kg_error err = {0};
    if (table_try("text", kg_str_of(text), NULL, NULL, &err))
        fail_msg("this was read: %s", text);
    assert_contains(err.cause, cause);
    assert_int_equal(err.code, code);
    assert_int_equal(err.at.line, line);
}

void assert_kind_totals(const kg_trace *trace, kg_kind kind, uint64_t calls, int64_t total) {
    kg_kernel sum = {0};
    KG_EACH (kernel, trace->catalog.kernels)
        if (kernel->kind == kind)
            kg_kernel_add(&sum, kernel->calls, kernel->total);
    if (sum.calls != calls || sum.total != total)
        fail_msg("%s: %s has %lld calls and %lld ns, not %lld and %lld", trace->origin.path.data,
                 kg_kind_name(kind), (long long)sum.calls, (long long)sum.total, (long long)calls,
                 (long long)total);
}

double table_counter(const kg_trace *trace, const char *counter) {
    KG_EACH (each, trace->catalog.counters)
        if (kg_str_is(kg_text_at(&trace->catalog, each->name), counter))
            return each->sum / (double)each->launches;
    return -1;
}
