#include "readers/chrome/host_record.h"

#include "readers/chrome/stamps.h"

uint32_t kg_thread_of(kg_host_record *record, const kg_record *event) {
    kg_str tid = kg_record_text(event, KG_EVENT_TID);
    if (!record->threads.keys.count || !kg_value_is(tid, record->threads.keys.items[record->last_thread]))
        record->last_thread = kg_intern_add(&record->threads, tid);
    return record->last_thread;
}

static inline bool frame_of(const kg_record *event, kg_frame *frame) {
    int64_t duration = 0;
    bool timed =
        kg_time_in(event, KG_EVENT_START, &frame->start) && kg_time_in(event, KG_EVENT_DURATION, &duration);
    frame->end = timed ? frame->start + duration : 0;
    return timed;
}

static void add_pass(kg_host_record *record, const kg_record *event, uint32_t label) {
    kg_frame frame = {.label = label};
    if (frame_of(event, &frame))
        kg_frames_add(&record->passes, kg_thread_of(record, event), frame);
}

/* Built-in functions and PyTorch's own are most of a stack, and never the place to look. */
void kg_record_python_call(kg_host_record *record, const kg_record *event) {
    kg_str name = kg_record_text(event, KG_EVENT_NAME);
    kg_frame frame = {0};
    if (!name.len || name.data[0] == '<' || kg_str_starts(name, "torch/") || !frame_of(event, &frame))
        return;
    frame.label = kg_intern_add(&record->frame_names, name);
    kg_frame_log_add(&record->python_calls, kg_thread_of(record, event), frame);
}

void kg_record_training_part(kg_host_record *record, const kg_record *event) {
    kg_str name = kg_record_text(event, KG_EVENT_NAME);
    bool numbered = kg_record_has(event, KG_ARG_SEQUENCE);
    uint32_t sequence = (uint32_t)(kg_number_in(event, KG_ARG_SEQUENCE) & INT32_MAX);
    int64_t start = 0;
    if (kg_str_starts(name, "autograd::engine::evaluate_function"))
        add_pass(record, event, numbered ? KG_PASS_BACKWARD_OF + sequence : KG_PASS_BACKWARD);
    else if (kg_str_starts(name, "Optimizer."))
        add_pass(record, event, KG_PASS_OPTIMIZER);
    else if (numbered && !kg_number_in(event, KG_ARG_FORWARD_THREAD) &&
             kg_time_in(event, KG_EVENT_START, &start))
        KG_PUSH(record->forward, (kg_forward_operator){start, sequence, kg_thread_of(record, event)});
}

/* The total is the one after the event, so before a release it was higher. */
void kg_record_allocation(kg_host_record *record, const kg_record *event) {
    int64_t total = 0, change = 0;
    if (!kg_parse_scaled(kg_record_text(event, KG_ARG_ALLOCATED), 0, &total))
        return;
    if (kg_parse_scaled(kg_record_text(event, KG_ARG_ALLOCATION), 0, &change) && change < 0 &&
        __builtin_sub_overflow(total, change, &total))
        return;
    int64_t *peak = kg_number_in(event, KG_ARG_DEVICE_TYPE) ? &record->device_peak : &record->host_peak;
    *peak = KG_MAX(*peak, total);
}

/* For each key of `from`, its id in `into`. Release with free(). */
static uint32_t *add_keys(kg_intern *into, const kg_intern *from) {
    uint32_t *ids = KG_NEW(uint32_t, from->keys.count);
    for (size_t id = 0; id < from->keys.count; id++)
        ids[id] = kg_intern_add(into, from->keys.items[id]);
    return ids;
}

void kg_host_record_join(kg_host_record *record, const kg_host_record *next) {
    uint32_t *threads = add_keys(&record->threads, &next->threads);
    uint32_t *names = add_keys(&record->frame_names, &next->frame_names);
    kg_frame_log_join(&record->python_calls, &next->python_calls, threads, names);
    for (size_t thread = 0; thread < next->passes.count; thread++)
        KG_EACH (pass, next->passes.items[thread])
            kg_frames_add(&record->passes, threads[thread], *pass);
    KG_EACH (each, next->forward)
        KG_PUSH(record->forward, (kg_forward_operator){each->start, each->sequence, threads[each->thread]});
    KG_EACH (thread, next->call_threads)
        KG_PUSH(record->call_threads, threads[*thread]);
    record->device_peak = KG_MAX(record->device_peak, next->device_peak);
    record->host_peak = KG_MAX(record->host_peak, next->host_peak);
    free(names);
    free(threads);
}

void kg_host_record_free(kg_host_record *record) {
    kg_intern_free(&record->threads);
    kg_intern_free(&record->frame_names);
    KG_FREE(record->python_calls.bytes);
    kg_frames_free(&record->passes);
    KG_FREE(record->forward);
    KG_FREE(record->call_threads);
}
