/* Hotspots in depth: launch shapes, counters and single launches. */
#ifndef KG_ANALYSIS_DEPTH_H
#define KG_ANALYSIS_DEPTH_H

#include "analysis/hotspots.h"
#include "model/counters.h"

/* A row's launches of one shape and one operator, over all runs. */
typedef struct {
    uint32_t row;
    size_t arrival;
    const kg_shape *shape;
    kg_str op;
    uint64_t calls;
    double total, least, most, median;
} kg_shape_line;

typedef struct {
    const kg_hotspots *found;
    kg_counter_index *counters;
    KG_VEC(kg_shape_line) lines; /* by row, the hottest first */
    size_t *first_line;          /* by row, and one past the last */
} kg_depth;

typedef struct {
    const kg_trace *trace;
    const kg_launch *launch;
    uint32_t row, process;
} kg_listed_launch;

typedef struct {
    KG_VEC(kg_listed_launch) launches; /* the longest first; the caller frees them */
    int64_t origin;                    /* the earliest start */
} kg_launch_list;

/* Finds each row's series and counters. It borrows the hotspots. */
kg_depth *kg_depth_new(const kg_hotspots *found);
void kg_depth_free(kg_depth *depth);

kg_launch_list kg_list_launches(const kg_hotspots *found);

#endif
