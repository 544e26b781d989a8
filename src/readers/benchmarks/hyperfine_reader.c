/* hyperfine's --export-json and --export-csv. */
#include <math.h>

#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"
#include "readers/tabular/values.h"

enum { COMMAND, MEAN, DEVIATION, MEDIAN, USER, SYSTEM, LEAST, MOST, FIELDS };

static const kg_column_role fields[] = {
    [COMMAND] = {"command", KG_NEEDED | KG_VERBATIM},
    [MEAN] = {"mean", KG_NEEDED},
    [DEVIATION] = {"stddev", KG_NEEDED},
    [MEDIAN] = {"median"},
    [USER] = {"user", KG_NEEDED},
    [SYSTEM] = {"system", KG_NEEDED},
    [LEAST] = {"min"},
    [MOST] = {"max"},
};

static kg_status add_command(kg_suite *suite, const double seconds[FIELDS], uint64_t runs) {
    if (isnan(seconds[MEAN]))
        return kg_suite_malformed(suite, "has no mean time");
    double cpu_time = seconds[USER] + seconds[SYSTEM];
    KG_TRY(kg_suite_add(suite, (kg_value){KG_TITLE("time", "s"), seconds[MEAN], 0, runs, seconds[DEVIATION],
                                          seconds[MEDIAN], seconds[LEAST], seconds[MOST]}));
    return kg_suite_add(suite, (kg_value){KG_TITLE("cpu_time", "s"), cpu_time,
                                          KG_ON_REQUEST | kg_witness_if_busy(cpu_time, seconds[MEAN])});
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    kg_suite *suite = table->state;
    double seconds[FIELDS] = {0};
    if (!table->row_count)
        kg_suite_next_run(suite);
    suite->at = KG_AT_LINE(table->lines.number);
    KG_TRY(kg_suite_record_as(suite, kg_table_text(table, COMMAND), table->row_count));
    for (int field = MEAN; field < FIELDS; field++)
        KG_TRY(kg_table_real(table, table->column_of[field], &seconds[field], NULL, err));
    return add_command(suite, seconds, 1); /* the table does not count the runs */
}

static void note_failures(kg_suite *suite, json_object *result) {
    json_object *codes = kg_member(result, "exit_codes");
    for (size_t i = 0; i < kg_item_count(codes); i++)
        if (!kg_str_is(kg_spelling_of(json_object_array_get_idx(codes, i)), "0")) {
            kg_notes_add(&suite->to->notes, "failed-benchmarks",
                         "%s: %.*s failed, so it may have been timed on less work",
                         suite->to->origin.path.data,
                         KG_FMT(kg_str_slice(kg_member_text(result, "command"), 0, 200)));
            return;
        }
}

static kg_status read_document(void *context, json_object *root) {
    kg_suite *suite = context;
    json_object *results = kg_member(root, "results");
    kg_suite_next_run(suite);
    for (size_t i = 0; i < kg_item_count(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        double seconds[FIELDS] = {0};
        for (int field = MEAN; field < FIELDS; field++)
            seconds[field] = kg_member_number(result, fields[field].titles);
        KG_TRY(kg_suite_record_as(suite, kg_member_text(result, "command"), i));
        KG_TRY(add_command(suite, seconds, kg_item_count(kg_member(result, "times"))));
        note_failures(suite, result);
    }
    return KG_OK;
}

static const kg_layout layouts[] = {{"hyperfine-csv", KG_FIELDS(fields), read_row}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "command"};

static bool is_json(kg_str head) {
    head = kg_first_document(head);
    return kg_after_opening(head, "{k[{").len && kg_has_key(head, "results") && kg_has_key(head, "command") &&
           kg_has_key(head, "mean");
}

static kg_score sniff(kg_str head) {
    return is_json(head) ? KG_SURE : kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_suite suite = kg_suite_open(to, "hyperfine", &kg_repetition_time, err);
    return kg_suite_close(&suite, is_json(kg_source_head(in))
                                      ? kg_read_documents(in, read_document, &suite, err)
                                      : kg_table_read(&format, &suite, in, options, to, err));
}

static const kg_input_format formats[] = {{"hyperfine-csv", .printed = true}, {0}};

const kg_reader kg_reader_hyperfine = {"hyperfine", sniff, read_file, .formats = formats,
                                       .extensions = ".json|.csv"};
