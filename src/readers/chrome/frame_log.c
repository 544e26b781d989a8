/* A frame is four varints: its thread, its label, its distance from the one before, and its length. */
#include "readers/chrome/frame_log.h"

enum { MOST_FRAME_BYTES = 4 * 10 };

typedef struct {
    const kg_frame_log *log;
    size_t at;
    uint32_t thread;
    kg_frame frame;
} cursor;

static uint8_t *put(uint8_t *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

static inline uint64_t get(cursor *from) {
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift += 7) {
        byte = from->log->bytes.items[from->at++];
        value |= (byte & 0x7F) << shift;
    }
    return value;
}

/* Times are within KG_MAX_TIME_NS, so their differences fit. */
void kg_frame_log_add(kg_frame_log *log, uint32_t thread, kg_frame frame) {
    int64_t distance = frame.start - log->last_start;
    KG_RESERVE(log->bytes, log->bytes.count + MOST_FRAME_BYTES);
    uint8_t *to = put(put(log->bytes.items + log->bytes.count, thread), frame.label);
    to = put(to, distance < 0 ? ~((uint64_t)distance << 1) : (uint64_t)distance << 1);
    log->bytes.count = (size_t)(put(to, (uint64_t)(frame.end - frame.start)) - log->bytes.items);
    log->last_start = frame.start;
}

static inline bool next_frame(cursor *from) {
    if (from->at == from->log->bytes.count)
        return false;
    from->thread = (uint32_t)get(from);
    from->frame.label = (uint32_t)get(from);
    uint64_t distance = get(from);
    from->frame.start += (int64_t)(distance & 1 ? ~(distance >> 1) : distance >> 1);
    from->frame.end = from->frame.start + (int64_t)get(from);
    return true;
}

void kg_frame_log_join(kg_frame_log *log, const kg_frame_log *next, const uint32_t *threads,
                       const uint32_t *labels) {
    for (cursor each = {next}; next_frame(&each);)
        kg_frame_log_add(log, threads[each.thread],
                         (kg_frame){each.frame.start, each.frame.end, labels[each.frame.label]});
}

static int earlier_first(const void *left, const void *right) {
    return KG_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

/* The first moment that is not before the time. Mostly it is the one found last. */
static size_t first_from(const kg_moments *moments, size_t last, int64_t time) {
    size_t low = !last || moments->items[last - 1] < time ? last : 0;
    size_t high = last < moments->count && moments->items[last] >= time ? last : moments->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (moments->items[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void kg_frame_log_select(const kg_frame_log *log, kg_moments *moments, kg_frames *frames) {
    size_t first = 0;
    KG_SORT(*moments, earlier_first);
    for (cursor each = {log}; next_frame(&each);) {
        first = first_from(moments, first, each.frame.start);
        if (first < moments->count && moments->items[first] <= each.frame.end)
            kg_frames_add(frames, each.thread, each.frame);
    }
}
