/* Where a recording came from, and what its numbers mean. */
#ifndef KG_MODEL_ORIGIN_H
#define KG_MODEL_ORIGIN_H

#include "model/metric.h"

#define KG_UNKNOWN (-1)

/* The text belongs to the catalog beside it, or is static, and is NUL-terminated. */
typedef struct {
    kg_str path;
    kg_str format;                     /* such as "kineto" */
    kg_str producer;                   /* the profiler and its version, as far as the file says */
    kg_str driver;                     /* the GPU driver's version, where the file says */
    kg_str event;                      /* what was sampled, without modifiers; else empty */
    kg_str commit;                     /* from a snapshot */
    kg_metric metric;                  /* what the totals, launches and series count */
    int64_t tick_ns;                   /* the clock's resolution: 1000 for whole microseconds */
    int64_t rank, world_size, process; /* or KG_UNKNOWN */
    int64_t date;                      /* the commit's, in seconds since 1970; 0 when unknown */
    bool truncated;                    /* cut off, and read because the policy allows it */
} kg_origin;

#endif
