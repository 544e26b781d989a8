/* Operators on the host. A trace may have millions, so each takes little room. */
#ifndef KG_READERS_CHROME_HOST_SPANS_H
#define KG_READERS_CHROME_HOST_SPANS_H

#include "base/vec.h"

/* The ids are the owner's to choose; threads are numbered from 0. */
typedef struct {
    int64_t start, duration;
    uint32_t name, thread, op, signature;
} kg_host_span;

typedef KG_VEC(kg_host_span) kg_host_spans;

/* Takes from each span the time of the spans directly inside it, and gives
 * each the name of the span around it as its `op`. */
void kg_nest_spans(kg_host_spans *spans, size_t threads);

#endif
