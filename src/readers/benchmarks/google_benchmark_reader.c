/* Google Benchmark's JSON. Each repetition is one call, lasting the time of one iteration. */
#include <math.h>

#include "base/number.h"
#include "base/word_lists.h"
#include "readers/benchmarks/document.h"

/* The aggregates of one benchmark, which stand in when its repetitions were not reported. */
typedef struct {
    kg_summary summary;
    bool has_mean;
} aggregate;

typedef KG_VEC(aggregate) aggregates; /* by kernel */

static kg_score sniff(kg_str head) {
    return kg_has_benchmarks(head) && (kg_has_key(head, "real_time") || kg_has_key(head, "num_cpus"))
               ? KG_SURE
               : KG_NO;
}

/* Returns which aggregate the entry is, or nothing. Before version 1.5 only the name's ending tells. */
static kg_str classify(json_object *entry, kg_str *name) {
    static const char *const endings[] = {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"};
    kg_str type = kg_member_text(entry, "run_type"), statistic = kg_member_text(entry, "aggregate_name");
    *name = kg_member_text(entry, "name");
    if (type.len && !kg_str_is(type, "aggregate"))
        return KG_STR("");
    if (statistic.len && kg_member_text(entry, "run_name").len) {
        *name = kg_member_text(entry, "run_name");
        return statistic;
    }
    for (size_t i = 0; i < KG_COUNT(endings); i++)
        if (kg_str_take_suffix(name, endings[i]))
            return kg_str_of(endings[i] + 1);
    return type;
}

/* Fails for a unit that is not known; *ns is NaN where the entry has no finite time. */
static kg_status time_of(kg_harness *harness, json_object *entry, kg_str name, double *ns) {
    kg_str unit = kg_member_text(entry, "time_unit");
    int shift = 0;
    if (unit.len && !kg_parse_time_unit(unit, &shift))
        return kg_harness_malformed(harness, name, "has a time_unit that is not ns, us, ms or s");
    *ns = kg_number_in(kg_member(entry, "real_time"), ns) ? *ns * pow(10, shift) : NAN;
    return KG_OK;
}

/* Rates only restate the time. */
static bool is_counter(kg_str key) {
    static const char own[] = "family_index|per_family_instance_index|repetitions|repetition_index|threads|"
                              "iterations|real_time|cpu_time";
    return !kg_is_one_of(key, own) && !kg_str_ends(key, "_per_second");
}

static void read_counters(kg_trace *to, uint32_t kernel, json_object *entry) {
    json_object_iter each;
    json_object_object_foreachC(entry, each) {
        double value = 0;
        if (!json_object_is_type(each.val, json_type_string) && is_counter(kg_str_of(each.key)) &&
            kg_number_in(each.val, &value))
            kg_catalog_count(&to->catalog, kernel, kg_str_of(each.key), value, 1);
    }
}

static kg_status read_repetition(kg_harness *harness, json_object *entry, kg_str name) {
    double ns = 0;
    KG_TRY(time_of(harness, entry, name, &ns));
    if (json_object_get_boolean(kg_member(entry, "error_occurred"))) {
        kg_add_unmeasured(harness, &harness->failed, name, kg_member_text(entry, "error_message"));
    } else if (json_object_get_boolean(kg_member(entry, "skipped"))) {
        kg_add_unmeasured(harness, &harness->skipped, name, kg_member_text(entry, "skip_message"));
    } else if (!(ns >= 0)) {
        kg_add_unmeasured(harness, &harness->failed, name, KG_STR("real_time is not a time"));
    } else {
        uint32_t kernel = kg_trace_kernel(harness->to, KG_KIND_KERNEL, name);
        read_counters(harness->to, kernel, entry);
        return kg_add_benchmark(harness, (kg_summary){kernel, .calls = 1, .mean = ns});
    }
    return KG_OK;
}

static kg_status read_aggregate(kg_harness *harness, json_object *entry, kg_str name, kg_str statistic,
                                aggregates *found) {
    bool is_mean = kg_str_is(statistic, "mean"), is_median = kg_str_is(statistic, "median");
    if (!is_mean && !is_median && !kg_str_is(statistic, "stddev"))
        return KG_OK;
    double ns = 0, repetitions = 1;
    KG_TRY(time_of(harness, entry, name, &ns));
    uint32_t kernel = kg_trace_kernel(harness->to, KG_KIND_KERNEL, name);
    while (found->count <= kernel)
        KG_PUSH(*found, (aggregate){0});
    aggregate *of = &found->items[kernel];
    kg_number_in(kg_member(entry, "repetitions"), &repetitions);
    of->summary.kernel = kernel;
    of->summary.calls = repetitions >= 1 && repetitions <= UINT32_MAX ? (uint64_t)repetitions : 1;
    if (!isfinite(ns))
        return KG_OK;
    *(is_mean ? &of->summary.mean : is_median ? &of->summary.median : &of->summary.deviation) = ns;
    of->has_mean |= is_mean;
    return KG_OK;
}

static kg_status read_entries(kg_harness *harness, json_object *entries, aggregates *found) {
    for (size_t i = 0; i < kg_item_count(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        kg_str name, statistic = classify(entry, &name);
        if (!name.len)
            return kg_harness_malformed(harness, name, "has no name");
        KG_TRY(statistic.len ? read_aggregate(harness, entry, name, statistic, found)
                             : read_repetition(harness, entry, name));
        KG_TRY(kg_trace_check(harness->to, KG_NOWHERE, harness->err));
    }
    KG_EACH (of, *found) {
        const kg_kernel *kernel = &harness->to->catalog.kernels.items[of->summary.kernel];
        if (!of->summary.calls || kernel->calls)
            continue;
        if (of->has_mean)
            KG_TRY(kg_add_benchmark(harness, of->summary));
        else
            kg_add_unmeasured(harness, &harness->failed, kernel->name, KG_STR("no mean time"));
    }
    return KG_OK;
}

static kg_status read_document(kg_harness *harness, json_object *root) {
    aggregates found = {0};
    kg_status status = read_entries(harness, kg_member(root, "benchmarks"), &found);
    KG_FREE(found);
    return status;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    to->origin.producer = KG_STR("Google Benchmark");
    to->origin.metric = kg_repetition_time;
    return kg_read_harness(in, to, read_document, err);
}

const kg_reader kg_reader_google_benchmark = {"google-benchmark", sniff, read_file};
