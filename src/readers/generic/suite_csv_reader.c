/* The suite that any tool can write: a column `benchmark`, and one for each metric. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/tabular/values.h"
#include "syntax/numerals.h"

enum { BENCHMARK, UNIT, METRIC };

static const kg_column_role fields[] = {[BENCHMARK] = {"benchmark|benchmarkname", KG_NEEDED | KG_VERBATIM},
                                        [UNIT] = {"unit|units"},
                                        [METRIC] = {"metric"}};

typedef struct {
    kg_title title;
    bool is_bookkeeping, is_spread;
} column;

typedef struct {
    kg_suite suite;
    KG_VEC(column) columns;
} suite_table;

/* With a kernel's name and a duration, `benchmark` is just another column of a trace. */
static bool fits(const kg_tabular *table) {
    bool named = false, timed = false;
    KG_EACH (each, table->columns) {
        named |= kg_is_one_of(each->key, "name|kernelname|kernel");
        timed |= kg_str_starts(each->key, "dur");
    }
    return !(named && timed);
}

static kg_status begin(kg_tabular *table, kg_error *err) {
    static const char bookkeeping[] =
        "run|rep|repeat|repetition|trial|sample|samples|iteration|iterations|round|"
        "index|id|seed|date|datetime|timestamp|commit|sha|revision|note|notes|comment";
    suite_table *self = table->state;
    (void)err;
    self->columns.count = 0;
    KG_EACH (each, table->columns) {
        kg_title title = kg_split_title(kg_arena_copy(&self->suite.arena, each->title), &self->suite.arena);
        KG_PUSH(self->columns, (column){title, !each->key.len || kg_is_one_of(each->key, bookkeeping),
                                        kg_has_one_of(each->key, "stddev|stdev|variance") ||
                                            kg_str_starts(each->key, "std")});
    }
    return KG_OK;
}

/* The unit is the cell's, else the column's, else the row's. */
static kg_status read_value(kg_tabular *table, size_t index, kg_title title, kg_error *err) {
    suite_table *self = table->state;
    kg_value value = {title, .flags = self->columns.items[index].is_spread ? KG_ON_REQUEST : 0};
    kg_str suffix;
    KG_TRY(kg_table_real(table, index, &value.mean, &suffix, err));
    value.title.unit = suffix.len ? suffix : title.unit.len ? title.unit : kg_table_text(table, UNIT);
    if (kg_str_is_any_case(title.name, "value") && kg_table_text(table, METRIC).len)
        value.title.name = kg_table_text(table, METRIC);
    return kg_suite_add(&self->suite, value);
}

static bool is_quantity(kg_str cell) {
    kg_numeral numeral;
    return kg_read_numeral(cell, &numeral) && (!numeral.suffix.len || kg_str_is(numeral.suffix, "%") ||
                                               kg_better_by_unit(numeral.suffix) != KG_BETTER_UNKNOWN);
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    suite_table *self = table->state;
    self->suite.at = KG_AT_LINE(table->lines.number);
    KG_TRY(kg_suite_record(&self->suite, kg_table_text(table, BENCHMARK)));
    bool measured = false;
    for (size_t i = 0; i < self->columns.count; i++) {
        const kg_titled_column *titled = &table->columns.items[i];
        kg_title title = self->columns.items[i].title;
        kg_str cell = kg_cell(&table->cells, i);
        if (titled->wanted || self->columns.items[i].is_bookkeeping || kg_is_missing(cell))
            continue;
        if (titled->unit.len)
            title = (kg_title){titled->title, titled->unit};
        if (title.unit.len || is_quantity(cell)) {
            KG_TRY(read_value(table, i, title, err));
            measured = true;
        } else {
            kg_suite_label(&self->suite, titled->title, cell);
        }
    }
    if (!measured)
        kg_suite_lacks(&self->suite, KG_FAILED, KG_STR("its row has no value"));
    return KG_OK;
}

/* Such as "moe,," or "moe,nan". */
static bool has_only_gaps(const kg_tabular *table) {
    for (size_t i = 0; i < table->cells.count; i++)
        if (kg_is_missing(kg_cell(&table->cells, i)) == (i == table->column_of[BENCHMARK]))
            return false;
    return table->cells.count == table->columns.count;
}

static const kg_layout layouts[] = {{"suite-csv", KG_FIELDS(fields), read_row, fits, begin, .weak = true,
                                     .is_row_without_numbers = has_only_gaps}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "benchmark"};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    suite_table self = {kg_suite_open(to, "", &kg_repetition_time, err)};
    kg_status status = kg_table_read(&format, &self, in, options, to, err);
    KG_FREE(self.columns);
    return kg_suite_close(&self.suite, status);
}

const kg_reader kg_reader_suite_csv = {"suite-csv", sniff, read_file, .extensions = ".csv|.tsv"};
