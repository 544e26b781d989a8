/* Google Benchmark's CSV. */
#include <math.h>

#include "readers/benchmarks/google/entries.h"
#include "readers/tabular/values.h"

enum { NAME, ITERATIONS, TIME, CPU_TIME, UNIT, LABEL, FAILED, MESSAGE };

static const kg_column_role fields[] = {
    [NAME] = {"name", KG_NEEDED},
    [ITERATIONS] = {"iterations", KG_NEEDED},
    [TIME] = {"realtime", KG_NEEDED},
    [CPU_TIME] = {"cputime", KG_NEEDED},
    [UNIT] = {"timeunit"},
    [LABEL] = {"label", KG_VERBATIM},
    [FAILED] = {"erroroccurred"},
    [MESSAGE] = {"errormessage"},
};

static bool is_absent(const kg_tabular *table) {
    kg_str flag = kg_table_text(table, FAILED);
    return !kg_table_text(table, TIME).len &&
           (kg_str_is_any_case(flag, "true") || kg_str_is_any_case(flag, "false"));
}

static kg_status read_times(kg_tabular *table, kg_google_entry *entry, kg_error *err) {
    kg_str unit = kg_table_has(table, UNIT) ? kg_table_text(table, UNIT) : KG_STR("ns");
    double scale = kg_nanoseconds_in(unit);
    if (scale <= 0)
        return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "its time_unit is not ns, us, ms or s");
    KG_TRY(kg_table_real(table, table->column_of[TIME], &entry->time, NULL, err));
    KG_TRY(kg_table_real(table, table->column_of[CPU_TIME], &entry->cpu_time, NULL, err));
    entry->time *= scale;
    entry->cpu_time *= scale;
    return KG_OK;
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    kg_google_file *file = table->state;
    kg_str name = kg_table_text(table, NAME);
    if (kg_str_ends(name, "_BigO") || kg_str_ends(name, "_RMS"))
        return KG_OK;
    kg_google_entry entry = {kg_arena_copy(&file->suite.arena, name), .is_absent = is_absent(table)};
    if (entry.is_absent) {
        entry.absence = kg_str_is_any_case(kg_table_text(table, FAILED), "true") ? KG_FAILED : KG_SKIPPED;
        entry.reason = kg_arena_copy(&file->suite.arena, kg_table_text(table, MESSAGE));
    } else {
        kg_table_integer(table, ITERATIONS, &entry.repetitions);
        KG_TRY(read_times(table, &entry, err));
    }
    KG_PUSH(file->entries, entry);
    for (size_t i = 0; i < table->columns.count; i++) {
        double value = NAN;
        if (!table->columns.items[i].wanted && kg_table_number(table, kg_cell(&table->cells, i), &value))
            kg_google_count(file, kg_whole_title(&table->columns.items[i], &file->suite.arena), value);
    }
    return KG_OK;
}

static kg_status begin_run(kg_tabular *table, kg_error *err) {
    (void)err;
    return kg_google_settle(table->state);
}

static kg_status take_context(kg_tabular *table, kg_str line, kg_error *err) {
    (void)err;
    kg_google_context_line(table->state, line);
    return KG_OK;
}

static const kg_layout layouts[] = {{"google-benchmark-csv", KG_FIELDS(fields), read_row, .begin = begin_run,
                                     .is_row_without_numbers = is_absent}};
static const kg_table_format format = {KG_FIELDS(layouts), .other_line = take_context, .mark = "iterations"};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_google_file file = kg_google_open(to, err);
    return kg_google_close(&file, kg_table_read(&format, &file, in, options, to, err));
}

static const kg_input_format formats[] = {{"google-benchmark-csv", .printed = true}, {0}};

const kg_reader kg_reader_google_csv = {"google-benchmark-csv", sniff, read_file, .formats = formats,
                                        .extensions = ".csv"};
