/* cutlass_profiler's CSV: the file of --output, or the end of what it prints. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/tabular/values.h"

enum { PROVIDER, KIND, OPERATION, DISPOSITION, STATUS, BYTES, RUNTIME, BANDWIDTH, GFLOPS };

static const kg_column_role fields[] = {
    [PROVIDER] = {"provider", KG_NEEDED},
    [KIND] = {"operationkind", KG_NEEDED},
    [OPERATION] = {"operation", KG_NEEDED},
    [DISPOSITION] = {"disposition", KG_NEEDED},
    [STATUS] = {"status", KG_NEEDED},
    [BYTES] = {"bytes"},
    [RUNTIME] = {"runtime"},
    [BANDWIDTH] = {"gbs"},
    [GFLOPS] = {"gflops"},
};

typedef struct {
    kg_suite suite;
    kg_buf name;
} profile;

static bool is_argument(const kg_titled_column *column) {
    return !column->wanted && !kg_is_one_of(column->key, "problem|flops|flopsbyte");
}

/* The problem's sizes are always in the name. C is a tensor's type, and c a count of channels. */
static void add_sizes(kg_tabular *table, kg_buf *name) {
    for (const char *letter = "mnkdhwctrs"; *letter; letter++)
        for (size_t i = 0; i < table->columns.count; i++) {
            double size = 0;
            if (kg_str_equal(table->columns.items[i].key, (kg_str){letter, 1}) &&
                kg_table_number(table, kg_cell(&table->cells, i), &size))
                kg_buf_printf(name, " %c=%.15g", *letter, size);
        }
}

static kg_status begin_record(kg_tabular *table) {
    profile *self = table->state;
    kg_str provider = kg_table_text(table, PROVIDER);
    self->name.len = 0;
    if (!kg_str_is_any_case(provider, "cutlass"))
        kg_buf_printf(&self->name, "%.*s for ", KG_FMT(provider));
    kg_buf_add(&self->name, kg_table_text(table, OPERATION));
    add_sizes(table, &self->name);
    self->suite.at = KG_AT_LINE(table->lines.number);
    KG_TRY(kg_suite_record(&self->suite, kg_buf_str(&self->name)));
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_argument(&table->columns.items[i]))
            kg_suite_label(&self->suite, table->columns.items[i].title, kg_cell(&table->cells, i));
    return KG_OK;
}

static kg_status add_figure(kg_tabular *table, int field, kg_value value, kg_error *err) {
    profile *self = table->state;
    KG_TRY(kg_table_real(table, table->column_of[field], &value.mean, NULL, err));
    return kg_suite_add(&self->suite, value);
}

/* The time of a kernel that gave wrong results is worth nothing. Its "GB/s" are in 1024s. */
static kg_status read_row(kg_tabular *table, kg_error *err) {
    profile *self = table->state;
    kg_str disposition = kg_table_text(table, DISPOSITION), status = kg_table_text(table, STATUS);
    bool wrong = kg_str_is_any_case(disposition, "incorrect") || kg_str_is_any_case(disposition, "failed");
    if (table->lines.unended && table->cells.count < table->columns.count)
        return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "the last row is cut short");
    KG_TRY(begin_record(table));
    double runtime = NAN;
    KG_TRY(kg_table_real(table, table->column_of[RUNTIME], &runtime, NULL, err));
    if (wrong || !kg_str_is_any_case(status, "success") || !(runtime > 0)) {
        bool skipped =
            kg_str_has_any_case(disposition, "supported") || kg_str_has_any_case(status, "supported");
        kg_suite_lacks(&self->suite, skipped ? KG_SKIPPED : KG_FAILED, wrong ? disposition : status);
        return KG_OK;
    }
    KG_TRY(kg_suite_add(&self->suite, (kg_value){KG_TITLE("time", "ms"), runtime}));
    KG_TRY(add_figure(table, BANDWIDTH, (kg_value){KG_TITLE("bandwidth", "GiB/s"), .flags = KG_ON_REQUEST},
                      err));
    return add_figure(table, GFLOPS, (kg_value){KG_TITLE("GFLOPs", "GFLOP/s"), .flags = KG_ON_REQUEST}, err);
}

static const kg_layout layouts[] = {{"cutlass-profiler", KG_FIELDS(fields), read_row, .ragged = true}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "disposition"};

static kg_score sniff(kg_str head) {
    kg_score score = kg_table_sniff(&format, head);
    /* Each result is first printed at length, which may fill the head. */
    return !score && kg_str_has(head, "Problem ID: ") && kg_str_has(head, "OperationKind: ") ? KG_LIKELY
                                                                                             : score;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    profile self = {kg_suite_open(to, "cutlass_profiler", &kg_mean_time, err)};
    kg_status status = kg_table_read(&format, &self, in, options, to, err);
    kg_buf_free(&self.name);
    return kg_suite_close(&self.suite, status);
}

const kg_reader kg_reader_cutlass = {"cutlass-profiler", sniff, read_file, .extensions = ".csv"};
