/* Adds up samples by event, function and caller, whichever text they come from. */
#ifndef KG_READERS_PERF_TALLY_H
#define KG_READERS_PERF_TALLY_H

#include "base/buffer.h"
#include "model/trace.h"

/* What an event's weights are. */
typedef enum {
    KG_WEIGHT_PERIODS, /* in the event's own unit */
    KG_WEIGHT_SAMPLES,
    KG_WEIGHT_UNSTATED,
    KG_WEIGHT_MILLIONTHS,
} kg_weight_kind;

typedef struct {
    kg_str function; /* empty, "[unknown]" or an address when perf had no name */
    kg_str object, caller;
    bool in_kernel;
    uint32_t event;
    double samples, weight;
} kg_sampled;

typedef struct {
    uint32_t object;
    bool unnamed, in_kernel; /* the unnamed code of an object is one function, such as "[libc.so.6]" */
} kg_function_facts;

typedef struct {
    uint32_t event, function, caller;
} kg_tally_key;

typedef struct {
    double samples, weight;
} kg_tally_sum;

enum { KG_WEIGHT_MAGNITUDES = 65 };

/* An event's samples, by the number of binary digits in their weights. */
typedef struct {
    double samples[KG_WEIGHT_MAGNITUDES];
} kg_weight_census;

/* Start with {.trace = to}. */
typedef struct {
    kg_trace *trace;
    kg_intern spellings, events, functions, objects, callers, keys;
    kg_ids event_of_spelling;
    KG_VEC(kg_weight_kind) weight_kinds; /* by event */
    KG_VEC(kg_weight_census) censuses;   /* by event */
    KG_VEC(kg_function_facts) facts;     /* by function */
    KG_VEC(kg_tally_sum) sums;           /* by key */
    uint64_t lost_samples;
    kg_buf scratch;
} kg_sample_tally;

/* Spellings of one event share an id. */
uint32_t kg_tally_event(kg_sample_tally *tally, kg_str spelled, kg_weight_kind weights);
kg_status kg_tally_add(kg_sample_tally *tally, const kg_sampled *sampled, kg_error *err);
/* Takes the processor, perf's version and lost samples from a line that starts with #. */
void kg_tally_comment(kg_sample_tally *tally, kg_str line);
/* Fills the trace with one event's functions, unless `status` is a failure other than a cut. Returns
 * `status`, or a failure of its own, such as lost symbols. */
kg_status kg_tally_finish(kg_sample_tally *tally, kg_status status, kg_error *err);
void kg_sample_tally_free(kg_sample_tally *tally);

#define KG_KEEP_SYMBOLS                                                                                      \
    "run `kerngate snapshot` right after recording and before any rebuild, which keeps the symbols and the " \
    "hot functions' assembly; and do not strip the program"

#endif
