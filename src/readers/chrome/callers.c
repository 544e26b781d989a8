#include "readers/chrome/callers.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "io/folder.h"
#include "readers/chrome/id_table.h"

enum { LONGEST_PATH = 400, NEIGHBOURS = 128 };

/* What a stack says of the work that is issued under it. Has no padding. */
typedef struct {
    uint32_t module, site; /* text ids */
    uint32_t in_forward;   /* the site is the module's own forward, which its helpers do not replace */
} place;

typedef struct {
    kg_trace *trace;
    kg_host_record *record;
    kg_frames stack;      /* the Python calls under which work was issued */
    kg_intern calls;      /* a caller's place, and a frame's name */
    KG_VEC(place) places; /* 0 is nowhere; then one for each of `calls` */
    kg_id_table forward;  /* 1 + the sequence number gives 1 + an index into the record's */
    uint32_t forward_text, backward_text, optimizer_text;
} tying;

/* "models/qwen3.py(263): forward" or "nn.Module: Linear_1". */
static place enter(kg_catalog *catalog, place outer, kg_str name) {
    kg_buf text = {0};
    size_t line_end = kg_str_find(name, "): ");
    if (kg_str_take_prefix(&name, KG_MODULE_PREFIX)) {
        kg_str path = kg_text_at(catalog, outer.module);
        kg_buf_printf(&text, "%.*s%s%.*s", KG_FMT(path), path.len ? "." : "", KG_FMT(name));
        if (text.len <= LONGEST_PATH)
            outer = (place){kg_catalog_text(catalog, kg_buf_str(&text)), outer.site};
    } else if (!outer.in_forward && line_end != KG_NOT_FOUND && !kg_str_has(name, "/torch/")) {
        kg_str file = kg_file_name(kg_str_slice(name, 0, line_end)), line = kg_str_take_last_digits(&file);
        kg_str_take_suffix(&file, "(");
        kg_buf_printf(&text, "%.*s:%.*s", KG_FMT(file), KG_FMT(line));
        outer.site = kg_catalog_text(catalog, kg_buf_str(&text));
        outer.in_forward =
            outer.module && kg_str_starts(kg_str_slice(name, line_end, name.len), "): forward");
    }
    kg_buf_free(&text);
    return outer;
}

/* Replaces each frame's name by its place. Steps repeat their calls, so each is worked out once. */
static void label_with_places(tying *self) {
    KG_PUSH(self->places, (place){0});
    KG_EACH (thread, self->stack)
        KG_EACH (frame, *thread) {
            struct {
                place outer;
                uint32_t name;
            } call = {self->places.items[frame->parent ? thread->items[frame->parent - 1].label : 0],
                      frame->label};
            frame->label = kg_intern_add(&self->calls, KG_BYTES_OF(call)) + 1;
            if (frame->label == self->places.count)
                KG_PUSH(self->places, enter(&self->trace->catalog, call.outer,
                                            self->record->frame_names.keys.items[call.name]));
        }
}

static place place_at(tying *self, uint32_t thread, int64_t time) {
    const kg_frame *frame = kg_frame_at(&self->stack, thread, time);
    return self->places.items[frame ? frame->label : 0];
}

/* Operators that need no gradient repeat the number of the next one that does, so the last one wins. */
static void index_forward(tying *self) {
    kg_ids numbers = {0};
    const kg_host_record *record = self->record;
    for (size_t i = 0; self->stack.count && i < record->forward.count; i++)
        KG_PUSH(numbers, record->forward.items[i].sequence + 1);
    self->forward = kg_id_table_for(&numbers);
    for (uint32_t i = 0; i < numbers.count; i++) {
        uint32_t known = kg_id_value(&self->forward, numbers.items[i]);
        if (!known || record->forward.items[known - 1].start <= record->forward.items[i].start)
            kg_id_offer(&self->forward, numbers.items[i], i + 1);
    }
    KG_FREE(numbers);
}

static void name_phases(tying *self) {
    bool trains = false;
    KG_EACH (thread, self->record->passes)
        KG_EACH (pass, *thread)
            trains |= pass->label != KG_PASS_OPTIMIZER;
    if (!trains)
        return;
    self->forward_text = kg_catalog_text(&self->trace->catalog, KG_STR("forward"));
    self->backward_text = kg_catalog_text(&self->trace->catalog, KG_STR("backward"));
    self->optimizer_text = kg_catalog_text(&self->trace->catalog, KG_STR("optimizer"));
}

/* Backward work has no Python stack, and belongs where its forward operator was called. */
static void locate(tying *self, uint32_t thread, int64_t time, kg_caller *caller) {
    const kg_frame *pass = kg_frame_at(&self->record->passes, thread, time);
    place found = place_at(self, thread, time);
    if (pass && pass->label >= KG_PASS_BACKWARD_OF && !found.module) {
        uint32_t known = kg_id_value(&self->forward, pass->label - KG_PASS_BACKWARD_OF + 1);
        if (known)
            found = place_at(self, self->record->forward.items[known - 1].thread,
                             self->record->forward.items[known - 1].start);
    }
    caller->phase = !pass                              ? self->forward_text
                    : pass->label == KG_PASS_OPTIMIZER ? self->optimizer_text
                                                       : self->backward_text;
    caller->module = found.module;
    caller->site = found.site;
}

/* Correlations are too sparse for pages, so calls are found by a hash. A slot holds 1 + a call's index.
 * Neighbours start from one hash, and so in a stretch of the table that is already in the cache. */
typedef struct {
    const kg_call *calls;
    uint32_t *slots;
    size_t mask;
} call_index;

static uint32_t *slot_of(const call_index *index, uint64_t correlation) {
    size_t at = (kg_hash_number(correlation / NEIGHBOURS) + 2 * correlation) & index->mask;
    while (index->slots[at] && index->calls[index->slots[at] - 1].correlation != correlation)
        at = (at + (kg_hash_number(correlation) | 1)) & index->mask;
    return &index->slots[at];
}

static call_index index_calls(const kg_call *calls, size_t count) {
    size_t size = 1;
    while (size <= 2 * count)
        size *= 2;
    call_index index = {calls, KG_NEW(uint32_t, size), size - 1};
    for (uint32_t i = 0; i < count; i++)
        *slot_of(&index, calls[i].correlation) = i + 1;
    return index;
}

static void tie_launches(tying *self) {
    kg_trace *trace = self->trace;
    const kg_host_record *record = self->record;
    call_index calls =
        index_calls(trace->calls.items, KG_MIN(trace->calls.count, record->call_threads.count));
    struct lane {
        uint32_t host_thread, last_phase;
    } *lanes = KG_NEW(struct lane, trace->lanes.keys.count);
    for (uint32_t id = 0; id < trace->lanes.keys.count; id++)
        lanes[id].host_thread =
            kg_intern_find(&record->threads, kg_text_at(&trace->catalog, kg_lane_at(trace, id).stream));
    uint32_t last = 0;
    KG_EACH (launch, trace->launches) {
        kg_caller caller = kg_caller_at(trace, launch->caller);
        uint32_t call = launch->correlation ? *slot_of(&calls, launch->correlation) : 0;
        if (call)
            locate(self, record->call_threads.items[call - 1], trace->calls.items[call - 1].start, &caller);
        else if (trace->catalog.kernels.items[launch->kernel].kind == KG_KIND_HOST)
            locate(self, lanes[launch->lane].host_thread, launch->start, &caller);
        else /* older versions do not record the driver's launch calls */
            caller.phase =
                lanes[launch->lane].last_phase ? lanes[launch->lane].last_phase : self->forward_text;
        lanes[launch->lane].last_phase = caller.phase;
        kg_caller before = kg_caller_at(trace, last);
        if (memcmp(&caller, &before, sizeof caller) != 0)
            last = kg_trace_caller(trace, caller);
        launch->caller = last & KG_CALLER_BITS;
    }
    free(lanes);
    free(calls.slots);
}

/* Takes the frames around every moment that `locate` will ask about. */
static void select_stack(tying *self) {
    kg_moments moments = {0};
    KG_EACH (call, self->trace->calls)
        KG_PUSH(moments, call->start);
    KG_EACH (forward, self->record->forward)
        KG_PUSH(moments, forward->start);
    KG_EACH (launch, self->trace->launches)
        if (self->trace->catalog.kernels.items[launch->kernel].kind == KG_KIND_HOST)
            KG_PUSH(moments, launch->start);
    kg_frame_log_select(&self->record->python_calls, &moments, &self->stack);
    KG_FREE(self->record->python_calls.bytes);
    KG_FREE(moments);
}

void kg_tie_callers(kg_trace *trace, kg_host_record *record) {
    if (!record->python_calls.bytes.count && !record->passes.count)
        return;
    tying self = {trace, record};
    if (record->python_calls.bytes.count)
        select_stack(&self);
    kg_frames_nest(&self.stack);
    kg_frames_nest(&record->passes);
    label_with_places(&self);
    index_forward(&self);
    name_phases(&self);
    tie_launches(&self);
    kg_frames_free(&self.stack);
    kg_intern_free(&self.calls);
    KG_FREE(self.places);
    kg_id_table_free(&self.forward);
}
