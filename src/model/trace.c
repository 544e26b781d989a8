#include "model/trace.h"

#include <math.h>

#include "base/limits.h"

#define QUOTED(macro) #macro
#define TEXT_OF(macro) QUOTED(macro)

kg_trace *kg_trace_new(kg_str path) {
    kg_trace *trace = KG_NEW(kg_trace, 1);
    kg_str none = KG_STR("");
    trace->origin = (kg_origin){.path = kg_trace_keep(trace, path),
                                .format = none,
                                .producer = none,
                                .metric = kg_device_time,
                                .event = none,
                                .commit = none,
                                .tick_ns = 1,
                                .rank = KG_UNKNOWN,
                                .world_size = KG_UNKNOWN,
                                .process = KG_UNKNOWN};
    trace->launch_limit = UINT64_MAX;
    kg_trace_lane(trace, none, none);
    kg_trace_caller(trace, (kg_caller){0});
    return trace;
}

static void free_run(kg_trace *trace) {
    kg_catalog_free(&trace->catalog);
    KG_FREE(trace->launches);
    KG_FREE(trace->summaries);
    KG_FREE(trace->api_calls);
    KG_FREE(trace->calls);
    KG_FREE(trace->steps);
    KG_FREE(trace->ranges);
    kg_intern_free(&trace->lanes);
    kg_intern_free(&trace->callers);
    kg_notes_free(&trace->notes);
    free(trace);
}

void kg_trace_free(kg_trace *trace) {
    if (!trace)
        return;
    KG_EACH (run, trace->later_runs)
        free_run(*run);
    KG_FREE(trace->later_runs);
    free_run(trace);
}

kg_trace *kg_trace_later_run(kg_trace *trace) {
    kg_trace *run = kg_trace_new(trace->origin.path);
    run->origin.format = kg_trace_keep(run, trace->origin.format);
    KG_PUSH(trace->later_runs, run);
    return run;
}

kg_trace *kg_trace_new_part(const kg_trace *whole) {
    kg_trace *part = kg_trace_new(whole->origin.path);
    part->launch_limit = whole->launch_limit;
    part->keeps_api_calls = whole->keeps_api_calls;
    return part;
}

kg_str kg_trace_keep(kg_trace *trace, kg_str text) {
    return kg_arena_copy(&trace->catalog.arena, text);
}

static void break_limit(kg_trace *trace, const char *limit) {
    if (!trace->broken_limit)
        trace->broken_limit = limit;
}

static void check_kernel_count(kg_trace *trace) {
    if (trace->catalog.kernels.count > KG_MAX_KERNELS)
        break_limit(trace, "it has more than " TEXT_OF(KG_MAX_KERNELS) " distinct kernels");
}

uint32_t kg_trace_kernel(kg_trace *trace, kg_kind kind, kg_str name) {
    if (name.len > KG_MAX_NAME_BYTES)
        break_limit(trace, "a name is longer than " TEXT_OF(KG_MAX_NAME_BYTES) " bytes");
    uint32_t id = kg_catalog_kernel(&trace->catalog, kind, trace->broken_limit ? KG_STR("") : name);
    check_kernel_count(trace);
    return id;
}

static bool lane_is(const kg_trace *trace, uint32_t id, kg_str device, kg_str stream) {
    kg_lane lane = kg_lane_at(trace, id);
    return kg_str_equal(stream, kg_text_at(&trace->catalog, lane.stream)) &&
           kg_str_equal(device,
                        lane.device == KG_NO_ID ? KG_STR("") : trace->catalog.devices.items[lane.device].id);
}

uint32_t kg_trace_lane(kg_trace *trace, kg_str device, kg_str stream) {
    if (trace->lanes.keys.count && lane_is(trace, trace->last_lane, device, stream))
        return trace->last_lane;
    kg_lane lane = {device.len ? kg_catalog_device(&trace->catalog, device) : KG_NO_ID,
                    kg_catalog_text(&trace->catalog, stream)};
    return trace->last_lane = kg_intern_add(&trace->lanes, KG_BYTES_OF(lane));
}

kg_lane kg_lane_at(const kg_trace *trace, uint32_t id) {
    return *(const kg_lane *)(const void *)trace->lanes.keys.items[id].data;
}

uint32_t kg_trace_caller(kg_trace *trace, kg_caller caller) {
    return kg_intern_add(&trace->callers, KG_BYTES_OF(caller));
}

kg_caller kg_caller_at(const kg_trace *trace, uint32_t id) {
    return *(const kg_caller *)(const void *)trace->callers.keys.items[id].data;
}

static bool within_time_limit(kg_trace *trace, int64_t ns) {
    if (ns >= -KG_MAX_TIME_NS && ns <= KG_MAX_TIME_NS)
        return true;
    break_limit(trace, "a time is beyond 73 years");
    return false;
}

static kg_kernel *add_to_totals(kg_trace *trace, uint32_t id, uint64_t calls, int64_t total) {
    kg_kernel *kernel = &trace->catalog.kernels.items[id];
    kg_kernel_add(kernel, calls, KG_MAX(total, 0));
    within_time_limit(trace, kernel->total);
    return kernel;
}

/* Counts launches, and says whether they are still kept. */
static bool count_launches(kg_trace *trace, uint64_t count) {
    trace->launch_count += count;
    if (trace->launch_count > KG_MAX_LAUNCHES)
        break_limit(trace, "it has more than " TEXT_OF(KG_MAX_LAUNCHES) " launches");
    if (trace->launch_count <= trace->launch_limit)
        return true;
    if (trace->launches.items || trace->calls.items) {
        KG_FREE(trace->launches);
        KG_FREE(trace->calls);
    }
    return false;
}

void kg_trace_add_launch(kg_trace *trace, const kg_launch *launch) {
    if (launch->start != KG_NO_TIME && !within_time_limit(trace, launch->start))
        return;
    const kg_kernel *kernel = add_to_totals(trace, launch->kernel, 1, launch->duration);
    uint32_t device = kg_lane_at(trace, launch->lane).device;
    if (device != KG_NO_ID && kernel->kind <= KG_KIND_GRAPH)
        trace->catalog.devices.items[device].used = true;
    if (!count_launches(trace, 1))
        return;
    KG_PUSH(trace->launches, *launch);
    if (launch->duration < 0) {
        KG_LAST(trace->launches).duration = 0;
        KG_LAST(trace->launches).flags |= KG_LAUNCH_IMPOSSIBLE;
    }
}

void kg_trace_add_summary(kg_trace *trace, const kg_summary *summary) {
    kg_kernel *kernel = add_to_totals(trace, summary->kernel, summary->calls, summary->total);
    KG_PUSH(trace->summaries, *summary);
    double rounded_off = summary->mean * (double)summary->calls - (double)summary->total;
    if (summary->mean > 0 && fabs(rounded_off) < 1)
        kernel->fraction += rounded_off;
    if (summary->mean <= 0 && summary->calls)
        KG_LAST(trace->summaries).mean = (double)summary->total / (double)summary->calls;
}

void kg_trace_add_api_call(kg_trace *trace, uint32_t kernel, int64_t start, int64_t duration,
                           uint64_t correlation) {
    add_to_totals(trace, kernel, 1, duration);
    if (correlation && start != KG_NO_TIME && trace->launch_count <= trace->launch_limit)
        KG_PUSH(trace->calls, (kg_call){correlation, start, kernel + 1});
    if (trace->keeps_api_calls)
        KG_PUSH(trace->api_calls, (kg_launch){start, KG_MAX(duration, 0), correlation, kernel});
}

kg_status kg_trace_check(const kg_trace *trace, kg_place at, kg_error *err) {
    if (!trace->broken_limit)
        return KG_OK;
    return kg_fail(err, KG_ERR_LIMIT, trace->origin.path.data, at,
                   "record a smaller part of the program; if this is not what it did, the file is damaged",
                   "past a limit: %s", trace->broken_limit);
}

static void append_launches(kg_trace *trace, const kg_trace *part, const kg_id_map *map) {
    if (!count_launches(trace, part->launch_count))
        return;
    uint32_t *lanes = KG_NEW(uint32_t, part->lanes.keys.count);
    for (uint32_t id = 0; id < part->lanes.keys.count; id++) {
        kg_lane lane = kg_lane_at(part, id);
        lane.device = lane.device == KG_NO_ID ? KG_NO_ID : map->devices.items[lane.device];
        lane.stream = map->texts.items[lane.stream];
        lanes[id] = kg_intern_add(&trace->lanes, KG_BYTES_OF(lane));
    }
    uint32_t *callers = KG_NEW(uint32_t, part->callers.keys.count);
    const uint32_t *texts = map->texts.items;
    for (uint32_t id = 0; id < part->callers.keys.count; id++) {
        kg_caller of = kg_caller_at(part, id);
        callers[id] = kg_trace_caller(
            trace, (kg_caller){texts[of.phase], texts[of.module], texts[of.inputs], texts[of.site]});
    }
    KG_RESERVE(trace->launches, trace->launches.count + part->launches.count);
    KG_EACH (from, part->launches) {
        kg_launch *launch = &trace->launches.items[trace->launches.count++];
        *launch = *from;
        launch->kernel = map->kernels.items[from->kernel];
        launch->shape = map->shapes.items[from->shape];
        launch->op = map->texts.items[from->op];
        launch->lane = lanes[from->lane];
        launch->caller = callers[from->caller] & KG_CALLER_BITS;
        launch->step += from->step ? (uint32_t)trace->steps.count : 0;
    }
    free(lanes);
    free(callers);
    KG_RESERVE(trace->calls, trace->calls.count + part->calls.count);
    KG_EACH (call, part->calls) {
        trace->calls.items[trace->calls.count++] = *call;
        KG_LAST(trace->calls).function = call->function ? map->kernels.items[call->function - 1] + 1 : 0;
    }
    KG_EACH (call, part->api_calls) {
        KG_PUSH(trace->api_calls, *call);
        KG_LAST(trace->api_calls).kernel = map->kernels.items[call->kernel];
    }
}

static void append_spans(kg_spans *spans, const kg_spans *more, const kg_id_map *map) {
    KG_EACH (span, *more)
        KG_PUSH(*spans, (kg_span){span->start, span->end, map->texts.items[span->name]});
}

void kg_trace_append(kg_trace *trace, kg_trace *part) {
    kg_id_map map;
    kg_catalog_merge(&trace->catalog, &part->catalog, &map);
    break_limit(trace, part->broken_limit);
    check_kernel_count(trace);
    KG_EACH (id, map.kernels)
        within_time_limit(trace, trace->catalog.kernels.items[*id].total);
    append_launches(trace, part, &map);
    KG_EACH (summary, part->summaries) {
        summary->kernel = map.kernels.items[summary->kernel];
        summary->shape = map.shapes.items[summary->shape];
        summary->op = map.texts.items[summary->op];
        KG_PUSH(trace->summaries, *summary);
    }
    append_spans(&trace->steps, &part->steps, &map);
    append_spans(&trace->ranges, &part->ranges, &map);
    kg_notes_add_all(&trace->notes, &part->notes);
    kg_numbering_add(&trace->numbering, part->numbering);
    kg_ledger_add(&trace->ledger, &part->ledger);
    trace->gpu_launch_calls += part->gpu_launch_calls;
    kg_id_map_free(&map);
    kg_trace_free(part);
}
