/* What a number means. Code asks the metric how to treat it, and never which format it came from. */
#ifndef KG_MODEL_METRIC_H
#define KG_MODEL_METRIC_H

#include "base/str.h"

typedef enum { KG_LOWER_IS_BETTER, KG_HIGHER_IS_BETTER, KG_BETTER_UNKNOWN } kg_better;

/* How it varies between runs of the same code, which chooses its priors. */
typedef enum {
    KG_VARIES_DEVICE,  /* launches, timed on the device */
    KG_VARIES_HOST,    /* host operators, by self time */
    KG_VARIES_HARNESS, /* what a benchmark harness reports */
    KG_VARIES_SAMPLES, /* counts of samples */
    KG_VARIES_NEVER,   /* exact, as registers are */
    KG_NOT_MEASURED,   /* the file has counters or devices only, and joins a timing file beside it */
    KG_VARIES_COUNTS,  /* a whole run's instructions, which a busy machine leaves alone */
} kg_variation;

/* What the profiler did that changes the times. */
typedef enum {
    KG_UNDISTURBED,
    KG_UNDER_COUNTERS, /* reading counters serialises and slows kernels */
    KG_REPLAYED,       /* each kernel ran alone, several times, at fixed clocks */
} kg_disturbance;

typedef struct {
    kg_str name; /* such as "time" or "tokens_per_second" */
    kg_str unit; /* "ns", a sampled event such as "cycles", or the harness's own */
    kg_better better;
    kg_variation varies;
    kg_disturbance disturbance;
    bool of_suite;    /* its rows are unrelated benchmarks, and each is judged alone, by its mean */
    bool repetitions; /* each call is an independent repetition */
    bool relative;    /* shares with no event count; totals are millionths of the whole */
    bool on_request;  /* judged only where the policy's `metrics` asks for it */
} kg_metric;

extern const kg_metric kg_device_time, kg_counted_time, kg_replayed_time, kg_host_time;
extern const kg_metric kg_repetition_time, kg_mean_time, kg_sample_weight, kg_sample_share, kg_no_time;
/* A figure of the whole run: the most that one device held. */
extern const kg_metric kg_peak_memory;

static inline bool kg_is_measured(const kg_metric *metric) {
    return metric->varies != KG_NOT_MEASURED;
}

static inline bool kg_is_time(const kg_metric *metric) {
    return kg_str_is(metric->unit, "ns");
}

static inline bool kg_is_host_time(const kg_metric *metric) {
    return metric->varies == KG_VARIES_HOST;
}

/* Each call is one launch or one operator of a running program. */
static inline bool kg_times_launches(const kg_metric *metric) {
    return metric->varies == KG_VARIES_DEVICE || metric->varies == KG_VARIES_HOST;
}

static inline bool kg_is_sampled(const kg_metric *metric) {
    return metric->varies == KG_VARIES_SAMPLES;
}

/* Each call is one sample. */
static inline bool kg_counts_samples(const kg_metric *metric) {
    return kg_is_sampled(metric) && !metric->relative;
}

/* Whether both were taken in the same way, whatever their units. */
bool kg_same_method(const kg_metric *a, const kg_metric *b);
/* What a recording of it holds, for messages: "device times of a normal run". */
const char *kg_method_words(const kg_metric *metric);

#endif
