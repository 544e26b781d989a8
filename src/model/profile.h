/* One run, reduced. It is all that a comparison sees and exactly what a snapshot stores, which is why the
 * two give the same verdict. Its size follows kernels and steps, not launches. */
#ifndef KG_MODEL_PROFILE_H
#define KG_MODEL_PROFILE_H

#include "model/device_code.h"
#include "model/trace.h"

#define KG_SERIES_SAMPLES 256
#define KG_SERIES_EDGE 8
#define KG_MAX_STEPS 256
#define KG_MAX_ORDER 32768
/* A kernel's further series keep only their shape, operator and phase; past twice as many, only the phase. */
#define KG_MAX_KERNEL_SERIES 512
#define KG_MAX_COLLECTIVES 65536

typedef struct {
    int64_t duration;
    uint32_t step; /* 1 + an index into the profile's steps; 0: in no step */
} kg_sample;

/* A series' exact sums in one step. */
typedef struct {
    uint32_t step;
    uint64_t calls;
    int64_t total;
} kg_cell;

/* The launches of one kernel that share a shape, an operator and a place in the model, without the
 * impossible ones. */
typedef struct {
    uint32_t kernel, shape, op;
    /* Text ids; 0 where the trace does not say. */
    uint32_t phase;  /* the part of a training step: "forward", "backward" or "optimizer" */
    uint32_t module; /* the path from the outermost module, such as "Model_0.DecoderLayer_17.MLP_17" */
    uint32_t inputs; /* the operator's input shapes, such as "[32, 4096] x [4096, 512]" */
    uint32_t site;   /* the line of Python that called the operator, such as "model.py:212" */
    uint64_t calls;
    double total;
    double median, least, most, deviation; /* 0 where a summary lacks one */
    /* In launch order. Past KG_SERIES_SAMPLES launches: the first KG_SERIES_EDGE, then one from each of
     * equal stretches. Empty for a summary. */
    KG_VEC(kg_sample) samples;
    KG_VEC(kg_sample) longest; /* the KG_SERIES_EDGE longest, longest first */
    KG_VEC(kg_cell) cells;     /* by step */
    uint64_t impossible_calls; /* left out of everything above */
} kg_series;

/* What the device did in one step. Times are nanoseconds, and 0 without timestamps. */
typedef struct {
    uint64_t count; /* steps that it stands for: past KG_MAX_STEPS, neighbours are pooled */
    int64_t wall, busy, compute, communication, copy;
    int64_t communication_overlap, copy_overlap; /* with compute */
    int64_t copy_time[KG_COPY_FILL + 1];         /* by kg_direction */
    uint64_t copy_bytes[KG_COPY_FILL + 1];
    /* Steps that differ in phase are never pooled. Those that differ in batch or tokens did different work.
     */
    uint32_t phase;         /* a text id: "prefill", "decode" or "mixed"; 0: none */
    uint32_t batch, tokens; /* the requests and the new tokens of one step; 0: unknown */
    /* What explains idle time. Sums over the pooled steps, as the times are. */
    uint64_t graph_replays, single_launches; /* host calls */
    int64_t starved;                         /* idle because the host had not yet issued the next launch */
    int64_t kernel_overlap;                  /* kernels' time beyond `compute`: they ran beside each other */
} kg_step;

/* One launch of a kernel that waits for other ranks. */
typedef struct {
    uint32_t series, step;
    int64_t duration;
} kg_collective;

typedef enum { KG_STEPS_NONE, KG_STEPS_MARKED, KG_STEPS_INFERRED } kg_step_source;

/* One process of the run. */
typedef struct {
    int64_t rank; /* or KG_UNKNOWN */
    int64_t compute, communication;
    uint32_t devices; /* that ran kernels */
    int64_t awaited;  /* how long the others waited in collectives that this one entered last */
} kg_rank;

typedef struct {
    kg_origin origin;
    kg_catalog catalog;
    KG_VEC(kg_series) series; /* grouped by kernel; an API call has none */
    KG_VEC(kg_step) steps;
    kg_step whole; /* the same figures over the whole run */
    kg_step_source step_source;
    bool steps_numbered; /* the file only gives each launch a step's number, and no step an end */
    kg_ids order;        /* series ids in launch order, for one typical step or else the run's start */
    KG_VEC(kg_rank) ranks;
    /* The first KG_MAX_COLLECTIVES, in launch order; of several ranks, each one's shortest time. */
    KG_VEC(kg_collective) collectives;
    bool waits_removed; /* all ranks were read, and the series of collectives hold those shortest times */
    kg_str scope;       /* the restriction that it was read under, in words; empty for none */
    kg_notes notes;
    kg_ledger ledger;
    kg_device_code build; /* of compiled input, whose catalog has a row for each name and architecture */
} kg_profile;

/* The repeat runs of one side. */
typedef struct kg_runs {
    KG_VEC(kg_profile *) profiles;
    KG_VEC(kg_trace *) traces; /* the first run's, one a process, when the loader was asked to keep them */
    kg_strs paths;             /* as given */
    const char *reading;       /* how the paths were understood, such as "4 ranks of one run" */
    kg_notes notes;
    kg_arena arena;
} kg_runs;

/* Its origin is a copy. */
kg_profile *kg_profile_new(const kg_origin *origin);
void kg_profile_free(kg_profile *profile);
/* NULL when the run has none. */
const kg_kernel *kg_kernel_named(const kg_profile *run, kg_kind kind, kg_str name);

static inline bool kg_is_compiled(const kg_profile *run) {
    return run->build.kernels.count;
}

/* Frees the content, and leaves it zeroed. */
void kg_runs_free(kg_runs *runs);

#endif
