#include "readers/chrome/settle.h"

#include "readers/chrome/nesting.h"
#include "readers/chrome/operators.h"
#include "readers/recorder.h"

typedef struct {
    kg_harvest *harvest;
    const kg_producer *producer;
    kg_intern label_keys;
    kg_ids label_names;
    kg_intern tiled_launches;
    kg_ids longest_tiles; /* for each of those, the index of its longest held span */
    kg_held_spans host;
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
    launch.correlation = self->producer->ties_by_correlation && kind != KG_KIND_HOST ? span->correlation : 0;
    launch.caller = kg_signature_caller(self->harvest, span->signature) & KG_CALLER_BITS;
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
        KG_PUSH(self->host, *span);
    } else if (use != KG_USE_NONE) {
        kg_spans *spans = use == KG_USE_STEP ? &trace->steps : &trace->ranges;
        KG_PUSH(*spans, (kg_span){span->start, span->start + span->duration,
                                  kg_catalog_text(&trace->catalog, view.name)});
    } else if (span->role == KG_ROLE_NONE) {
        kg_number_set(&self->unused_spans, span->pid, kg_number_get(&self->unused_spans, span->pid) + 1);
    }
}

static bool has_host_operators(const settlement *self, kg_str process) {
    KG_EACH (span, self->host)
        if (kg_str_equal(kg_held_text(self->harvest, span->pid), process))
            return true;
    return false;
}

/* Host operators are judged where there are no kernels. That is only right if no device took part. */
static void account_for_devices(const settlement *self) {
    const kg_harvest *harvest = self->harvest;
    kg_ledger *ledger = &harvest->trace->ledger;
    kg_number_map on_host = {0};
    uint64_t offloaded = 0, unread = 0;
    KG_EACH (span, self->host) {
        offloaded += (span->marks & KG_MARK_OFFLOADED) != 0;
        kg_number_set(&on_host, span->pid, 1);
    }
    kg_ledger_record(ledger, KG_LOST_DEVICE_TIMES, offloaded, self->host.count);
    KG_EACH (label, harvest->labels)
        if (!label->of_thread && kg_str_starts(kg_held_text(harvest, label->name), "/device:GPU:") &&
            !kg_number_get(&on_host, label->pid))
            kg_ledger_record(ledger, KG_LOST_DEVICE, 1, 1);
    for (uint32_t pid = 0; pid <= harvest->held_names.texts.keys.count; pid++)
        if (!kg_number_get(&on_host, pid) && !kg_str_starts(label_of(self, pid, KG_NO_ID), "/host:"))
            unread += kg_number_get(&self->unused_spans, pid);
    KG_EACH (process, harvest->unknown_processes.keys)
        if (!has_host_operators(self, *process)) {
            unread += harvest->unknown_spans;
            break;
        }
    kg_ledger_record(ledger, KG_LOST_PLACE, unread, unread ? harvest->span_count : 0);
    kg_number_map_free(&on_host);
}

static void add_host_operators(settlement *self) {
    kg_nest_spans(&self->host);
    KG_EACH (span, self->host) {
        kg_span_view view = {.span = span,
                             .name = kg_held_text(self->harvest, span->name),
                             .stream = kg_held_text(self->harvest, span->tid)};
        add_launch(self, &view, KG_KIND_HOST);
    }
    uint64_t untimed = self->harvest->untimed_operators;
    if (untimed && !kg_catalog_has(&self->harvest->trace->catalog, KG_KIND_KERNEL))
        kg_ledger_record(&self->harvest->trace->ledger, KG_LOST_PLACE, untimed, untimed + self->host.count);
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
