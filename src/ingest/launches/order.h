/* Sorting for times that are nearly in order already, as a trace's are. */
#ifndef KG_INGEST_LAUNCHES_ORDER_H
#define KG_INGEST_LAUNCHES_ORDER_H

#include "model/trace.h"

typedef struct {
    int64_t time;
    uint32_t index;
} kg_timed;

/* Stable. Nearly sorted input takes linear time and almost no memory. */
void kg_sort_timed(kg_timed *items, size_t count);
/* The first entry that is not below the key, or `count`. It is sought outward from the index `near`. */
size_t kg_seek_timed(const kg_timed *sorted, size_t count, size_t near, int64_t key);
/* One entry for each launch, by start; those without a start come first. Release with free(). */
kg_timed *kg_launches_by_start(const kg_trace *trace);
/* Moves launch order[i].index to place i, in place. Afterwards order[i].index is i. */
void kg_reorder_launches(kg_trace *trace, kg_timed *order);

#endif
