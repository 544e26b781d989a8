/* Google Benchmark's JSON. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/google/entries.h"
#include "readers/document.h"

static kg_score sniff(kg_str head) {
    return kg_has_benchmarks(head) && (kg_has_key(head, "real_time") || kg_has_key(head, "num_cpus"))
               ? KG_SURE
               : KG_NO;
}

/* Before version 1.6 there are no indexes, and before 1.5 nothing shows a repetition. */
static uint64_t identity_of(json_object *given, const kg_google_file *file) {
    if (kg_member(given, "family_index"))
        return 1 + (kg_member_count(given, "family_index") << 31) +
               kg_member_count(given, "per_family_instance_index");
    return kg_member_count(given, "repetitions") == 1 ? 1 + file->entries.count : 1;
}

static void classify(json_object *given, kg_google_entry *entry) {
    kg_str type = kg_member_text(given, "run_type"), statistic = kg_member_text(given, "aggregate_name");
    kg_str run_name = kg_member_text(given, "run_name");
    entry->classified = type.len && !kg_str_is(type, "aggregate");
    if (!entry->classified && statistic.len && run_name.len) {
        entry->name = run_name;
        entry->statistic = statistic;
        entry->classified = true;
    }
}

static kg_status read_entry(kg_google_file *file, json_object *given) {
    static const char own[] = "family_index|per_family_instance_index|repetitions|repetition_index|threads|"
                              "iterations|real_time|cpu_time";
    kg_str unit = kg_member_text(given, "time_unit");
    double scale = unit.len ? kg_nanoseconds_in(unit) : 1;
    kg_google_entry entry = {kg_member_text(given, "name"), .identity = identity_of(given, file),
                             .repetitions = kg_member_count(given, "repetitions"),
                             .time = scale * kg_member_number(given, "real_time"),
                             .cpu_time = scale * kg_member_number(given, "cpu_time")};
    if (scale <= 0 || isinf(entry.time)) {
        KG_TRY(kg_suite_record(&file->suite, entry.name));
        return kg_suite_malformed(&file->suite, scale > 0 ? "has a time beyond 73 years"
                                                          : "has a time_unit that is not ns, us, ms or s");
    }
    classify(given, &entry);
    bool failed = json_object_get_boolean(kg_member(given, "error_occurred"));
    if (failed || json_object_get_boolean(kg_member(given, "skipped"))) {
        entry.is_absent = true;
        entry.absence = failed ? KG_FAILED : KG_SKIPPED;
        entry.reason = kg_member_text(given, failed ? "error_message" : "skip_message");
    }
    KG_PUSH(file->entries, entry);
    KG_EACH_MEMBER(member, given) {
        double value = 0;
        if (!json_object_is_type(kg_value_of(member), json_type_string) &&
            !kg_is_one_of(kg_key_of(member), own) && kg_number_in(kg_value_of(member), &value))
            kg_google_count(file, kg_key_of(member), value);
    }
    return KG_OK;
}

static kg_status read_document(void *context, json_object *root) {
    kg_google_file *file = context;
    json_object *machine = kg_member(root, "context"), *caches = kg_member(machine, "caches");
    json_object *entries = kg_member(root, "benchmarks");
    if (machine)
        kg_google_cores(file, kg_member_count(machine, "num_cpus"));
    for (size_t i = 0; i < kg_item_count(caches); i++) {
        json_object *cache = json_object_array_get_idx(caches, i);
        kg_google_cache(file, kg_member_count(cache, "level"), kg_member_text(cache, "type"),
                        kg_member_count(cache, "size") / 1024);
    }
    for (size_t i = 0; i < kg_item_count(entries); i++)
        KG_TRY(read_entry(file, json_object_array_get_idx(entries, i)));
    return kg_google_settle(file);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    kg_google_file file = kg_google_open(to, err);
    return kg_google_close(&file, kg_read_documents(in, read_document, &file, err));
}

const kg_reader kg_reader_google_benchmark = {"google-benchmark", sniff, read_file, .extensions = ".json"};
