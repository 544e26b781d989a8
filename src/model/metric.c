#include "model/metric.h"

#define TEXT(literal) \
    { literal, sizeof(literal) - 1 }
#define TIME TEXT("time"), TEXT("ns")

const kg_metric kg_device_time = {TIME};
const kg_metric kg_counted_time = {TIME, .disturbance = KG_UNDER_COUNTERS};
const kg_metric kg_replayed_time = {TIME, .disturbance = KG_REPLAYED};
const kg_metric kg_host_time = {TIME, .varies = KG_VARIES_HOST};
const kg_metric kg_repetition_time = {TIME, .varies = KG_VARIES_HARNESS, .of_suite = true,
                                      .repetitions = true};
const kg_metric kg_mean_time = {TIME, .varies = KG_VARIES_HARNESS, .of_suite = true};
const kg_metric kg_sample_weight = {TIME, .varies = KG_VARIES_SAMPLES};
const kg_metric kg_sample_share = {TEXT("share"), TEXT("share"), .varies = KG_VARIES_SAMPLES,
                                   .relative = true};
const kg_metric kg_no_time = {TIME, .varies = KG_NOT_MEASURED};
const kg_metric kg_peak_memory = {TEXT("peak_memory"), TEXT("bytes"), .varies = KG_VARIES_NEVER};

bool kg_same_method(const kg_metric *a, const kg_metric *b) {
    return a->varies == b->varies && a->disturbance == b->disturbance && a->of_suite == b->of_suite &&
           a->repetitions == b->repetitions && a->relative == b->relative;
}

const char *kg_method_words(const kg_metric *metric) {
    static const char *const device_words[] = {
        [KG_UNDISTURBED] = "device times of a normal run",
        [KG_UNDER_COUNTERS] = "device times taken while hardware counters were read",
        [KG_REPLAYED] = "Nsight Compute's replayed times",
    };
    switch (metric->varies) {
    case KG_VARIES_DEVICE:
        return device_words[metric->disturbance];
    case KG_VARIES_HOST:
        return "host operators and no kernels";
    case KG_VARIES_HARNESS:
        return metric->repetitions ? "a benchmark's repetitions" : "a benchmark's means";
    case KG_VARIES_SAMPLES:
        return metric->relative ? "shares without an event count" : "sampled functions";
    case KG_VARIES_COUNTS:
        return "counts of instructions";
    case KG_VARIES_NEVER:
        return "exact figures";
    default:
        return "no times";
    }
}
