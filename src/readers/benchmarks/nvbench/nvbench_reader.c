/* NVBench's --json output: a row for each state of each benchmark. */
#include <math.h>

#include "readers/benchmarks/nvbench/states.h"
#include "readers/document.h"
#include "readers/printout.h"
#include "readers/recorder.h"

typedef struct {
    kg_suite suite;
    uint64_t states;
} nvbench_file;

static kg_score sniff(kg_str head) {
    return kg_has_benchmarks(head) && (kg_has_key(head, "is_skipped") || kg_has_key(head, "sm_version") ||
                                       kg_has_key(head, "nvbench"))
               ? KG_SURE
               : KG_NO;
}

static double value_of(json_object *summary) {
    json_object *data = kg_member(summary, "data");
    for (size_t i = 0; i < kg_item_count(data); i++) {
        json_object *item = json_object_array_get_idx(data, i);
        if (kg_item_count(data) == 1 || kg_str_is(kg_member_text(item, "name"), "value"))
            return kg_member_number(item, "value");
    }
    return NAN;
}

static void take_statistic(kg_nvbench_time *time, kg_str statistic, double value) {
    double *place = kg_str_is(statistic, "mean")             ? &time->seconds
                    : kg_str_is(statistic, "stdev/relative") ? &time->noise
                    : kg_str_is(statistic, "median")         ? &time->median
                    : kg_str_is(statistic, "min")            ? &time->least
                    : kg_str_is(statistic, "max")            ? &time->most
                                                             : NULL;
    if (!time->given)
        time->seconds = NAN;
    time->given = true;
    if (place)
        *place = value;
}

static void take_summary(kg_suite *suite, kg_nvbench_state *state, kg_str tag, double value) {
    if (kg_str_is(tag, "nv/cold/sample_size"))
        state->cold.samples = state->cpu.samples = value;
    else if (kg_str_is(tag, "nv/batch/sample_size"))
        state->batch.samples = value;
    else if (kg_str_is(tag, "nv/cpu_only/sample_size"))
        state->cpu.samples = value;
    else if (kg_str_take_prefix(&tag, "nv/cold/time/gpu/"))
        take_statistic(&state->cold, tag, value);
    else if (kg_str_take_prefix(&tag, "nv/batch/time/gpu/"))
        take_statistic(&state->batch, tag, value);
    else if (kg_str_take_prefix(&tag, "nv/cold/time/cpu/") ||
             kg_str_take_prefix(&tag, "nv/cpu_only/time/cpu/"))
        take_statistic(&state->cpu, tag, value);
    else if (kg_str_ends(tag, "/bw/item_rate"))
        state->items_per_second = value;
    else if (kg_str_ends(tag, "/bw/global/bytes_per_second"))
        state->bytes_per_second = value;
    else if (kg_str_ends(tag, "/bw/global/utilization"))
        state->utilization = value;
    else if (kg_str_starts(tag, "nv/cupti/") && !kg_str_ends(tag, "walltime") && isfinite(value))
        kg_suite_count(suite, tag, value);
}

/* Before 2022, states and summaries were objects, keyed by their titles. */
static void take_titled_summaries(kg_suite *suite, kg_nvbench_state *state, json_object *summaries) {
    static const char *const tags[][2] = {
        {"Number of Samples (Cold)", "nv/cold/sample_size"},
        {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
        {"GPU Relative Standard Deviation (Cold)", "nv/cold/time/gpu/stdev/relative"},
        {"Number of Samples (Batch)", "nv/batch/sample_size"},
        {"Average GPU Time (Batch)", "nv/batch/time/gpu/mean"},
    };
    for (size_t i = 0; i < KG_COUNT(tags); i++)
        if (kg_member(summaries, tags[i][0]))
            take_summary(suite, state, kg_str_of(tags[i][1]),
                         kg_member_number(kg_member(kg_member(summaries, tags[i][0]), "value"), "value"));
}

static kg_status read_state(nvbench_file *file, kg_str title, kg_str axes, json_object *given) {
    kg_suite *suite = &file->suite;
    json_object *summaries = kg_member(given, "summaries");
    kg_str device = kg_str_take_prefix(&axes, "Device=") ? kg_take_first_word(&axes) : KG_STR("");
    KG_TRY(kg_nvbench_record(suite, title, device, axes, file->states++));
    if (json_object_get_boolean(kg_member(given, "is_skipped"))) {
        /* An exception in a benchmark is reported as a skip with this reason. */
        kg_str reason = kg_member_text(given, "skip_reason");
        kg_suite_lacks(suite, kg_str_starts(reason, "Unexpected error") ? KG_FAILED : KG_SKIPPED, reason);
        return KG_OK;
    }
    kg_nvbench_state state = kg_nvbench_no_figures();
    for (size_t i = 0; i < kg_item_count(summaries); i++) {
        json_object *summary = json_object_array_get_idx(summaries, i);
        take_summary(suite, &state, kg_member_text(summary, "tag"), value_of(summary));
    }
    take_titled_summaries(suite, &state, summaries);
    return kg_nvbench_add(suite, &state);
}

static kg_status read_benchmark(nvbench_file *file, json_object *benchmark) {
    json_object *states = kg_member(benchmark, "states");
    kg_str title = kg_member_text(benchmark, "name");
    if (states && !json_object_is_type(states, json_type_array) &&
        !json_object_is_type(states, json_type_object)) {
        KG_TRY(kg_suite_record(&file->suite, title));
        return kg_suite_malformed(&file->suite, "has no list of states");
    }
    KG_EACH_MEMBER(state, states) {
        KG_TRY(read_state(file, title, kg_key_of(state), kg_value_of(state)));
    }
    for (size_t i = 0; i < kg_item_count(states); i++) {
        json_object *state = json_object_array_get_idx(states, i);
        KG_TRY(read_state(file, title, kg_member_text(state, "name"), state));
    }
    return KG_OK;
}

static int64_t integer(json_object *object, const char *key) {
    return json_object_get_int64(kg_member(object, key));
}

static kg_status read_document(void *context, json_object *root) {
    nvbench_file *file = context;
    json_object *devices = kg_member(root, "devices"), *benchmarks = kg_member(root, "benchmarks");
    kg_suite_next_run(&file->suite);
    for (size_t i = 0; i < kg_item_count(benchmarks); i++)
        KG_TRY(read_benchmark(file, json_object_array_get_idx(benchmarks, i)));
    /* After the states, so that the devices in use come first in the catalog. */
    for (size_t i = 0; i < kg_item_count(devices); i++) {
        json_object *about = json_object_array_get_idx(devices, i);
        const char *architecture =
            kg_arena_printf(&file->suite.arena, "sm_%u", kg_narrow(integer(about, "sm_version")) / 10);
        kg_device *device = kg_record_device(file->suite.to, integer(about, "id"),
                                             kg_member_text(about, "name"), kg_str_of(architecture));
        device->compute_units = kg_narrow(integer(about, "number_of_sms"));
        device->peak_gigabytes = (double)integer(about, "global_memory_bus_bandwidth") / 1e9;
    }
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    nvbench_file file = {kg_suite_open(to, "NVBench", &kg_mean_time, err)};
    return kg_suite_close(&file.suite, kg_read_documents(in, read_document, &file, err));
}

const kg_reader kg_reader_nvbench = {"nvbench", sniff, read_file, .extensions = ".json"};
