#include "readers/chrome/frames.h"

#include "base/str.h"

/* Damaged spans that overlap in a chain would make each search as long as the chain. */
enum { DEEPEST = 1024, NEAR = 8 };

void kg_frames_add(kg_frames *frames, uint32_t thread, kg_frame frame) {
    while (frames->count <= thread)
        KG_PUSH(*frames, (kg_thread_frames){0});
    KG_PUSH(frames->items[thread], frame);
}

static int outer_first(const void *left, const void *right) {
    const kg_frame *a = left, *b = right;
    return a->start != b->start ? KG_ORDER(a->start, b->start)
           : a->end != b->end   ? KG_ORDER(b->end, a->end)
                                : KG_ORDER(a->parent, b->parent);
}

static uint32_t holder(const kg_thread_frames *thread, uint32_t from, int64_t time) {
    for (size_t depth = 0; from && depth < DEEPEST; depth++) {
        if (thread->items[from - 1].end > time)
            return from;
        from = thread->items[from - 1].parent;
    }
    return 0;
}

void kg_frames_nest(kg_frames *frames) {
    KG_EACH (thread, *frames) {
        bool sorted = true;
        for (uint32_t i = 0; i < thread->count; i++) {
            thread->items[i].parent = i; /* breaks ties by the file's order */
            sorted = sorted && (!i || outer_first(&thread->items[i - 1], &thread->items[i]) < 0);
        }
        if (!sorted)
            KG_SORT(*thread, outer_first);
        for (uint32_t i = 0; i < thread->count; i++)
            thread->items[i].parent = holder(thread, i, thread->items[i].start);
    }
}

const kg_frame *kg_frame_at(kg_frames *frames, uint32_t thread, int64_t time) {
    if (thread >= frames->count)
        return NULL;
    kg_thread_frames *own = &frames->items[thread];
    size_t low = own->begun && own->items[own->begun - 1].start <= time ? own->begun : 0, high = own->count;
    if (low + NEAR < high && own->items[low + NEAR].start > time)
        high = low + NEAR;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (own->items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    own->begun = low;
    uint32_t found = holder(own, (uint32_t)low, time);
    return found ? &own->items[found - 1] : NULL;
}

void kg_frames_free(kg_frames *frames) {
    KG_EACH (thread, *frames)
        KG_FREE(*thread);
    KG_FREE(*frames);
}
