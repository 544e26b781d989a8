/* llama-bench, as Markdown, CSV, JSON or JSON lines: tokens a second, for each model and test. */
#include <inttypes.h>
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"
#include "readers/printout.h"
#include "readers/tabular/values.h"

#define RATE KG_TITLE("tokens_per_second", "tokens/s")

enum { MODEL, MEAN, TEST, DEVIATION, PROMPT, GENERATED, DEPTH, CPU, GPU };
/* The tables do not say how many repetitions their deviation is of. This is the tool's default. */
enum { USUAL_REPETITIONS = 5 };

static const kg_column_role markdown_fields[] = {
    [MODEL] = {"model", KG_NEEDED}, [MEAN] = {"ts", KG_NEEDED}, [TEST] = {"test", KG_NEEDED}};
static const kg_column_role csv_fields[] = {
    [MODEL] = {"modeltype", KG_NEEDED},
    [MEAN] = {"avgts", KG_NEEDED},
    [DEVIATION] = {"stddevts"},
    [PROMPT] = {"nprompt", KG_NEEDED},
    [GENERATED] = {"ngen", KG_NEEDED},
    [DEPTH] = {"ndepth"},
    [CPU] = {"cpuinfo"},
    [GPU] = {"gpuinfo"},
};

static bool is_setting(kg_str key) {
    return !kg_starts_with_one_of(
        key, "build_|avg_|stddev_|samples_|test_time|model_size|model_n_params|n_prompt|n_gen");
}

/* The test is spelled as the Markdown spells it: pp512, tg128, pp512+tg128 @ d4096. */
static kg_status begin_test(kg_suite *suite, kg_str model, uint64_t prompt, uint64_t generated,
                            uint64_t depth) {
    kg_buf name = {0};
    kg_buf_printf(&name, "%.*s ", KG_FMT(model));
    if (prompt)
        kg_buf_printf(&name, "pp%" PRIu64 "%s", prompt, generated ? "+" : "");
    if (generated)
        kg_buf_printf(&name, "tg%" PRIu64, generated);
    if (depth)
        kg_buf_printf(&name, " @ d%" PRIu64, depth);
    kg_status status = kg_suite_record(suite, kg_buf_str(&name));
    kg_buf_free(&name);
    return status;
}

static kg_status add_rate(kg_suite *suite, double mean, double deviation, uint64_t repetitions) {
    if (isnan(mean))
        return kg_suite_malformed(suite, "has no tokens a second");
    return kg_suite_add(suite, (kg_value){RATE, mean, 0, repetitions, deviation});
}

static void label_with_columns(kg_tabular *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].wanted && is_setting(table->columns.items[i].title))
            kg_suite_label(table->state, table->columns.items[i].title, kg_cell(&table->cells, i));
}

static kg_status read_markdown_row(kg_tabular *table, kg_error *err) {
    kg_suite *suite = table->state;
    kg_str test = kg_table_text(table, TEST), rate = kg_table_text(table, MEAN);
    (void)err;
    /* Early versions wrote "pp 512". */
    kg_str kind = test.len > 2 && test.data[2] == ' ' ? kg_take_first_word(&test) : KG_STR("");
    suite->at = KG_AT_LINE(table->lines.number);
    KG_TRY(kg_suite_record(
        suite, kg_str_of(kg_arena_printf(&suite->arena, "%.*s %.*s%.*s", KG_FMT(kg_table_text(table, MODEL)),
                                         KG_FMT(kind), KG_FMT(test)))));
    label_with_columns(table);
    double mean = kg_printed_number(kg_take_first_word(&rate), KG_MARKS_THOUSANDS, NULL);
    double deviation = kg_printed_number(kg_take_last_word(&rate), KG_MARKS_THOUSANDS, NULL);
    return add_rate(suite, mean, deviation, deviation > 0 ? USUAL_REPETITIONS : 1);
}

static kg_status read_csv_row(kg_tabular *table, kg_error *err) {
    kg_suite *suite = table->state;
    uint64_t prompt = 0, generated = 0, depth = 0;
    double mean = NAN, deviation = NAN;
    KG_TRY(kg_table_count(table, PROMPT, &prompt, err));
    KG_TRY(kg_table_count(table, GENERATED, &generated, err));
    kg_table_integer(table, DEPTH, &depth);
    KG_TRY(kg_table_real(table, table->column_of[MEAN], &mean, NULL, err));
    KG_TRY(kg_table_real(table, table->column_of[DEVIATION], &deviation, NULL, err));
    suite->at = KG_AT_LINE(table->lines.number);
    KG_TRY(begin_test(suite, kg_table_text(table, MODEL), prompt, generated, depth));
    label_with_columns(table);
    kg_suite_ran_on(suite, kg_table_text(table, kg_table_text(table, GPU).len ? GPU : CPU));
    return add_rate(suite, mean, deviation, deviation > 0 ? USUAL_REPETITIONS : 1);
}

static kg_status read_test(kg_suite *suite, json_object *test) {
    KG_TRY(begin_test(suite, kg_member_text(test, "model_type"), kg_member_count(test, "n_prompt"),
                      kg_member_count(test, "n_gen"), kg_member_count(test, "n_depth")));
    KG_EACH_MEMBER(setting, test) {
        if (is_setting(kg_key_of(setting)))
            kg_suite_label(suite, kg_key_of(setting), kg_spelling_of(kg_value_of(setting)));
    }
    kg_suite_ran_on(suite,
                    kg_member_text(test, kg_member_text(test, "gpu_info").len ? "gpu_info" : "cpu_info"));
    return add_rate(suite, kg_member_number(test, "avg_ts"), kg_member_number(test, "stddev_ts"),
                    kg_item_count(kg_member(test, "samples_ts")));
}

static kg_status read_document(void *context, json_object *root) {
    for (size_t i = 0; i < kg_item_count(root); i++)
        KG_TRY(read_test(context, json_object_array_get_idx(root, i)));
    return kg_first_member(root) ? read_test(context, root) : KG_OK;
}

static const kg_layout layouts[] = {{"llama-bench", KG_FIELDS(markdown_fields), read_markdown_row},
                                    {"llama-bench", KG_FIELDS(csv_fields), read_csv_row}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "model"};

static bool is_json(kg_str head) {
    head = kg_first_document(head);
    return kg_has_key(head, "avg_ts") && kg_has_key(head, "n_prompt");
}

static kg_score sniff(kg_str head) {
    return is_json(head) ? KG_SURE : kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_suite suite = kg_suite_open(to, "llama-bench", &kg_repetition_time, err);
    return kg_suite_close(&suite, is_json(kg_source_head(in))
                                      ? kg_read_documents(in, read_document, &suite, err)
                                      : kg_table_read(&format, &suite, in, options, to, err));
}

const kg_reader kg_reader_llama_bench = {"llama-bench", sniff, read_file,
                                         .extensions = ".md|.csv|.json|.jsonl"};
