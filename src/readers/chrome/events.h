/* Walks a Chrome trace: its events, on several threads where the file allows, and its other keys. */
#ifndef KG_READERS_CHROME_EVENTS_H
#define KG_READERS_CHROME_EVENTS_H

#include "syntax/json.h"
#include "syntax/json_records.h"

/* The fields of an event's kg_record. Those from KG_ARG_NAME on are in its `args`. */
enum {
    KG_EVENT_PHASE,
    KG_EVENT_CATEGORY,
    KG_EVENT_NAME,
    KG_EVENT_PID,
    KG_EVENT_TID,
    KG_EVENT_START,
    KG_EVENT_DURATION,
    KG_ARG_NAME,
    KG_ARG_EXTERNAL_ID,
    KG_ARG_CORRELATION,
    KG_ARG_DEVICE,
    KG_ARG_STREAM,
    KG_ARG_BEGIN_NS,
    KG_ARG_DURATION_NS,
    KG_ARG_DESCRIPTION,
    KG_ARG_OPERATOR,
    KG_ARG_LONG_NAME,
    KG_ARG_STEP,
    KG_ARG_GRID,
    KG_ARG_BLOCK,
    KG_ARG_GRID_X, /* then y and z, and the block's three */
    KG_ARG_WORK_ITEMS = KG_ARG_GRID_X + 6,
    KG_ARG_WORKGROUP,
    KG_ARG_REGISTERS,
    KG_ARG_ACCUMULATOR_REGISTERS,
    KG_ARG_SCALAR_REGISTERS,
    KG_ARG_SHARED,
    KG_ARG_SCRATCH,
    KG_ARG_OCCUPANCY,
    KG_ARG_BYTES,
    KG_ARG_KERNEL_DETAILS,
    KG_ARG_COPY_DETAILS,
    KG_ARG_DIMENSIONS,
    KG_ARG_SEQUENCE,
    KG_ARG_FORWARD_THREAD,
    KG_ARG_ALLOCATED,
    KG_ARG_ALLOCATION,
    KG_ARG_DEVICE_TYPE,
    KG_ARG_COLLECTIVE,
    KG_ARG_PROVIDER,
    KG_ARG_TASK_TYPE,
};

typedef struct {
    void *context;
    /* Gets `context`, or on another thread a part. */
    kg_status (*take)(void *part, const kg_record *event, kg_error *err);
    /* With these two, later stretches of a plain file go to parts, on other threads. Each part is closed in
     * file order; `keep` is false when its stretch had to be read again. Both may be NULL. */
    void *(*open_part)(void *context);
    void (*close_part)(void *context, void *part, bool keep);
    /* Gets each other key of the top object, and must use up its value. May be NULL. */
    kg_status (*take_key)(void *context, kg_json *json, kg_error *err);
} kg_event_sink;

typedef struct {
    bool bare_array, has_events;
    bool unclosed;      /* a bare array that ends between two events */
    bool ends_in_comma; /* and there, after a comma and a line break */
    uint64_t end;       /* the offset of that end */
    bool trailing_text; /* something harmless follows the document */
} kg_trace_document;

/* An unclosed bare array is for the caller to judge; any other early end is KG_ERR_TRUNCATED. */
kg_status kg_walk_events(kg_source *in, const kg_event_sink *sink, kg_trace_document *document,
                         kg_error *err);

#endif
