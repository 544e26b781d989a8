/* pytest-benchmark's --benchmark-json, and what --benchmark-save keeps. */
#include <math.h>

#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"

static kg_score sniff(kg_str head) {
    return kg_has_benchmarks(head) && (kg_has_key(head, "machine_info") || kg_has_key(head, "ld15iqr"))
               ? KG_SURE
               : KG_NO;
}

static kg_status read_benchmark(kg_suite *suite, json_object *benchmark, size_t index) {
    json_object *stats = kg_member(benchmark, "stats");
    kg_str name = kg_member_text(benchmark, "fullname");
    KG_TRY(kg_suite_record_as(suite, name.len ? name : kg_member_text(benchmark, "name"), index));
    kg_value time = {KG_TITLE("time", "s"),
                     kg_member_number(stats, "mean"),
                     0,
                     kg_member_count(stats, "rounds"),
                     kg_member_number(stats, "stddev"),
                     kg_member_number(stats, "median"),
                     kg_member_number(stats, "min"),
                     kg_member_number(stats, "max")};
    if (isnan(time.mean))
        kg_suite_lacks(suite, KG_FAILED, KG_STR("no mean time"));
    KG_TRY(kg_suite_add(suite, time));
    KG_TRY(kg_suite_add(suite, (kg_value){KG_TITLE("median_time", "s"), time.median, KG_ON_REQUEST}));
    KG_TRY(kg_suite_add(suite, (kg_value){KG_TITLE("min_time", "s"), time.least, KG_ON_REQUEST}));
    KG_EACH_MEMBER(extra, kg_member(benchmark, "extra_info")) {
        kg_value value = {kg_split_title(kg_key_of(extra), &suite->arena), NAN, KG_ON_REQUEST};
        kg_number_in(kg_value_of(extra), &value.mean);
        KG_TRY(kg_suite_add(suite, value));
    }
    return KG_OK;
}

static kg_status read_document(void *context, json_object *root) {
    kg_suite *suite = context;
    json_object *benchmarks = kg_member(root, "benchmarks"),
                *cpu = kg_member(kg_member(root, "machine_info"), "cpu");
    kg_str model = kg_member_text(cpu, kg_member(cpu, "brand_raw") ? "brand_raw" : "brand");
    if (!kg_str_is(model, "unknown"))
        kg_suite_ran_on(suite, model);
    kg_suite_next_run(suite);
    for (size_t i = 0; i < kg_item_count(benchmarks); i++)
        KG_TRY(read_benchmark(suite, json_object_array_get_idx(benchmarks, i), i));
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    kg_suite suite = kg_suite_open(to, "pytest-benchmark", &kg_mean_time, err);
    return kg_suite_close(&suite, kg_read_documents(in, read_document, &suite, err));
}

const kg_reader kg_reader_pytest_benchmark = {"pytest-benchmark", sniff, read_file, .extensions = ".json"};
