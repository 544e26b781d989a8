#include "readers/perfetto/counter_tracks.h"

#include <math.h>

typedef KG_VEC(kg_launch) launch_list;

void kg_keep_counter_sample(kg_counter_samples *samples, const kg_track_event *event) {
    bool at_start = kg_str_is(event->category, "rocm_counter_collection");
    if ((at_start || kg_str_is(event->category, "kernel_hardware_counter")) && isfinite(event->value))
        KG_PUSH(*samples, (kg_counter_sample){event->time, event->value, event->track, at_start});
}

static int by_track_and_time(const void *left, const void *right) {
    const kg_counter_sample *a = left, *b = right;
    if (a->track != b->track)
        return KG_ORDER(a->track, b->track);
    return a->time != b->time ? KG_ORDER(a->time, b->time) : KG_ORDER(a->value, b->value);
}

static int by_start(const void *left, const void *right) {
    const kg_launch *a = left, *b = right;
    if (a->start != b->start)
        return KG_ORDER(a->start, b->start);
    return a->kernel != b->kernel ? KG_ORDER(a->kernel, b->kernel) : KG_ORDER(a->duration, b->duration);
}

/* Reading counters runs a device's kernels one at a time, so the last one to start is the one. */
static const kg_launch *running_at(const launch_list *kernels, const kg_counter_sample *sample) {
    size_t low = 0, high = kernels->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (kernels->items[middle].start <= sample->time)
            low = middle + 1;
        else
            high = middle;
    }
    const kg_launch *launch = low ? &kernels->items[low - 1] : NULL;
    return launch && sample->time <= launch->start + (sample->at_start ? 0 : launch->duration) ? launch
                                                                                               : NULL;
}

/* From "Device SQ_WAVES [0]" or "GPU SQ_WAVES [0]". */
static kg_str counter_name(kg_str track) {
    if (!kg_str_take_prefix(&track, "Device "))
        kg_str_take_prefix(&track, "GPU ");
    return kg_str_split(&track, ' ');
}

/* Omnitrace's curve is a running sum, which holds its level between two kernels. */
static bool is_running_sum(const kg_counter_sample *first, const kg_counter_sample *end) {
    for (const kg_counter_sample *sample = first + 1; sample < end; sample++)
        if (sample->value < sample[-1].value)
            return false;
    return !first->at_start;
}

static void attribute_track(const kg_counter_sample *first, const kg_counter_sample *end, kg_str name,
                            const launch_list *kernels, kg_recorder *recorder) {
    bool running = is_running_sum(first, end);
    for (const kg_counter_sample *sample = first; sample < end; sample++) {
        const kg_launch *launch = running_at(kernels, sample);
        if (launch)
            kg_record_counter(recorder, launch->kernel, name, (uint64_t)(launch - kernels->items),
                              sample->value - (running && sample > first ? sample[-1].value : 0));
    }
}

void kg_attribute_counters(kg_counter_samples *samples, const kg_packets *packets, kg_recorder *recorder) {
    launch_list kernels = {0};
    KG_EACH (launch, recorder->trace->launches)
        if (recorder->trace->catalog.kernels.items[launch->kernel].kind == KG_KIND_KERNEL)
            KG_PUSH(kernels, *launch);
    KG_SORT(kernels, by_start);
    KG_SORT(*samples, by_track_and_time);
    for (size_t from = 0, to = 0; from < samples->count; from = to) {
        uint32_t track = samples->items[from].track;
        while (to < samples->count && samples->items[to].track == track)
            to++;
        attribute_track(samples->items + from, samples->items + to,
                        counter_name(packets->tracks.items[track].name), &kernels, recorder);
    }
    KG_FREE(kernels);
}
