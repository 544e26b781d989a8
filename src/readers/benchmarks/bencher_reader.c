/* The Bencher Metric Format: {"benchmark": {"measure": {"value": 88}}}. */
#include <math.h>

#include "base/word_lists.h"
#include "readers/benchmarks/suite/suite.h"
#include "readers/document.h"

static kg_score sniff(kg_str head) {
    kg_str figure = kg_after_opening(kg_first_document(head), "{k{k{");
    return kg_starts_with_one_of(figure, "\"value\"|\"lower_value\"|\"upper_value\"") ? KG_LIKELY : KG_NO;
}

/* The file has no units. Those of Bencher's own measures are fixed. */
static kg_value measure_named(kg_str name, kg_arena *arena) {
    static const struct {
        const char *name, *unit;
        unsigned flags;
    } built_in[] = {
        {"latency", "ns"},
        {"throughput", "ops/s"},
        {"build-time", "s"},
        {"file-size", "bytes"},
        {"l1-accesses", "accesses", KG_LOWER},
        {"l2-accesses", "accesses", KG_LOWER},
        {"ram-accesses", "accesses", KG_LOWER},
        {"total-accesses", "accesses", KG_LOWER},
    };
    for (size_t i = 0; i < KG_COUNT(built_in); i++)
        if (kg_str_is_any_case(name, built_in[i].name))
            return (kg_value){{name, kg_str_of(built_in[i].unit)}, .flags = built_in[i].flags};
    return (kg_value){kg_split_title(name, arena)};
}

static kg_status read_document(void *context, json_object *root) {
    kg_suite *suite = context;
    KG_EACH_MEMBER(benchmark, root) {
        KG_TRY(kg_suite_record(suite, kg_key_of(benchmark)));
        KG_EACH_MEMBER(measure, kg_value_of(benchmark)) {
            kg_value value = measure_named(kg_key_of(measure), &suite->arena);
            value.mean = kg_member_number(kg_value_of(measure), "value");
            if (isnan(value.mean))
                return kg_suite_malformed(suite, "has a measure without a value");
            KG_TRY(kg_suite_add(suite, value));
        }
    }
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    kg_suite suite = kg_suite_open(to, "Bencher Metric Format", &kg_repetition_time, err);
    return kg_suite_close(&suite, kg_read_documents(in, read_document, &suite, err));
}

const kg_reader kg_reader_bencher = {"bencher", sniff, read_file, .extensions = ".json"};
