/* What a comparison left out of its values, so that a report can say it. */
#ifndef KG_MODEL_SET_ASIDE_H
#define KG_MODEL_SET_ASIDE_H

#include <stdint.h>

typedef struct {
    uint64_t warmup_steps; /* of each run */
    uint64_t partial_steps, stray_launches, cold_launches, stalls;
    uint64_t stalled_runs; /* of a single row */
} kg_set_aside;

#endif
