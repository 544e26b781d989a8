/* The path that every event takes. */
#include "readers/chrome/harvest.h"

#include "base/word_lists.h"
#include "readers/amd/commands.h"
#include "readers/chrome/operators.h"
#include "readers/chrome/shapes.h"
#include "readers/chrome/stamps.h"
#include "readers/recorder.h"

enum { TRAITS_KNOWN = 1, ISSUES_WORK = 2, LAUNCHES_KERNEL = 4 };

/* Unlike kg_str_is, this always compiles to a few comparisons. */
#define IS(text, literal) \
    ((text).len == sizeof(literal) - 1 && memcmp((text).data, literal, sizeof(literal) - 1) == 0)

static inline kg_role role_of(kg_harvest *harvest, kg_str category) {
    kg_role role = IS(category, "cpu_op")            ? KG_ROLE_OPERATOR
                   : IS(category, "cuda_runtime")    ? KG_ROLE_API
                   : IS(category, "kernel")          ? KG_ROLE_KERNEL
                   : IS(category, "python_function") ? KG_ROLE_UNUSED
                   : category.len                    ? kg_role_of_category(category)
                                                     : KG_ROLE_NONE;
    kg_str chosen = harvest->options->category;
    if (chosen.len) {
        bool is_kernel = role == KG_ROLE_KERNEL || role == KG_ROLE_UNITRACE_WORK;
        if (kg_str_equal(category, chosen))
            role = is_kernel ? role : KG_ROLE_CHOSEN;
        else if (role != KG_ROLE_API && role != KG_ROLE_ANNOTATION && role != KG_ROLE_COPY)
            role = KG_ROLE_UNKNOWN;
    }
    if (role == KG_ROLE_UNKNOWN && category.len)
        kg_note_category(harvest, category);
    harvest->roles_seen |= 1u << role;
    return role;
}

static unsigned traits_of(kg_harvest *harvest, uint32_t call) {
    static const char issuing[] = "Launch|Memcpy|Memset|Enqueue|Append|Prefetch|BeginCapture|EndCapture";
    while (harvest->api_traits.count <= call)
        KG_PUSH(harvest->api_traits, 0);
    uint8_t *traits = &harvest->api_traits.items[call];
    if (!*traits) {
        kg_str name = harvest->trace->catalog.kernels.items[call].name;
        *traits = (uint8_t)(TRAITS_KNOWN | (kg_has_one_of(name, issuing) ? ISSUES_WORK : 0) |
                            (kg_call_launches_kernel(name) ? LAUNCHES_KERNEL : 0));
    }
    return *traits;
}

static uint32_t held_text(kg_harvest *harvest, const kg_record *event, unsigned field) {
    return kg_catalog_text(&harvest->held_names, kg_record_text(event, field));
}

/* Neighbouring events mostly share their process and thread. Returns whether this one does. */
static inline bool repeats_text(kg_harvest *harvest, const kg_record *event, unsigned field, uint32_t *last) {
    if (*last && kg_value_is(kg_record_text(event, field), harvest->held_names.texts.keys.items[*last - 1]))
        return true;
    *last = held_text(harvest, event, field);
    return false;
}

static inline uint32_t thread_of(kg_harvest *harvest, const kg_record *event) {
    bool same_process = repeats_text(harvest, event, KG_EVENT_PID, &harvest->last_pid);
    if (!repeats_text(harvest, event, KG_EVENT_TID, &harvest->last_tid) || !same_process)
        harvest->last_thread =
            kg_held_thread_id(harvest, (kg_held_thread){harvest->last_pid, harvest->last_tid});
    return harvest->last_thread;
}

static void hold(kg_harvest *harvest, const kg_record *event, kg_held_span *span) {
    thread_of(harvest, event);
    span->pid = harvest->last_pid;
    span->tid = harvest->last_tid;
    KG_PUSH(harvest->held, *span);
}

static kg_status untimed_kernel(const kg_harvest *harvest, const kg_record *event, kg_error *err) {
    return kg_fail(err, KG_ERR_MALFORMED, harvest->trace->origin.path.data, KG_AT_OFFSET(event->offset),
                   "record or copy the trace again; leaving the kernel out would pass as a speed-up",
                   "the next event, '%.*s', has no usable \"name\", \"ts\" or \"dur\" (of at most 73 years)",
                   KG_FMT(kg_str_slice(kg_record_text(event, KG_EVENT_NAME), 0, 80)));
}

static kg_str first_text(const kg_record *event, unsigned field, unsigned otherwise) {
    return kg_record_text(event, kg_record_has(event, field) ? field : otherwise);
}

static bool is_onnx_copy(kg_str name) {
    return kg_is_one_of(name, "Memcpy|Memset|MemcpyHostToDevice|MemcpyDeviceToHost|MemcpyDeviceToDevice|"
                              "MemcpyHostToHost|MemcpyHostToArray|MemcpyArrayToHost|MemcpyArrayToArray|"
                              "MemcpyArrayToDevice|MemcpyDeviceToArray|MemcpyPeerToPeer");
}

static kg_status take_device_work(kg_harvest *harvest, const kg_record *event, kg_role role, kg_error *err) {
    kg_trace *trace = harvest->trace;
    kg_str name = kg_record_text(event, KG_EVENT_NAME),
           device = first_text(event, KG_ARG_DEVICE, KG_EVENT_PID);
    kg_launch launch = {0};
    if (!name.len || !kg_time_in(event, KG_EVENT_START, &launch.start) ||
        !kg_time_in(event, KG_EVENT_DURATION, &launch.duration))
        return untimed_kernel(harvest, event, err);
    /* ONNX Runtime names no device, and files its copies as kernels. */
    bool from_onnx = IS(device, "-1");
    kg_str refiled = role == KG_ROLE_KERNEL ? kg_rocm_copy_filed_as_kernel(name) : KG_STR("");
    bool is_copy = role == KG_ROLE_COPY || refiled.len || (from_onnx && is_onnx_copy(name));
    launch.kernel =
        kg_trace_kernel(trace, is_copy ? KG_KIND_COPY : KG_KIND_KERNEL, refiled.len ? refiled : name);
    trace->catalog.kernels.items[launch.kernel].collective |= kg_record_has(event, KG_ARG_COLLECTIVE);
    launch.lane = kg_trace_lane(trace, from_onnx || !device.len ? KG_STR("0") : device,
                                first_text(event, KG_ARG_STREAM, KG_EVENT_TID));
    harvest->finer_than_microseconds |= launch.duration % 1000 != 0;
    uint32_t operator_id = 0;
    if (!harvest->options->totals_only) {
        kg_shape shape = kg_shape_in_args(event);
        launch.shape = kg_catalog_shape(&trace->catalog, &shape);
        launch.op = kg_catalog_text(&trace->catalog, kg_record_text(event, KG_ARG_OPERATOR));
        launch.correlation = kg_number_in(event, KG_ARG_CORRELATION);
        uint64_t external = kg_number_in(event, KG_ARG_EXTERNAL_ID);
        /* Some versions repeat the correlation there, which names no operator. */
        operator_id = external == launch.correlation ? 0 : (uint32_t)external;
        KG_PUSH(harvest->launch_operators, operator_id);
    }
    kg_trace_add_launch(trace, &launch);
    if (!is_copy && !harvest->operators_dropped && !harvest->options->want_host &&
        (operator_id || harvest->options->totals_only))
        kg_drop_operators(harvest);
    return KG_OK;
}

static void take_api_call(kg_harvest *harvest, const kg_record *event) {
    kg_held_span issue = {.start = KG_NO_TIME, .phase = 'X', .role = KG_ROLE_ISSUE};
    int64_t duration = 0;
    if (!kg_time_in(event, KG_EVENT_DURATION, &duration)) {
        harvest->skipped++;
        return;
    }
    kg_str name = kg_record_text(event, KG_EVENT_NAME);
    uint32_t *recent = kg_recent_id(&harvest->recent_calls, name);
    if (!*recent)
        *recent = kg_trace_kernel(harvest->trace, KG_KIND_API, name) + 1;
    uint32_t call = *recent - 1;
    unsigned traits = traits_of(harvest, call);
    harvest->trace->gpu_launch_calls += (traits & LAUNCHES_KERNEL) != 0;
    if (traits & ISSUES_WORK && !harvest->options->totals_only &&
        kg_time_in(event, KG_EVENT_START, &issue.start))
        issue.correlation = kg_number_in(event, KG_ARG_CORRELATION);
    else if (harvest->trace->keeps_api_calls)
        kg_time_in(event, KG_EVENT_START, &issue.start);
    kg_trace_add_api_call(harvest->trace, call, issue.start, duration, issue.correlation);
    if (issue.correlation)
        KG_PUSH(harvest->host.call_threads, kg_thread_of(&harvest->host, event));
    if (issue.correlation && !harvest->operators_dropped)
        hold(harvest, event, &issue);
}

static uint8_t marks_of(const kg_record *event) {
    kg_str description = kg_record_text(event, KG_ARG_DESCRIPTION);
    kg_str task = kg_record_text(event, KG_ARG_TASK_TYPE); /* Ascend's */
    bool offloaded = kg_record_has(event, KG_ARG_PROVIDER) &&
                     kg_starts_with_one_of(event->values[KG_ARG_PROVIDER],
                                           "CUDA|ROCM|Tensorrt|NvTensorRT|MIGraphX|Dml|WebGpu|CANN");
    bool is_kernel = (task.len && kg_starts_with_one_of(task, "AI_|MIX_|KERNEL_")) ||
                     IS(description, "KernelExecution") || IS(description, "Task") ||
                     IS(description, "Kernel") || IS(description, "ConcurrentKernel") ||
                     kg_record_has(event, KG_ARG_KERNEL_DETAILS);
    bool is_copy = kg_record_has(event, KG_ARG_COPY_DETAILS) ||
                   (task.len && kg_is_one_of(task, "PCIE_DMA_SQE|SDMA_SQE|MEMCPY_ASYNC"));
    bool is_operator =
        kg_record_has(event, KG_ARG_OPERATOR) || kg_str_has(kg_record_text(event, KG_ARG_LONG_NAME), ":");
    return (uint8_t)((kg_record_has(event, KG_ARG_DURATION_NS) ? KG_MARK_ROCPROF : 0) |
                     (kg_record_has(event, KG_ARG_DESCRIPTION) ? KG_MARK_DESCRIBED : 0) |
                     (kg_str_starts(description, "UserMarker") ? KG_MARK_USER_RANGE : 0) |
                     (is_kernel ? KG_MARK_KERNEL : 0) | (is_copy ? KG_MARK_COPY : 0) |
                     (is_operator ? KG_MARK_OPERATOR : 0) | (offloaded ? KG_MARK_OFFLOADED : 0) |
                     (kg_record_has(event, KG_ARG_STEP) ? KG_MARK_STEP : 0));
}

static bool exact_time_in(const kg_record *event, unsigned field, int64_t *ns) {
    return !kg_record_has(event, field) ||
           (kg_parse_scaled(event->values[field], 0, ns) && *ns >= -KG_MAX_TIME_NS && *ns <= KG_MAX_TIME_NS);
}

static bool take_times(const kg_record *event, kg_held_span *span) {
    return kg_time_in(event, KG_EVENT_START, &span->start) &&
           (span->phase != 'X' || kg_time_in(event, KG_EVENT_DURATION, &span->duration)) &&
           exact_time_in(event, KG_ARG_BEGIN_NS, &span->start) &&
           exact_time_in(event, KG_ARG_DURATION_NS, &span->duration);
}

static kg_status take_span(kg_harvest *harvest, const kg_record *event, char phase, kg_role role,
                           kg_error *err) {
    kg_held_span span = {.phase = phase, .role = (uint8_t)role};
    if (!take_times(event, &span)) {
        harvest->skipped += role != KG_ROLE_UNUSED && role != KG_ROLE_UNKNOWN;
        bool is_host = role == KG_ROLE_OPERATOR || role == KG_ROLE_ANNOTATION || role >= KG_ROLE_UNUSED;
        return is_host ? KG_OK : untimed_kernel(harvest, event, err);
    }
    if (role < KG_ROLE_UNUSED) {
        span.name = held_text(harvest, event, KG_EVENT_NAME);
        kg_shape shape = kg_shape_in_args(event);
        span.shape = kg_catalog_shape(&harvest->held_names, &shape);
        span.correlation = kg_number_in(event, KG_ARG_CORRELATION);
        span.op = held_text(harvest, event, role == KG_ROLE_TENSORFLOW_OP ? KG_ARG_NAME : KG_ARG_OPERATOR);
        harvest->marks_seen |= span.marks = marks_of(event);
    }
    hold(harvest, event, &span);
    return KG_OK;
}

static uint32_t signature_of(kg_harvest *harvest, const kg_record *event, uint32_t name) {
    if (kg_record_has(event, KG_ARG_DIMENSIONS))
        return kg_signature_id(harvest, name, event->values[KG_ARG_DIMENSIONS]);
    while (harvest->bare_signatures.count <= name)
        KG_PUSH(harvest->bare_signatures, 0);
    uint32_t *known = &harvest->bare_signatures.items[name];
    return *known = *known ? *known : kg_signature_id(harvest, name, KG_STR(""));
}

static kg_status take_operator(kg_harvest *harvest, const kg_record *event, kg_error *err) {
    kg_str name = kg_record_text(event, KG_EVENT_NAME);
    if (kg_str_starts(name, "ProfilerStep#"))
        return take_span(harvest, event, 'X', KG_ROLE_ANNOTATION, err);
    if (harvest->operators_dropped && harvest->options->totals_only)
        return KG_OK;
    uint32_t *recent = kg_recent_id(&harvest->recent_operators, name);
    if (!*recent)
        *recent = kg_catalog_text(&harvest->held_names, name) + 1;
    kg_host_span span = {.name = *recent - 1};
    if (!harvest->options->totals_only) {
        uint32_t id = (uint32_t)kg_number_in(event, KG_ARG_EXTERNAL_ID);
        span.signature = signature_of(harvest, event, span.name);
        if (id)
            KG_PUSH(KG_LAST(harvest->operator_runs), (kg_operator_id){id, span.signature});
    }
    if (harvest->operators_dropped)
        return KG_OK;
    if (kg_time_in(event, KG_EVENT_START, &span.start) &&
        kg_time_in(event, KG_EVENT_DURATION, &span.duration)) {
        span.thread = thread_of(harvest, event);
        KG_PUSH(harvest->operators, span);
    } else {
        harvest->untimed_operators++;
    }
    return KG_OK;
}

static void take_metadata(kg_harvest *harvest, const kg_record *event) {
    kg_str name = kg_record_text(event, KG_EVENT_NAME);
    harvest->tracer_started |= IS(name, "start_time") || IS(name, "clintercept_start_time");
    if (IS(name, "process_name") || IS(name, "thread_name"))
        KG_PUSH(harvest->labels,
                (kg_label){held_text(harvest, event, KG_EVENT_PID), held_text(harvest, event, KG_EVENT_TID),
                           held_text(harvest, event, KG_ARG_NAME), IS(name, "thread_name")});
}

static kg_status take_complete_span(kg_harvest *harvest, const kg_record *event, kg_error *err) {
    kg_str category = kg_record_text(event, KG_EVENT_CATEGORY);
    kg_role role = role_of(harvest, category);
    harvest->span_count++;
    if (!harvest->options->totals_only) {
        if (role == KG_ROLE_OPERATOR || role == KG_ROLE_ANNOTATION)
            kg_record_training_part(&harvest->host, event);
        else if (IS(category, "python_function"))
            kg_record_python_call(&harvest->host, event);
    }
    if (role == KG_ROLE_OPERATOR)
        return take_operator(harvest, event, err);
    if (role == KG_ROLE_API)
        take_api_call(harvest, event);
    else if (role == KG_ROLE_KERNEL || role == KG_ROLE_COPY)
        KG_TRY(take_device_work(harvest, event, role, err));
    else if (role < KG_ROLE_UNUSED)
        KG_TRY(take_span(harvest, event, 'X', role, err));
    else if (role == KG_ROLE_UNKNOWN)
        harvest->unknown_spans++, kg_note_process(harvest, kg_record_text(event, KG_EVENT_PID));
    return harvest->trace->broken_limit ? kg_trace_check(harvest->trace, KG_AT_OFFSET(event->offset), err)
                                        : KG_OK;
}

kg_status kg_harvest_event(void *context, const kg_record *event, kg_error *err) {
    kg_harvest *harvest = context;
    kg_str phase = kg_record_text(event, KG_EVENT_PHASE);
    char letter = (char)(phase.len == 1 ? phase.data[0] : '\0');
    if (letter == 'X')
        return take_complete_span(harvest, event, err);
    if (letter == 'B' || letter == 'E')
        return take_span(
            harvest, event, letter,
            letter == 'B' ? role_of(harvest, kg_record_text(event, KG_EVENT_CATEGORY)) : KG_ROLE_UNUSED, err);
    if (letter == 'M')
        take_metadata(harvest, event);
    else if (letter == 'i' && kg_record_has(event, KG_ARG_ALLOCATED) && !harvest->options->totals_only)
        kg_record_allocation(&harvest->host, event);
    else if (kg_record_has(event, KG_EVENT_DURATION) && letter != 'R')
        harvest->unphased_spans++; /* only a complete span has a duration, so its phase is damaged */
    return KG_OK;
}
