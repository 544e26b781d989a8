/* What one stretch of events gave. PyTorch's kernels, copies and calls say what they are, and go straight
 * into the trace. Any other span is held, since its meaning may depend on an event that comes later. */
#ifndef KG_READERS_CHROME_HARVEST_H
#define KG_READERS_CHROME_HARVEST_H

#include "readers/chrome/events.h"
#include "readers/chrome/host_record.h"
#include "readers/chrome/host_spans.h"
#include "readers/chrome/recent.h"
#include "readers/reader.h"

/* What a span's category says. */
typedef enum {
    KG_ROLE_NONE, /* it has no category */
    KG_ROLE_KERNEL,
    KG_ROLE_COPY,
    KG_ROLE_API,
    KG_ROLE_OPERATOR, /* from unitrace, an API call */
    KG_ROLE_ANNOTATION,
    KG_ROLE_UNITRACE_WORK,
    KG_ROLE_ONNX_NODE,
    KG_ROLE_ONNX_SESSION,
    KG_ROLE_TENSORFLOW_OP,
    KG_ROLE_CHOSEN, /* by --category */
    KG_ROLE_ISSUE,  /* not a span: the moment of a call that issued device work */
    KG_ROLE_UNUSED,
    KG_ROLE_UNKNOWN,
} kg_role;

/* What a span's args say. */
enum {
    KG_MARK_ROCPROF = 1,
    KG_MARK_DESCRIBED = 2,
    KG_MARK_KERNEL = 4,
    KG_MARK_COPY = 8,
    KG_MARK_OPERATOR = 16,
    KG_MARK_STEP = 32,
    KG_MARK_USER_RANGE = 64,
    KG_MARK_OFFLOADED = 128, /* an operator that only launches work on a device */
};

/* Its ids are those of kg_harvest.held_names. */
typedef struct {
    int64_t start, duration;
    uint64_t correlation;
    uint32_t name, pid, tid, op, shape;
    char phase; /* X, B or E */
    uint8_t role, marks;
} kg_held_span;

/* Has no padding. Its ids are those of kg_harvest.held_names. */
typedef struct {
    uint32_t pid, tid;
} kg_held_thread;

/* A metadata event that names a process, or a thread. */
typedef struct {
    uint32_t pid, tid, name;
    bool of_thread;
} kg_label;

/* PyTorch gives an operator and the kernels that it launches one "External id". */
typedef struct {
    uint32_t id, signature;
} kg_operator_id;

typedef struct {
    uint32_t name;
    kg_str dimensions;
} kg_signature;

typedef KG_VEC(kg_held_span) kg_held_spans;
typedef KG_VEC(kg_operator_id) kg_operator_ids;

typedef struct {
    const kg_read_options *options;
    kg_trace *trace;
    kg_catalog held_names;
    kg_held_spans held;
    kg_host_spans operators; /* those written as one event, which are not in `held` */
    kg_intern threads;       /* of `operators` */
    KG_VEC(kg_label) labels;
    KG_VEC(kg_operator_ids) operator_runs; /* one a stretch, since joining them would double their memory */
    kg_ids launch_operators;               /* the external id of each launch */
    kg_intern signatures;
    kg_ids signature_callers;
    kg_ids bare_signatures; /* by name: the one without dimensions, or 0 */
    kg_host_record host;
    KG_VEC(uint8_t) api_traits; /* by kernel id */
    kg_intern unknown_categories;
    kg_intern unknown_processes; /* the first few that have spans of those */
    kg_recent_names recent_operators, recent_calls;
    uint32_t last_pid, last_tid, last_thread;
    uint64_t span_count, skipped, unknown_spans, unphased_spans, untimed_operators;
    unsigned roles_seen, marks_seen;
    bool operators_dropped; /* host spans are not needed, for totals or for ties */
    bool finer_than_microseconds, tracer_started;
    /* From the top object. */
    bool kineto_header, xla_header;
    kg_str tracer_version; /* of CUPTI or roctracer */
} kg_harvest;

void kg_harvest_start(kg_harvest *harvest, const kg_read_options *options, kg_trace *trace);
kg_status kg_harvest_event(void *context, const kg_record *event, kg_error *err);
/* Moves in the stretch that follows, with its trace. */
void kg_harvest_join(kg_harvest *harvest, kg_harvest *next);
/* For a category that is not empty, and not one of the commonest, which kg_harvest_event tests itself. */
kg_role kg_role_of_category(kg_str category);
/* Keeps the first few unknown categories, for the message that suggests --category. */
void kg_note_category(kg_harvest *harvest, kg_str category);
void kg_note_process(kg_harvest *harvest, kg_str process);
/* Once a kernel is seen, the host's spans are no longer needed. */
void kg_drop_operators(kg_harvest *harvest);
/* Leaves the trace. */
void kg_harvest_free(kg_harvest *harvest);

static inline kg_str kg_held_text(const kg_harvest *harvest, uint32_t id) {
    return kg_text_at(&harvest->held_names, id);
}

static inline uint32_t kg_held_thread_id(kg_harvest *harvest, kg_held_thread thread) {
    return kg_intern_add(&harvest->threads, KG_BYTES_OF(thread));
}

static inline kg_held_thread kg_held_thread_at(const kg_harvest *harvest, uint32_t id) {
    return *(const kg_held_thread *)(const void *)harvest->threads.keys.items[id].data;
}

static inline kg_host_span kg_as_host_span(kg_harvest *harvest, const kg_held_span *span) {
    uint32_t thread = kg_held_thread_id(harvest, (kg_held_thread){span->pid, span->tid});
    return (kg_host_span){span->start, span->duration, span->name, thread, span->op};
}

static inline kg_signature kg_signature_at(const kg_harvest *harvest, uint32_t id) {
    kg_str key = harvest->signatures.keys.items[id - 1];
    kg_signature signature = {.dimensions = kg_str_slice(key, sizeof signature.name, key.len)};
    memcpy(&signature.name, key.data, sizeof signature.name);
    return signature;
}

static inline bool kg_saw_role(const kg_harvest *harvest, kg_role role) {
    return harvest->roles_seen >> role & 1;
}

#endif
