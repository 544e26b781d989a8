#include "readers/perfetto/slices.h"

#include <inttypes.h>

#include "readers/perfetto/annotations.h"

typedef enum { IGNORED, KERNEL, COPY, ANY_DEVICE_WORK, API, RANGE, HOST } role;
typedef enum { ANYONE, ROCPROFV3, OMNITRACE, ROCPROFSYS } writer;

typedef struct {
    role role;
    uint32_t sequence;
    uint32_t name;          /* a text of the packets, for ranges and host functions */
    int64_t nested_in_host; /* the time of the host functions inside it */
    kg_launch launch;
} open_slice;

typedef struct kg_slice_stack {
    open_slice *items;
    size_t count, capacity;
    bool has_device_work, has_unbegun;
} slice_stack;

typedef struct kg_host_slice {
    int64_t start, self_time;
    uint32_t name, track;
} host_slice;

static role role_of(kg_slices *slices, kg_str category) {
    static const struct {
        const char *category;
        role role;
        writer writer;
    } meanings[] = {
        {"kernel_dispatch", KERNEL, ROCPROFV3},
        {"hip_api", API, ROCPROFV3},
        {"hsa_api", API, ROCPROFV3},
        {"memory_copy", COPY, ROCPROFV3},
        {"marker_api", RANGE, ROCPROFV3},
        {"device_hip", ANY_DEVICE_WORK, OMNITRACE},
        {"rocm_hip", API, OMNITRACE},
        {"rocm_hsa", API, OMNITRACE},
        {"rocm_roctx", RANGE, OMNITRACE},
        {"rocm_kernel_dispatch", KERNEL, ROCPROFSYS},
        {"rocm_hip_api", API, ROCPROFSYS},
        {"rocm_hsa_api", API, ROCPROFSYS},
        {"rocm_memory_copy", COPY, ROCPROFSYS},
        {"rocm_marker_api", RANGE, ROCPROFSYS},
        {"user", RANGE, ANYONE},
        {"host", HOST, ANYONE},
    };
    static const char *const formats[][2] = {[ROCPROFV3] = {"rocprofv3-perfetto", "rocprofv3"},
                                             [OMNITRACE] = {"omnitrace-perfetto", "Omnitrace"},
                                             [ROCPROFSYS] = {"rocprofsys-perfetto", "rocprofiler-systems"}};
    kg_str chosen = slices->options->category;
    if (chosen.len && kg_str_equal(category, chosen))
        return KERNEL;
    for (size_t i = 0; i < KG_COUNT(meanings); i++) {
        if (!kg_str_is(category, meanings[i].category))
            continue;
        kg_origin *origin = &slices->recorder.trace->origin;
        if (meanings[i].writer && !origin->producer.len) {
            origin->format = kg_str_of(formats[meanings[i].writer][0]);
            origin->producer = kg_str_of(formats[meanings[i].writer][1]);
        }
        role found = meanings[i].role;
        return chosen.len && (found == KERNEL || found == ANY_DEVICE_WORK) ? IGNORED : found;
    }
    return IGNORED;
}

/* Newer versions of rocprofv3 put a kernel's counters on its slice, as its only real numbers. */
static void count_annotations(kg_slices *slices, uint32_t kernel) {
    slices->kernels_begun++;
    KG_EACH (note, slices->packets.event.annotations) {
        if (!note->is_real || slices->options->category.len)
            continue;
        slices->recorder.trace->origin.metric = kg_counted_time;
        kg_record_counter(&slices->recorder, kernel, note->name, slices->kernels_begun, note->real);
    }
}

static void begin_device_work(kg_slices *slices, kg_kind kind, kg_launch *launch) {
    kg_trace *to = slices->recorder.trace;
    const kg_track_event *event = &slices->packets.event;
    kg_queue queue = kg_slice_queue(&slices->packets, kind);
    launch->kernel = kg_trace_kernel(to, kind, event->name);
    launch->lane = kg_record_lane(&slices->recorder, queue);
    if (kind == KG_KIND_COPY || !slices->options->totals_only) {
        kg_shape shape = kg_slice_shape(event);
        launch->shape = kg_catalog_shape(&to->catalog, &shape);
    }
    if (kind == KG_KIND_KERNEL) {
        kg_record_process(&slices->recorder, queue.process);
        count_annotations(slices, launch->kernel);
    }
}

static open_slice begin(kg_slices *slices) {
    const kg_track_event *event = &slices->packets.event;
    open_slice slice = {role_of(slices, event->category), event->sequence,
                        .launch = {.start = event->time, .correlation = kg_slice_correlation(event)}};
    if (slice.role == ANY_DEVICE_WORK) {
        kg_kind kind = kg_slice_device_kind(event);
        slice.role = kind == KG_KIND_KERNEL ? KERNEL : kind == KG_KIND_COPY ? COPY : IGNORED;
    }
    if (slice.role == KERNEL || slice.role == COPY)
        begin_device_work(slices, slice.role == COPY ? KG_KIND_COPY : KG_KIND_KERNEL, &slice.launch);
    else if (slice.role == API)
        slice.launch.kernel = kg_trace_kernel(slices->recorder.trace, KG_KIND_API, event->name);
    else if (slice.role != IGNORED)
        slice.name = kg_intern_add(&slices->packets.texts, event->name);
    return slice;
}

/* Threads that share a track reach the file in chunks, so an end looks for its own writer's begin. */
static open_slice take_open_slice(slice_stack *stack, uint32_t sequence) {
    enum { MOST_WRITERS = 64 };
    size_t at = stack->count - 1;
    for (size_t back = 1; back <= KG_MIN(stack->count, MOST_WRITERS); back++) {
        if (stack->items[stack->count - back].sequence == sequence) {
            at = stack->count - back;
            break;
        }
    }
    open_slice slice = stack->items[at];
    memmove(stack->items + at, stack->items + at + 1, (--stack->count - at) * sizeof slice);
    return slice;
}

static void end(kg_slices *slices, slice_stack *stack) {
    const kg_track_event *event = &slices->packets.event;
    kg_trace *to = slices->recorder.trace;
    open_slice slice = take_open_slice(stack, event->sequence);
    kg_launch *launch = &slice.launch;
    launch->duration = event->time - launch->start;
    int64_t whole = KG_MAX(launch->duration, 0), nested = KG_MIN(slice.nested_in_host, whole);
    if (slice.role == KERNEL || slice.role == COPY)
        kg_trace_add_launch(to, launch);
    else if (slice.role == API)
        kg_trace_add_api_call(to, launch->kernel, launch->start, launch->duration, launch->correlation);
    else if (slice.role == RANGE && !slices->options->totals_only)
        kg_record_range(to, slices->packets.texts.keys.items[slice.name], launch->start, event->time);
    else if (slice.role == HOST && (slices->options->want_host || !slices->kernels_begun))
        KG_PUSH(slices->host_slices, (host_slice){launch->start, whole - nested, slice.name, event->track});
    if (stack->count) {
        int64_t *outer = &KG_LAST(*stack).nested_in_host;
        *outer = KG_MIN(*outer, INT64_MAX / 2) + (slice.role == HOST ? whole : nested);
    }
}

void kg_slices_add(kg_slices *slices) {
    const kg_track_event *event = &slices->packets.event;
    if (event->type == KG_TRACK_COUNTER)
        kg_keep_counter_sample(&slices->samples, event);
    if (event->type != KG_TRACK_BEGIN && event->type != KG_TRACK_END)
        return;
    while (slices->stacks.count <= event->track)
        KG_PUSH(slices->stacks, (slice_stack){0});
    slice_stack *stack = &slices->stacks.items[event->track];
    if (event->type == KG_TRACK_BEGIN) {
        KG_PUSH(*stack, begin(slices));
        stack->has_device_work |= KG_LAST(*stack).role == KERNEL;
    } else if (stack->count) {
        end(slices, stack);
    } else {
        stack->has_unbegun = true;
        slices->unbegun++;
    }
}

static void record_host_functions(kg_slices *slices) {
    kg_trace *to = slices->recorder.trace;
    bool has_kernels = kg_catalog_has(&to->catalog, KG_KIND_KERNEL);
    if (!slices->options->want_host && (slices->kernels_begun || to->gpu_launch_calls))
        return;
    KG_EACH (slice, slices->host_slices) {
        kg_launch call = {slice->start, slice->self_time};
        call.kernel = kg_trace_kernel(to, KG_KIND_HOST, slices->packets.texts.keys.items[slice->name]);
        call.lane = kg_record_lane(&slices->recorder, (kg_queue){KG_UNKNOWN, KG_UNKNOWN, slice->track});
        kg_trace_add_launch(to, &call);
    }
    if (slices->host_slices.count && !has_kernels)
        to->origin.metric = kg_host_time;
}

/* A lost kernel would look like a speed-up, so it is an error. */
static kg_status check_losses(kg_slices *slices, kg_error *err) {
    static const char ADVICE[] = "the trace buffer was probably full, so enlarge it or record less";
    kg_trace *to = slices->recorder.trace;
    const char *file = to->origin.path.data;
    uint64_t unended = 0;
    KG_EACH (stack, slices->stacks)
        KG_EACH (slice, *stack)
            unended += slice->role == KERNEL || slice->role == COPY;
    KG_EACH (stack, slices->stacks)
        kg_ledger_record(&to->ledger, KG_LOST_RECORDS, stack->has_device_work && stack->has_unbegun, 0);
    if (slices->unbegun)
        kg_notes_add(&to->notes, "lost-events",
                     "%s: slices that end and never began were left out (%" PRIu64 "); %s", file,
                     slices->unbegun, ADVICE);
    if (unended)
        return kg_fail(err, KG_ERR_TRUNCATED, file, KG_NOWHERE, ADVICE,
                       "the recording is cut off: kernels or copies begin and never end (%" PRIu64 ")",
                       unended);
    if (slices->packets.lost_data)
        return kg_fail(err, KG_ERR_TRUNCATED, file, KG_NOWHERE, ADVICE,
                       "the recording is cut off: the profiler says that it dropped events");
    return KG_OK;
}

kg_status kg_slices_finish(kg_slices *slices, kg_error *err) {
    kg_trace *to = slices->recorder.trace;
    if (slices->samples.count) {
        to->origin.metric = kg_counted_time;
        kg_attribute_counters(&slices->samples, &slices->packets, &slices->recorder);
    }
    kg_count_launch_calls(to);
    record_host_functions(slices);
    kg_status status = check_losses(slices, err);
    KG_EACH (stack, slices->stacks)
        KG_FREE(*stack);
    KG_FREE(slices->stacks);
    KG_FREE(slices->host_slices);
    KG_FREE(slices->samples);
    kg_packets_free(&slices->packets);
    kg_recorder_free(&slices->recorder);
    return status;
}
