/* nvprof's --metrics and --events, as CSV and as text. They have no times, and join a timing file beside
 * them. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/printout.h"
#include "readers/tabular/values.h"

enum { KERNEL, DEVICE, CALLS, COUNTER, MEAN, CONTEXT, STREAM, CORRELATION };

static const kg_column_role summary_fields[] = {
    [KERNEL] = {"kernel", KG_NEEDED},     [DEVICE] = {"device", KG_NEEDED},
    [CALLS] = {"invocations", KG_NEEDED}, [COUNTER] = {"metricname|eventname", KG_NEEDED},
    [MEAN] = {"avg", KG_NEEDED},
};
static const kg_column_role trace_fields[] = {
    [KERNEL] = {"kernel", KG_NEEDED}, [DEVICE] = {"device", KG_NEEDED},  [CONTEXT] = {"context", KG_NEEDED},
    [STREAM] = {"stream", KG_NEEDED}, [CORRELATION] = {"correlationid"},
};

/* Its KB are 1024 bytes. */
static double scale_of(kg_str unit) {
    static const char prefixes[] = {'K', 'M', 'G', 'T'};
    const char *prefix = kg_str_ends(unit, "B/s") ? memchr(prefixes, unit.data[0], sizeof prefixes) : NULL;
    return prefix ? pow(1024, (double)(prefix - prefixes + 1)) : 1;
}

/* "0.5", "93.75%", "12.5GB/s", or a level such as "Low (2)". */
static void add_counter(kg_trace *to, kg_str kernel, kg_str counter, kg_str cell, kg_str unit,
                        uint64_t calls) {
    kg_str suffix;
    if (kg_str_take_suffix(&cell, ")"))
        cell = kg_str_take_last_digits(&cell);
    double value = kg_printed_number(cell, KG_MARKS_FRACTION, &suffix);
    if (!isnan(value))
        kg_catalog_count(&to->catalog, kg_trace_kernel(to, KG_KIND_KERNEL, kernel), counter,
                         value * scale_of(suffix.len ? suffix : unit) * (double)calls, calls);
}

static kg_status read_summary_row(kg_tabular *table, kg_error *err) {
    kg_str kernel;
    uint64_t calls = 0;
    KG_TRY(kg_table_name(table, KERNEL, &kernel, err));
    KG_TRY(kg_table_count(table, CALLS, &calls, err));
    add_counter(table->to, kernel, kg_table_text(table, COUNTER), kg_table_text(table, MEAN), KG_STR(""),
                calls);
    return KG_OK;
}

static kg_status read_trace_row(kg_tabular *table, kg_error *err) {
    kg_str kernel;
    KG_TRY(kg_table_name(table, KERNEL, &kernel, err));
    const char *correlation = kg_str_ends(kernel, "]") ? kg_str_last(kernel, '[') : NULL;
    if (correlation && correlation > kernel.data && kg_is_digit(correlation[1]))
        kernel = kg_str_trim(kg_str_between(kernel.data, correlation));
    KG_EACH (column, table->columns)
        if (!column->wanted)
            add_counter(table->to, kernel, column->title,
                        kg_cell(&table->cells, (size_t)(column - table->columns.items)), column->unit, 1);
    return KG_OK;
}

static bool has_no_times(const kg_tabular *table) {
    KG_EACH (column, table->columns)
        if (kg_starts_with_one_of(column->key, "dur|start"))
            return false;
    return true;
}

typedef struct {
    kg_trace *to;
    kg_buf kernel;
    bool has_total; /* an event's mean is not the last column then */
} printout;

static bool is_text_header(kg_str line) {
    return kg_str_is(kg_take_word(&line), "Invocations") && kg_is_one_of(kg_take_word(&line), "Metric|Event");
}

static kg_status take_line(void *context, const kg_printed_line *line) {
    printout *self = context;
    kg_str text = kg_str_trim(line->text);
    if (is_text_header(text) || kg_str_starts(text, "==")) {
        self->has_total = kg_str_ends(text, "Total");
        self->kernel.len = 0;
    } else if (kg_str_take_prefix(&text, "Kernel: ")) {
        self->kernel.len = 0;
        kg_buf_add(&self->kernel, text);
    } else if (self->kernel.len && !line->unended) {
        double calls = kg_printed_number(kg_take_word(&text), KG_MARKS_THOUSANDS, NULL);
        kg_str counter = kg_take_word(&text), mean = kg_take_last_word(&text);
        if (calls >= 1 && calls <= UINT32_MAX)
            add_counter(self->to, kg_buf_str(&self->kernel), counter,
                        self->has_total ? kg_take_last_word(&text) : mean, KG_STR(""), (uint64_t)calls);
    }
    return KG_OK;
}

static const kg_layout layouts[] = {
    {"nvprof-metrics", KG_FIELDS(summary_fields), read_summary_row},
    {"nvprof-metrics", KG_FIELDS(trace_fields), read_trace_row, has_no_times}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "device"};

/* A file that also has nvprof's times is read for those. */
static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head) || kg_has_line(head, "invocations", is_text_header) ? KG_LIKELY
                                                                                             : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    to->origin.producer = KG_STR("nvprof");
    to->origin.metric = kg_no_time;
    if (!kg_has_line(kg_source_head(in), "invocations", is_text_header))
        return kg_table_read(&format, NULL, in, options, to, err);
    printout self = {to};
    kg_status status = kg_read_printout(in, take_line, &self, err);
    kg_buf_free(&self.kernel);
    return status;
}

static const kg_input_format formats[] = {{"nvprof-metrics", KG_NVIDIA, .side_table = true}, {0}};

const kg_reader kg_reader_nvprof_metrics = {"nvprof-metrics", sniff, read_file, .formats = formats,
                                            .extensions = ".csv|.txt"};
