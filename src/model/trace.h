/* One recording, launch by launch. Readers fill it; ingest ties it to steps and reduces it to a profile. */
#ifndef KG_MODEL_TRACE_H
#define KG_MODEL_TRACE_H

#include "model/catalog.h"
#include "model/ledger.h"
#include "model/notes.h"
#include "model/origin.h"

#define KG_NO_TIME INT64_MIN
#define KG_CALLER_BITS 0xFFFFFFFU /* enough for one caller a launch */

enum { KG_LAUNCH_IMPOSSIBLE = 1 /* its duration cannot be true; set by ingest, or for a negative one */ };

/* One kernel, graph, copy or host operator. Times are nanoseconds. */
typedef struct {
    int64_t start; /* or KG_NO_TIME; then launches are in launch order */
    int64_t duration;
    uint64_t correlation; /* of its kg_call; 0: none */
    uint32_t kernel, shape;
    uint32_t lane;
    uint32_t op;   /* text id of the operator or range that launched it */
    uint32_t step; /* 1 + its index in `steps`; 0: in no step */
    uint32_t flags : 4;
    uint32_t caller : 28; /* see kg_caller_at */
} kg_launch;

/* Where in the model a launch was issued. Its text ids mean what a series' do, and are 0 where unknown. */
typedef struct {
    uint32_t phase, module, inputs, site;
} kg_caller;

/* Launches known only in aggregate. A statistic that the file lacks is 0. */
typedef struct {
    uint32_t kernel, shape;
    uint32_t op; /* for a sampled function, its caller */
    uint64_t calls;
    int64_t total;
    double mean; /* finer than total / calls, for benchmarks; 0 derives it */
    double median, least, most, deviation;
} kg_summary;

/* A device's stream or queue, or a host thread. */
typedef struct {
    uint32_t device; /* KG_NO_ID on the host */
    uint32_t stream; /* text id */
} kg_lane;

/* When the host issued the work that has this correlation id. */
typedef struct {
    uint64_t correlation;
    int64_t start;
    uint32_t function; /* 1 + the id of the API call; 0 where the file names none */
} kg_call;

/* A named span of host time: a step, a user's annotation, an NVTX or ROCTx range. */
typedef struct {
    int64_t start, end; /* KG_NO_TIME for a step that the file only numbers */
    uint32_t name;
} kg_span;

typedef KG_VEC(kg_span) kg_spans;

/* Where a profiler numbers its dispatches. Zeroed means none. */
typedef struct {
    uint64_t count, lowest, highest;
} kg_numbering;

static inline void kg_numbering_add(kg_numbering *to, kg_numbering more) {
    if (more.count)
        *to =
            (kg_numbering){to->count + more.count, to->count ? KG_MIN(to->lowest, more.lowest) : more.lowest,
                           KG_MAX(to->highest, more.highest)};
}

typedef struct kg_trace {
    kg_origin origin;
    kg_catalog catalog;
    KG_VEC(kg_launch) launches;
    KG_VEC(kg_summary) summaries;
    KG_VEC(kg_call) calls;
    bool keeps_api_calls;        /* a scope has to tell them apart */
    KG_VEC(kg_launch) api_calls; /* then each of them */
    kg_spans steps;              /* those that the profiler marks itself, such as ProfilerStep#3 */
    kg_spans ranges;             /* the others */
    kg_intern lanes, callers;
    uint32_t last_lane; /* the next launch is mostly on it too */
    kg_notes notes;
    kg_ledger ledger;
    kg_numbering numbering;
    uint64_t launch_count;     /* kept or not */
    uint64_t launch_limit;     /* past this many, `launches` and `calls` are dropped and only totals go on */
    uint64_t gpu_launch_calls; /* host calls that launch a kernel: with no kernels, the capture is broken */
    const char *broken_limit;  /* the first stated limit that the input passed */
    KG_VEC(struct kg_trace *) later_runs; /* owned; of a file that keeps a history, oldest first */
} kg_trace;

kg_trace *kg_trace_new(kg_str path);
/* For a stretch of the file that another thread reads. */
kg_trace *kg_trace_new_part(const kg_trace *whole);
void kg_trace_free(kg_trace *trace);
/* Adds an empty one to `later_runs`, of the same file and format. */
kg_trace *kg_trace_later_run(kg_trace *trace);

/* kg_catalog_kernel, within the limits on names. Past one, kg_trace_check fails. */
uint32_t kg_trace_kernel(kg_trace *trace, kg_kind kind, kg_str name);
/* Lane 0 is the unknown lane. An empty `device` means the host. */
uint32_t kg_trace_lane(kg_trace *trace, kg_str device, kg_str stream);
kg_lane kg_lane_at(const kg_trace *trace, uint32_t id);
/* Caller 0 is the unknown one. */
uint32_t kg_trace_caller(kg_trace *trace, kg_caller caller);
kg_caller kg_caller_at(const kg_trace *trace, uint32_t id);
/* These two also add to the kernel's totals. A negative duration counts as 0, and is marked impossible. */
void kg_trace_add_launch(kg_trace *trace, const kg_launch *launch);
void kg_trace_add_summary(kg_trace *trace, const kg_summary *summary);
/* A CUDA, HIP, HSA or Level Zero call. Only its totals are kept, and its start when it has a correlation. */
void kg_trace_add_api_call(kg_trace *trace, uint32_t kernel, int64_t start, int64_t duration,
                           uint64_t correlation);
/* A copy of the text that lives as long as the trace. */
kg_str kg_trace_keep(kg_trace *trace, kg_str text);

/* Fails once a limit was passed. A reader calls it now and then, so that the refusal is quick. */
kg_status kg_trace_check(const kg_trace *trace, kg_place at, kg_error *err);

/* Moves in, and frees, the part that follows: what another thread read, or another file of the process.
 * The origin of `trace` stays. */
void kg_trace_append(kg_trace *trace, kg_trace *part);

#endif
