#include "ingest/folders/join.h"

#include "ingest/work.h"

#define SAME_CLOCK_NS 2000
#define AMBIGUOUS (KG_NO_ID - 1)

/* One run spells a kernel "f(int) [clone .kd]", "f(int) (.kd)", "f.kd" or "f(int)", by the file. */
static kg_str without_code_object(kg_str name) {
    (void)(kg_str_take_suffix(&name, " [clone .kd]") || kg_str_take_suffix(&name, " (.kd)") ||
           kg_str_take_suffix(&name, ".kd"));
    return name;
}

/* And "f", under rocprof's basename option. */
static kg_str base_name(kg_str name) {
    name = without_code_object(name);
    kg_str_take_prefix(&name, "void ");
    name = kg_str_slice(name, 0, KG_MIN(kg_str_find(name, "("), kg_str_find(name, "<")));
    for (size_t scope; (scope = kg_str_find(name, "::")) != KG_NOT_FOUND;)
        name = kg_str_slice(name, scope + 2, name.len);
    return name;
}

typedef struct {
    kg_intern spellings;
    kg_ids kernels;
} kernel_index;

static void index_as(kernel_index *index, kg_str spelling, uint32_t kernel) {
    uint32_t id = kg_intern_add(&index->spellings, spelling);
    if (id == index->kernels.count)
        KG_PUSH(index->kernels, kernel);
    else if (index->kernels.items[id] != kernel)
        index->kernels.items[id] = AMBIGUOUS;
}

static uint32_t look_up(const kernel_index *index, kg_str spelling) {
    uint32_t id = kg_intern_find(&index->spellings, spelling);
    return id < index->kernels.count && index->kernels.items[id] != AMBIGUOUS ? index->kernels.items[id]
                                                                              : KG_NO_ID;
}

/* For each kernel of `from`, the one of `into` or KG_NO_ID. Release with free(). */
static uint32_t *same_kernels(const kg_catalog *into, const kg_catalog *from) {
    kernel_index whole = {0}, bases = {0};
    for (uint32_t id = 0; id < into->kernels.count; id++) {
        const kg_kernel *kernel = &into->kernels.items[id];
        if (kernel->kind == KG_KIND_KERNEL || kernel->kind == KG_KIND_HOST) {
            index_as(&whole, without_code_object(kernel->name), id);
            index_as(&bases, base_name(kernel->name), id);
        }
    }
    uint32_t *same = KG_NEW(uint32_t, from->kernels.count);
    for (size_t id = 0; id < from->kernels.count; id++) {
        kg_str name = without_code_object(from->kernels.items[id].name);
        same[id] = look_up(&whole, name);
        if (same[id] == KG_NO_ID)
            same[id] = look_up(&bases, name);
        if (same[id] == KG_NO_ID)
            same[id] = look_up(&whole, base_name(name));
    }
    kg_intern_free(&whole.spellings);
    kg_intern_free(&bases.spellings);
    KG_FREE(whole.kernels);
    KG_FREE(bases.kernels);
    return same;
}

bool kg_join_counters(kg_catalog *into, const kg_catalog *from) {
    if (!from->kernels.count)
        return false;
    uint32_t *same = same_kernels(into, from);
    bool related = false;
    for (size_t id = 0; id < from->kernels.count; id++)
        related |= same[id] != KG_NO_ID;
    KG_EACH (counter, from->counters) {
        if (same[counter->kernel] == KG_NO_ID)
            continue;
        size_t known = into->counters.count;
        kg_str name = kg_text_at(from, counter->name);
        kg_catalog_count(into, same[counter->kernel], name, 0, 0);
        if (into->counters.count > known)
            kg_catalog_count(into, same[counter->kernel], name, counter->sum, counter->launches);
    }
    free(same);
    return related;
}

/* The device that stands for all of them, when they are of one model. */
static const kg_device *only_model(const kg_catalog *catalog) {
    const kg_device *first = NULL;
    KG_EACH (device, catalog->devices) {
        if (kg_str_is(device->id, "*"))
            return device;
        if (!device->model.len && !device->architecture.len)
            continue;
        if (first && !(kg_str_equal(first->model, device->model) &&
                       kg_str_equal(first->architecture, device->architecture)))
            return NULL;
        first = device;
    }
    return first;
}

static void complete_device(kg_catalog *catalog, kg_device *device, const kg_device *from) {
    if (!device->model.len)
        device->model = kg_arena_copy(&catalog->arena, from->model);
    if (!device->architecture.len)
        device->architecture = kg_arena_copy(&catalog->arena, from->architecture);
    device->compute_units = device->compute_units ? device->compute_units : from->compute_units;
    device->dies = device->dies ? device->dies : from->dies;
    for (size_t kind = 0; kind < KG_ARITHMETIC_COUNT; kind++)
        if (device->peak_gflops[kind] <= 0)
            device->peak_gflops[kind] = from->peak_gflops[kind];
    device->peak_gigabytes = device->peak_gigabytes > 0 ? device->peak_gigabytes : from->peak_gigabytes;
}

void kg_join_devices(kg_catalog *into, const kg_catalog *from) {
    const kg_device *general = only_model(from);
    if (general && !into->devices.count && kg_has_device_work(into)) {
        uint32_t id = kg_catalog_device(into, general->id);
        into->devices.items[id].used = true;
    }
    KG_EACH (device, into->devices) {
        uint32_t id = kg_intern_find(&from->device_ids, device->id);
        if (id != KG_NO_ID)
            complete_device(into, device, &from->devices.items[id]);
        if (general)
            complete_device(into, device, general);
    }
}

kg_span kg_kernel_window(const kg_trace *trace) {
    kg_span window = {KG_NO_TIME, KG_NO_TIME};
    KG_EACH (launch, trace->launches)
        if (launch->start != KG_NO_TIME &&
            trace->catalog.kernels.items[launch->kernel].kind <= KG_KIND_GRAPH) {
            window.start = window.start == KG_NO_TIME ? launch->start : KG_MIN(window.start, launch->start);
            window.end = KG_MAX(window.end, launch->start + (launch->flags ? 0 : launch->duration));
        }
    return window;
}

/* A view with kernels of its own shows whether it counts time from the same moment. */
static bool shares_clock(const kg_trace *into, const kg_trace *view) {
    int64_t theirs = kg_kernel_window(view).start,
            ours = theirs == KG_NO_TIME ? KG_NO_TIME : kg_kernel_window(into).start;
    return ours == KG_NO_TIME || llabs(ours - theirs) <= SAME_CLOCK_NS;
}

static void join_api(kg_trace *into, const kg_trace *view) {
    KG_EACH (call, view->catalog.kernels)
        if (call->kind == KG_KIND_API && call->calls) {
            uint32_t id = kg_trace_kernel(into, KG_KIND_API, call->name);
            if (!into->catalog.kernels.items[id].calls)
                kg_kernel_add(&into->catalog.kernels.items[id], call->calls, call->total);
        }
}

static uint32_t same_function(kg_trace *into, const kg_trace *view, uint32_t id) {
    return kg_trace_kernel(into, KG_KIND_API, view->catalog.kernels.items[id].name);
}

static void join_calls(kg_trace *into, const kg_trace *view, bool whole_view) {
    if (!(whole_view && into->calls.count))
        KG_EACH (call, view->calls)
            KG_PUSH(into->calls,
                    (kg_call){call->correlation, call->start,
                              call->function ? same_function(into, view, call->function - 1) + 1 : 0});
    if (!(whole_view && into->api_calls.count))
        KG_EACH (call, view->api_calls)
            KG_PUSH(into->api_calls, (kg_launch){call->start, call->duration, call->correlation,
                                                 same_function(into, view, call->kernel)});
}

static uint32_t same_text(kg_trace *into, const kg_trace *view, uint32_t id) {
    return kg_catalog_text(&into->catalog, kg_text_at(&view->catalog, id));
}

static void add_copy_launches(kg_trace *into, const kg_trace *view, bool timed) {
    const kg_catalog *theirs = &view->catalog;
    KG_EACH (launch, view->launches) {
        if (theirs->kernels.items[launch->kernel].kind != KG_KIND_COPY)
            continue;
        kg_lane lane = kg_lane_at(view, launch->lane);
        kg_str device = lane.device == KG_NO_ID ? KG_STR("") : theirs->devices.items[lane.device].id;
        kg_launch copy = {timed ? launch->start : KG_NO_TIME, launch->duration,
                          timed ? launch->correlation : 0, .flags = launch->flags};
        copy.kernel = kg_trace_kernel(into, KG_KIND_COPY, theirs->kernels.items[launch->kernel].name);
        copy.shape = kg_catalog_shape(&into->catalog, kg_shape_at(theirs, launch->shape));
        copy.lane = kg_trace_lane(into, device, kg_text_at(theirs, lane.stream));
        copy.op = same_text(into, view, launch->op);
        kg_trace_add_launch(into, &copy);
    }
}

static void join_copies(kg_trace *into, const kg_trace *view, bool timed) {
    add_copy_launches(into, view, timed);
    KG_EACH (copy, view->catalog.kernels) {
        if (copy->kind != KG_KIND_COPY || !copy->calls)
            continue;
        uint32_t id = kg_trace_kernel(into, KG_KIND_COPY, copy->name);
        if (!into->catalog.kernels.items[id].calls)
            kg_trace_add_summary(into, &(kg_summary){id, .calls = copy->calls, .total = copy->total});
    }
}

static void add_spans(kg_trace *into, kg_spans *spans, const kg_trace *view, const kg_spans *more) {
    KG_EACH (span, *more)
        if (span->start != KG_NO_TIME)
            KG_PUSH(*spans, (kg_span){span->start, span->end, same_text(into, view, span->name)});
}

void kg_join_view(kg_trace *into, const kg_trace *view) {
    bool timed = shares_clock(into, view), whole_view = kg_has_work(&view->catalog);
    kg_join_counters(&into->catalog, &view->catalog);
    if (!whole_view || !kg_catalog_has(&into->catalog, KG_KIND_API))
        join_api(into, view);
    if (!kg_catalog_has(&into->catalog, KG_KIND_COPY))
        join_copies(into, view, timed);
    kg_join_devices(&into->catalog, &view->catalog);
    if (timed)
        join_calls(into, view, whole_view);
    if (timed && !(whole_view && into->ranges.count))
        add_spans(into, &into->ranges, view, &view->ranges);
    if (timed && !into->steps.count)
        add_spans(into, &into->steps, view, &view->steps);
    into->gpu_launch_calls = KG_MAX(into->gpu_launch_calls, view->gpu_launch_calls);
    kg_origin *origin = &into->origin;
    if (!origin->producer.len)
        origin->producer = kg_trace_keep(into, view->origin.producer);
    origin->rank = origin->rank == KG_UNKNOWN ? view->origin.rank : origin->rank;
    origin->process = origin->process == KG_UNKNOWN ? view->origin.process : origin->process;
    /* What a profiler dropped is missing from every view. */
    kg_ledger dropped = {.losses[KG_LOST_RECORDS] = view->ledger.losses[KG_LOST_RECORDS]};
    kg_ledger_keep_worst(&into->ledger, whole_view ? &dropped : &view->ledger);
    if (!whole_view)
        kg_notes_add_all(&into->notes, &view->notes);
}
