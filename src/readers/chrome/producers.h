/* What each producer means by a span. */
#ifndef KG_READERS_CHROME_PRODUCERS_H
#define KG_READERS_CHROME_PRODUCERS_H

#include "readers/chrome/harvest.h"

typedef enum {
    KG_USE_NONE,
    KG_USE_KERNEL,
    KG_USE_COPY,
    KG_USE_API,
    KG_USE_HOST,
    KG_USE_STEP,
    KG_USE_RANGE,
    KG_USE_DISPATCH /* host time that stands for a kernel launch */
} kg_use;

/* A held span with its texts. A producer may rewrite the part from `name` on. */
typedef struct {
    const kg_held_span *span;
    kg_str pid, process, thread;
    kg_str name, device, stream, model;
    kg_shape shape;
    bool is_tile; /* one of several events for the launch that `correlation` numbers */
    char device_digits[12];
} kg_span_view;

typedef struct {
    const char *format, *name;
    kg_use (*use)(kg_span_view *view);
    bool never_closes;     /* its array has no closing bracket */
    uint64_t span_caps[2]; /* its releases stop recording at these counts, and do not say so */
    bool cap_is_fixed;     /* else a larger trace was made under a larger cap, and is whole */
    bool ties_by_correlation;
    bool has_host_operators; /* `use` gives KG_USE_HOST for every operator that is no step */
} kg_producer;

const kg_producer *kg_recognise_producer(const kg_harvest *harvest, const kg_trace_document *document);

kg_use kg_unitrace_use(kg_span_view *view);
kg_use kg_onetrace_use(kg_span_view *view);

#endif
