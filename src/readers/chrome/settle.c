#include "readers/chrome/settle.h"

#include "readers/chrome/operators.h"
#include "readers/recorder.h"

typedef struct {
    kg_harvest *harvest;
    const kg_producer *producer;
    kg_intern label_keys;
    kg_ids label_names;
    kg_intern tiled_launches;
    kg_ids longest_tiles; /* for each of those, the index of its longest held span */
    kg_host_spans host;
    uint64_t offloaded;         /* of those */
    kg_number_map unused_spans; /* by process: those that have no category, and no use */
} settlement;

static void index_labels(settlement *self) {
    KG_EACH (label, self->harvest->labels) {
        uint32_t key[2] = {label->pid, label->of_thread ? label->tid : KG_NO_ID};
        if (kg_intern_add(&self->label_keys, KG_BYTES_OF(key)) == self->label_names.count)
            KG_PUSH(self->label_names, label->name);
    }
}

static kg_str label_of(const settlement *self, uint32_t pid, uint32_t tid) {
    uint32_t key[2] = {pid, tid};
    uint32_t id = kg_intern_find(&self->label_keys, KG_BYTES_OF(key));
    return kg_held_text(self->harvest, id < self->label_names.count ? self->label_names.items[id] : 0);
}

static kg_use view_span(const settlement *self, const kg_held_span *span, kg_span_view *view) {
    const kg_harvest *harvest = self->harvest;
    *view = (kg_span_view){.span = span,
                           .pid = kg_held_text(harvest, span->pid),
                           .process = label_of(self, span->pid, KG_NO_ID),
                           .thread = label_of(self, span->pid, span->tid),
                           .name = kg_held_text(harvest, span->name),
                           .device = kg_held_text(harvest, span->pid),
                           .stream = kg_held_text(harvest, span->tid),
                           .shape = *kg_shape_at(&harvest->held_names, span->shape)};
    if (span->role != KG_ROLE_CHOSEN)
        return span->role == KG_ROLE_ISSUE ? KG_USE_NONE : self->producer->use(view);
    view->device = KG_STR(""); /* they may nest, which no device's work does */
    return KG_USE_KERNEL;
}

static void add_launch(settlement *self, const kg_span_view *view, kg_kind kind) {
    kg_trace *trace = self->harvest->trace;
    const kg_held_span *span = view->span;
    kg_launch launch = {.start = span->start, .duration = span->duration};
    launch.kernel = kg_trace_kernel(trace, kind, view->name);
    launch.lane = kg_trace_lane(trace, view->device, view->stream);
    launch.shape = kg_catalog_shape(&trace->catalog, &view->shape);
    launch.op = kg_catalog_text(&trace->catalog, kg_held_text(self->harvest, span->op));
    launch.correlation = self->producer->ties_by_correlation ? span->correlation : 0;
    kg_trace_add_launch(trace, &launch);
    self->harvest->finer_than_microseconds |= span->duration % 1000 != 0;
    uint32_t device = kg_lane_at(trace, launch.lane).device;
    if (view->model.len && device != KG_NO_ID && !trace->catalog.devices.items[device].model.len)
        trace->catalog.devices.items[device].model = kg_trace_keep(trace, view->model);
}

/* Tiles run side by side, so a launch lasts as long as its slowest. */
static void note_tile(settlement *self, const kg_held_span *span) {
    const kg_held_span *held = self->harvest->held.items;
    uint32_t launch = kg_intern_add(&self->tiled_launches, KG_BYTES_OF(span->correlation));
    if (launch >= self->longest_tiles.count)
        KG_PUSH(self->longest_tiles, (uint32_t)(span - held));
    else if (span->duration > held[self->longest_tiles.items[launch]].duration)
        self->longest_tiles.items[launch] = (uint32_t)(span - held);
}

static void settle_span(settlement *self, const kg_held_span *span, bool tiles_known) {
    kg_trace *trace = self->harvest->trace;
    kg_span_view view;
    kg_use use = view_span(self, span, &view);
    uint64_t correlation = self->producer->ties_by_correlation ? span->correlation : 0;
    if (view.is_tile && span->correlation && !tiles_known) {
        note_tile(self, span);
    } else if (use == KG_USE_KERNEL || use == KG_USE_COPY) {
        add_launch(self, &view, use == KG_USE_KERNEL ? KG_KIND_KERNEL : KG_KIND_COPY);
    } else if (use == KG_USE_API) {
        kg_trace_add_api_call(trace, kg_trace_kernel(trace, KG_KIND_API, view.name), span->start,
                              span->duration, correlation);
        trace->gpu_launch_calls += kg_call_launches_kernel(view.name);
    } else if (use == KG_USE_DISPATCH) {
        trace->gpu_launch_calls++;
        if (correlation)
            KG_PUSH(trace->calls, (kg_call){correlation, span->start});
    } else if (use == KG_USE_HOST) {
        KG_PUSH(self->host, kg_as_host_span(self->harvest, span));
        self->offloaded += (span->marks & KG_MARK_OFFLOADED) != 0;
    } else if (use != KG_USE_NONE) {
        kg_spans *spans = use == KG_USE_STEP ? &trace->steps : &trace->ranges;
        KG_PUSH(*spans, (kg_span){span->start, span->start + span->duration,
                                  kg_catalog_text(&trace->catalog, view.name)});
    } else if (span->role == KG_ROLE_NONE) {
        kg_number_set(&self->unused_spans, span->pid, kg_number_get(&self->unused_spans, span->pid) + 1);
    }
}

/* Another producer may mean something else by PyTorch's category. */
static void settle_operators(settlement *self) {
    kg_harvest *harvest = self->harvest;
    if (self->producer->has_host_operators) {
        self->host = harvest->operators;
        harvest->operators = (kg_host_spans){0};
    }
    KG_EACH (each, harvest->operators) {
        kg_held_thread thread = kg_held_thread_at(harvest, each->thread);
        settle_span(self,
                    &(kg_held_span){each->start, each->duration, .name = each->name, .pid = thread.pid,
                                    .tid = thread.tid, .phase = 'X', .role = KG_ROLE_OPERATOR},
                    true);
    }
    KG_FREE(harvest->operators);
}

/* By text id: whether that process has host operators. Release with free(). */
static bool *processes_on_host(const settlement *self) {
    bool *on_host = KG_NEW(bool, self->harvest->held_names.texts.keys.count + 1);
    KG_EACH (span, self->host)
        on_host[kg_held_thread_at(self->harvest, span->thread).pid] = true;
    return on_host;
}

/* Host operators are judged where there are no kernels. That is only right if no device took part. */
static void account_for_devices(const settlement *self) {
    const kg_harvest *harvest = self->harvest;
    kg_ledger *ledger = &harvest->trace->ledger;
    bool *on_host = processes_on_host(self);
    uint64_t unread = 0;
    kg_ledger_record(ledger, KG_LOST_DEVICE_TIMES, self->offloaded, self->host.count);
    KG_EACH (label, harvest->labels)
        if (!label->of_thread && kg_str_starts(kg_held_text(harvest, label->name), "/device:GPU:") &&
            !on_host[label->pid])
            kg_ledger_record(ledger, KG_LOST_DEVICE, 1, 1);
    for (uint32_t pid = 0; pid <= harvest->held_names.texts.keys.count; pid++)
        if (!on_host[pid] && !kg_str_starts(label_of(self, pid, KG_NO_ID), "/host:"))
            unread += kg_number_get(&self->unused_spans, pid);
    KG_EACH (process, harvest->unknown_processes.keys) {
        uint32_t known = kg_intern_find(&harvest->held_names.texts, *process);
        if (process->len ? known == KG_NO_ID || !on_host[known + 1] : !on_host[0]) {
            unread += harvest->unknown_spans;
            break;
        }
    }
    kg_ledger_record(ledger, KG_LOST_PLACE, unread, unread ? harvest->span_count : 0);
    free(on_host);
}

/* The trace's ids are looked up once for each name and thread, and kept plus one. */
static void add_host_launches(kg_harvest *harvest, const kg_host_spans *spans) {
    kg_trace *trace = harvest->trace;
    struct ids {
        uint32_t kernel, op;
    } *of_name = KG_NEW(struct ids, harvest->held_names.texts.keys.count + 1);
    uint32_t *lanes = KG_NEW(uint32_t, harvest->threads.keys.count);
    KG_EACH (span, *spans) {
        uint32_t *kernel = &of_name[span->name].kernel, *op = &of_name[span->op].op,
                 *lane = &lanes[span->thread];
        if (!*kernel)
            *kernel = 1 + kg_trace_kernel(trace, KG_KIND_HOST, kg_held_text(harvest, span->name));
        if (!*lane)
            *lane = 1 + kg_trace_lane(trace, KG_STR(""),
                                      kg_held_text(harvest, kg_held_thread_at(harvest, span->thread).tid));
        if (!*op)
            *op = 1 + kg_catalog_text(&trace->catalog, kg_held_text(harvest, span->op));
        uint32_t caller = span->signature ? kg_signature_caller(harvest, span->signature) : 0;
        kg_trace_add_launch(trace, &(kg_launch){span->start, span->duration, .kernel = *kernel - 1,
                                                .lane = *lane - 1, .op = *op - 1,
                                                .caller = caller & KG_CALLER_BITS});
        harvest->finer_than_microseconds = harvest->finer_than_microseconds || span->duration % 1000;
    }
    free(lanes);
    free(of_name);
}

static void add_host_operators(settlement *self) {
    kg_trace *trace = self->harvest->trace;
    uint64_t limit = trace->launch_limit;
    kg_nest_spans(&self->host, self->harvest->threads.keys.count);
    if (trace->launch_count + self->host.count > limit)
        trace->launch_limit = 0; /* they would be dropped on the way */
    else if (self->host.count)
        KG_RESERVE(trace->launches, trace->launches.count + self->host.count);
    add_host_launches(self->harvest, &self->host);
    trace->launch_limit = limit;
    uint64_t untimed = self->harvest->untimed_operators;
    if (untimed && !kg_catalog_has(&trace->catalog, KG_KIND_KERNEL))
        kg_ledger_record(&trace->ledger, KG_LOST_PLACE, untimed, untimed + self->host.count);
    self->harvest->skipped += untimed;
}

static size_t count_device_work(const settlement *self, const kg_held_spans *spans) {
    size_t count = 0;
    KG_EACH (span, *spans) {
        kg_span_view view;
        kg_use use = view_span(self, span, &view);
        count += use == KG_USE_KERNEL || use == KG_USE_COPY;
    }
    return count;
}

size_t kg_settle_spans(kg_harvest *harvest, const kg_producer *producer, const kg_held_spans *unended) {
    settlement self = {harvest, producer};
    kg_trace *trace = harvest->trace;
    index_labels(&self);
    size_t lost = count_device_work(&self, unended);
    settle_operators(&self);
    KG_EACH (span, harvest->held)
        settle_span(&self, span, false);
    KG_EACH (index, self.longest_tiles)
        settle_span(&self, &harvest->held.items[*index], true);
    KG_FREE(harvest->held);
    bool on_host = !kg_catalog_has(&trace->catalog, KG_KIND_KERNEL);
    if (on_host)
        account_for_devices(&self);
    if (on_host || harvest->options->want_host)
        add_host_operators(&self);
    if (on_host && self.host.count)
        trace->origin.metric = kg_host_time;
    trace->origin.tick_ns = harvest->finer_than_microseconds ? 1 : 1000;
    kg_intern_free(&self.label_keys);
    KG_FREE(self.label_names);
    kg_intern_free(&self.tiled_launches);
    KG_FREE(self.longest_tiles);
    KG_FREE(self.host);
    kg_number_map_free(&self.unused_spans);
    return lost;
}
