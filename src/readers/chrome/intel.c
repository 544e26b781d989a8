/* unitrace, and its forerunners onetrace, ze_tracer, cl_tracer and the OpenCL Intercept Layer. */
#include <stdio.h>

#include "base/number.h"
#include "readers/chrome/producers.h"
#include "readers/chrome/shapes.h"
#include "readers/intel/commands.h"

static bool is_api_name(kg_str name) {
    return (kg_str_take_prefix(&name, "ze") || kg_str_take_prefix(&name, "cl")) && name.len &&
           name.data[0] >= 'A' && name.data[0] <= 'Z';
}

static kg_use device_work(kg_span_view *view, bool from_opencl) {
    kg_kind kind = kg_intel_kind(view->name);
    view->shape = kg_shape_in_name(view->name, from_opencl);
    return kind == KG_KIND_KERNEL ? KG_USE_KERNEL : kind == KG_KIND_COPY ? KG_USE_COPY : KG_USE_NONE;
}

/* Device pids count down from the largest 32-bit number. */
static void name_device(kg_span_view *view) {
    uint64_t pid = 0;
    if (kg_parse_unsigned(view->pid, &pid) && pid > INT32_MAX && pid <= UINT32_MAX) {
        snprintf(view->device_digits, sizeof view->device_digits, "%u", (unsigned)(UINT32_MAX - pid));
        view->device = kg_str_of(view->device_digits);
    }
    kg_str rest = view->process;
    kg_str_split(&rest, '[');
    size_t end = rest.len;
    while (end && rest.data[end - 1] != ']')
        end--;
    view->model = kg_str_slice(rest, 0, end ? end - 1 : 0);
}

kg_use kg_unitrace_use(kg_span_view *view) {
    if (view->span->role == KG_ROLE_OPERATOR)
        return is_api_name(view->name) ? KG_USE_API : KG_USE_RANGE;
    if (view->span->role != KG_ROLE_UNITRACE_WORK)
        return KG_USE_NONE;
    name_device(view);
    if ((view->is_tile = kg_str_starts(view->name, "Tile #"))) {
        kg_str_split(&view->name, ':');
        view->name = kg_str_trim(view->name);
    }
    return device_work(view, kg_str_has(view->thread, "CL"));
}

kg_use kg_onetrace_use(kg_span_view *view) {
    if (kg_str_ends(view->name, " (Appended)") || kg_str_ends(view->name, " (Queued)") ||
        kg_str_ends(view->name, " (Submitted)"))
        return KG_USE_NONE;
    bool executed = kg_str_take_suffix(&view->name, " (Executed)");
    uint64_t thread = 0;
    /* Host calls and device work look alike, but only a host thread has a whole number for its id. */
    if (!executed && is_api_name(view->name) && kg_parse_unsigned(view->stream, &thread) &&
        !kg_str_ends(view->name, "]"))
        return KG_USE_API;
    view->device = KG_STR("0");
    return device_work(view, false);
}
