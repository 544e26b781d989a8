/* NVBench's --csv output. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/nvbench/states.h"
#include "readers/tabular/values.h"

enum { NAME, DEVICE, MODEL, SKIPPED };

static const kg_column_role fields[] = {
    [NAME] = {"benchmark", KG_NEEDED},
    [DEVICE] = {"device", KG_NEEDED},
    [MODEL] = {"devicename", KG_NEEDED},
    [SKIPPED] = {"skipped", KG_NEEDED},
};

typedef struct {
    kg_suite suite;
    kg_buf axes;
    size_t first_end; /* past the last column that the first measured state filled */
} nvbench_table;

/* A column is added where a row first needs it. So the first benchmark's axes precede "Skipped", its own
 * summaries follow, and those of later benchmarks are mixed with their axes. */
static bool is_axis(kg_tabular *table, size_t column) {
    static const char summaries[] =
        "samples|cputime|gputime|batchgpu|noise|elems|globalmembw|bwutil|hbwpeak|loadeff|"
        "storeeff|l1hitrate|l2hitrate";
    const nvbench_table *self = table->state;
    const kg_titled_column *title = &table->columns.items[column];
    double number = 0;
    if (title->wanted || kg_is_one_of(title->key, summaries) ||
        kg_is_one_of(title->unit, "sec|bytes|elem/sec|bytes/sec"))
        return false;
    return column < table->column_of[SKIPPED] || column >= self->first_end ||
           !kg_table_number(table, kg_cell(&table->cells, column), &number);
}

/* A power of two has two columns, of which the first is spelled as in the JSON. */
static kg_str axes_of(kg_tabular *table) {
    nvbench_table *self = table->state;
    self->axes.len = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const kg_titled_column *column = &table->columns.items[i];
        kg_str cell = kg_cell(&table->cells, i);
        if (cell.len && is_axis(table, i))
            kg_buf_printf(&self->axes, "%s%.*s=%.*s", self->axes.len ? " " : "", KG_FMT(column->title),
                          KG_FMT(cell));
        i += kg_str_is_any_case(column->unit, "pow2");
    }
    return kg_buf_str(&self->axes);
}

/* Each time has its own "Samples" before it and "Noise" after it, under those same titles. */
static kg_status read_figures(kg_tabular *table, kg_nvbench_state *state, kg_error *err) {
    double samples = 1;
    kg_nvbench_time *last = NULL;
    for (size_t i = 0; i < table->columns.count; i++) {
        kg_str key = table->columns.items[i].key;
        kg_nvbench_time *time = kg_str_is(key, "gputime")    ? &state->cold
                                : kg_str_is(key, "batchgpu") ? &state->batch
                                : kg_str_is(key, "cputime")  ? &state->cpu
                                                             : NULL;
        double *value = time                              ? &time->seconds
                        : kg_str_is(key, "samples")       ? &samples
                        : kg_str_is(key, "noise") && last ? &last->noise
                        : kg_str_is(key, "elems")         ? &state->items_per_second
                        : kg_str_is(key, "globalmembw")   ? &state->bytes_per_second
                        : kg_str_is(key, "bwutil")        ? &state->utilization
                                                          : NULL;
        if (!value || !kg_cell(&table->cells, i).len)
            continue;
        KG_TRY(kg_table_real(table, i, value, NULL, err));
        if (time)
            time->samples = samples, time->given = true, last = time;
    }
    return KG_OK;
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    nvbench_table *self = table->state;
    bool skipped = kg_str_is_any_case(kg_table_text(table, SKIPPED), "yes");
    for (size_t i = table->columns.count; !skipped && !self->first_end && i; i--)
        self->first_end = kg_cell(&table->cells, i - 1).len ? i : 0;
    kg_str device = kg_table_text(table, DEVICE);
    self->suite.at = KG_AT_LINE(table->lines.number);
    KG_TRY(kg_nvbench_record(&self->suite, kg_table_text(table, NAME), device, axes_of(table),
                             table->row_count));
    if (device.len) {
        kg_device *described =
            &table->to->catalog.devices.items[kg_catalog_device(&table->to->catalog, device)];
        if (!described->model.len)
            described->model = kg_trace_keep(table->to, kg_table_text(table, MODEL));
    }
    if (skipped) {
        kg_suite_lacks(&self->suite, KG_SKIPPED, KG_STR(""));
        return KG_OK;
    }
    kg_nvbench_state state = kg_nvbench_no_figures();
    KG_TRY(read_figures(table, &state, err));
    return kg_nvbench_add(&self->suite, &state);
}

static kg_status begin_run(kg_tabular *table, kg_error *err) {
    nvbench_table *self = table->state;
    (void)err;
    self->first_end = 0;
    kg_suite_next_run(&self->suite);
    return KG_OK;
}

static bool is_skipped(const kg_tabular *table) {
    return kg_str_is_any_case(kg_table_text(table, SKIPPED), "yes");
}

static const kg_layout layouts[] = {
    {"nvbench-csv", KG_FIELDS(fields), read_row, .begin = begin_run, .is_row_without_numbers = is_skipped}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "skipped"};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    nvbench_table self = {kg_suite_open(to, "NVBench", &kg_mean_time, err)};
    kg_status status = kg_table_read(&format, &self, in, options, to, err);
    kg_buf_free(&self.axes);
    return kg_suite_close(&self.suite, status);
}

static const kg_input_format formats[] = {{"nvbench-csv", .printed = true}, {0}};

const kg_reader kg_reader_nvbench_csv = {"nvbench-csv", sniff, read_file, .formats = formats,
                                         .extensions = ".csv"};
