#include "readers/chrome/producers.h"

#include "base/word_lists.h"
#include "readers/amd/commands.h"

static bool is_gpu_api(kg_str name) {
    return kg_starts_with_one_of(name, "hip|__hip|hsa_|cuda|cuLaunch|cuGraph|cuMem|cuStream");
}

/* The digits that follow `label`, or nothing. */
static kg_str number_after(kg_str text, const char *label) {
    size_t at = kg_str_find(text, label);
    if (at == KG_NOT_FOUND)
        return KG_STR("");
    size_t end = at += strlen(label);
    while (end < text.len && kg_is_digit(text.data[end]))
        end++;
    return kg_str_slice(text, at, end);
}

/* An accelerator's plug-in, such as Ascend's, may leave the category out and tell in the args. */
static kg_use uncategorised_use(kg_span_view *view) {
    view->device = KG_STR("0");
    return view->span->marks & KG_MARK_KERNEL ? KG_USE_KERNEL
           : view->span->marks & KG_MARK_COPY ? KG_USE_COPY
                                              : KG_USE_NONE;
}

static kg_use kineto_use(kg_span_view *view) {
    switch (view->span->role) {
    case KG_ROLE_KERNEL:
        return KG_USE_KERNEL;
    case KG_ROLE_COPY:
        return KG_USE_COPY;
    case KG_ROLE_API:
        return KG_USE_API;
    case KG_ROLE_OPERATOR:
    case KG_ROLE_ANNOTATION:
        if (kg_str_starts(view->name, "ProfilerStep#"))
            return KG_USE_STEP;
        return view->span->role == KG_ROLE_OPERATOR ? KG_USE_HOST : KG_USE_RANGE;
    case KG_ROLE_NONE:
        return uncategorised_use(view);
    default:
        return KG_USE_NONE;
    }
}

static kg_use autograd_use(kg_span_view *view) {
    view->device = KG_STR("0");
    return kg_str_is(view->pid, "CUDA functions")  ? KG_USE_KERNEL
           : kg_str_is(view->pid, "CPU functions") ? KG_USE_HOST
                                                   : KG_USE_NONE;
}

/* rocprof and rocmProfileData. */
static kg_use rocm_use(kg_span_view *view) {
    unsigned marks = view->span->marks;
    view->device = kg_str_starts(view->process, "GPU") ? number_after(view->process, "GPU") : KG_STR("");
    if (kg_str_is(view->process, "COPY") ||
        (view->device.len && kg_is_rocm_copy(view->name) && !(marks & KG_MARK_KERNEL))) {
        view->device = view->device.len ? view->device : KG_STR("copy");
        return KG_USE_COPY;
    }
    if (marks & KG_MARK_KERNEL) {
        view->device = view->device.len ? view->device : view->pid;
        return KG_USE_KERNEL;
    }
    if (view->device.len)
        return marks & KG_MARK_DESCRIBED || kg_str_is(view->name, "<barrier packet>") ||
                       kg_str_is(view->name, "Marker")
                   ? KG_USE_NONE
                   : KG_USE_KERNEL;
    if (marks & KG_MARK_USER_RANGE || kg_str_starts(view->process, "Markers"))
        return KG_USE_RANGE;
    return is_gpu_api(view->name) ? KG_USE_API : KG_USE_NONE;
}

static kg_use tensorflow_use(kg_span_view *view) {
    view->device = number_after(view->process, "gpu:");
    if (!view->device.len)
        view->device = number_after(view->process, "GPU:");
    bool is_copy = kg_str_starts(view->name, "MEMCPY");
    if (kg_str_has(view->process, "/stream:all"))
        return is_copy ? KG_USE_NONE : KG_USE_KERNEL;
    if (kg_str_has(view->process, "/memcpy"))
        return KG_USE_COPY;
    if (!kg_str_starts(view->process, "/job:"))
        return KG_USE_NONE;
    return view->device.len ? KG_USE_DISPATCH : KG_USE_HOST;
}

static kg_use xla_use(kg_span_view *view) {
    unsigned marks = view->span->marks;
    view->device = number_after(view->process, "/device:GPU:");
    if (view->device.len) {
        bool is_copy = marks & KG_MARK_COPY ||
                       (!(marks & KG_MARK_KERNEL) && kg_starts_with_one_of(view->name, "Memcpy|Memset"));
        return !kg_str_starts(view->thread, "Stream #") ? KG_USE_NONE : is_copy ? KG_USE_COPY : KG_USE_KERNEL;
    }
    if (kg_str_has(view->process, "/device:"))
        return KG_USE_NONE;
    if (marks & KG_MARK_STEP)
        return KG_USE_STEP;
    if (is_gpu_api(view->name))
        return KG_USE_API;
    /* The host's side of a launch is named after its kernel. Older versions give it no details. */
    bool names_kernel = marks & KG_MARK_KERNEL || kg_str_starts(view->name, "_Z");
    if (view->span->correlation && kg_str_has(view->process, "/host:") && names_kernel)
        return KG_USE_DISPATCH;
    return marks & KG_MARK_OPERATOR ? KG_USE_HOST : KG_USE_NONE;
}

static kg_use onnx_use(kg_span_view *view) {
    if (view->span->role == KG_ROLE_ONNX_NODE && kg_str_ends(view->name, "_kernel_time"))
        return KG_USE_HOST;
    return view->span->role == KG_ROLE_ONNX_SESSION && kg_str_is(view->name, "model_run") ? KG_USE_STEP
                                                                                          : KG_USE_NONE;
}

static kg_use no_use(kg_span_view *view) {
    (void)view;
    return KG_USE_NONE;
}

static const kg_producer kineto = {"kineto", "PyTorch profiler", kineto_use, .ties_by_correlation = true,
                                   .has_host_operators = true};
static const kg_producer ascend = {"ascend-trace", "Ascend profiler", kineto_use, .has_host_operators = true};
static const kg_producer autograd = {"autograd", "PyTorch autograd profiler", autograd_use};
static const kg_producer unitrace = {"unitrace", "unitrace", kg_unitrace_use};
static const kg_producer onetrace = {"onetrace", "onetrace or a tracer like it", kg_onetrace_use,
                                     .never_closes = true};
static const kg_producer rocprof = {"rocprof-json", "rocprof", rocm_use};
static const kg_producer rpd = {"rpd-json", "rocmProfileData", rocm_use};
static const kg_producer tensorflow = {"tensorflow", "TensorFlow timeline", tensorflow_use};
static const kg_producer xla = {"xla", "XLA profiler", xla_use, .span_caps = {1000000, 5000000},
                                .ties_by_correlation = true};
static const kg_producer onnx = {"onnxruntime", "ONNX Runtime", onnx_use, .span_caps = {1000000},
                                 .cap_is_fixed = true};
static const kg_producer tau = {"chrome", "TAU", no_use, .never_closes = true};
static const kg_producer unknown = {"chrome", "", no_use};

static const kg_producer *by_process_names(const kg_harvest *harvest) {
    KG_EACH (label, harvest->labels) {
        kg_str name = kg_held_text(harvest, label->name);
        if (label->of_thread)
            continue;
        if (kg_str_is(name, "Ascend Hardware"))
            return &ascend;
        if (kg_str_has(name, "HOST<") || kg_str_has(name, "DEVICE<"))
            return &unitrace;
        if (kg_str_is(name, "CPU HIP API") || kg_str_is(name, "CPU HSA API") || kg_str_is(name, "COPY"))
            return &rocprof;
        if (kg_str_starts(name, "/host:CPU") || kg_str_starts(name, "/device:GPU:"))
            return kg_saw_role(harvest, KG_ROLE_TENSORFLOW_OP) ? &tensorflow : &xla;
    }
    return NULL;
}

const kg_producer *kg_recognise_producer(const kg_harvest *harvest, const kg_trace_document *document) {
    const kg_producer *named = by_process_names(harvest);
    if (harvest->kineto_header)
        return &kineto;
    if (kg_saw_role(harvest, KG_ROLE_UNITRACE_WORK))
        return &unitrace;
    if (named || harvest->xla_header)
        return named ? named : &xla;
    if (kg_saw_role(harvest, KG_ROLE_ONNX_NODE) || kg_saw_role(harvest, KG_ROLE_ONNX_SESSION))
        return &onnx;
    if (kg_saw_role(harvest, KG_ROLE_KERNEL) || kg_saw_role(harvest, KG_ROLE_OPERATOR) ||
        kg_saw_role(harvest, KG_ROLE_API))
        return &kineto;
    if (kg_saw_role(harvest, KG_ROLE_TENSORFLOW_OP))
        return &tensorflow;
    if (harvest->marks_seen & (KG_MARK_ROCPROF | KG_MARK_KERNEL))
        return harvest->marks_seen & KG_MARK_ROCPROF ? &rocprof : &rpd;
    if (kg_intern_find(&harvest->held_names.texts, KG_STR("CPU functions")) != KG_NO_ID)
        return &autograd;
    if (kg_str_is(harvest->options->category, "TAU") ||
        kg_intern_find(&harvest->unknown_categories, KG_STR("TAU")) != KG_NO_ID)
        return &tau;
    /* Spans without categories, each on a line that ends in a comma, are those tracers' hand. */
    bool in_their_hand = document->ends_in_comma && harvest->roles_seen == 1u << KG_ROLE_NONE &&
                         !harvest->marks_seen && !harvest->labels.count;
    return harvest->tracer_started || in_their_hand ? &onetrace : &unknown;
}
