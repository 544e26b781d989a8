/* Spans of host time that nest, by thread: Python's calls, or the parts of a training step. */
#ifndef KG_READERS_CHROME_FRAMES_H
#define KG_READERS_CHROME_FRAMES_H

#include "base/vec.h"

typedef struct {
    int64_t start, end;
    uint32_t label;  /* the owner's to choose */
    uint32_t parent; /* 1 + its index in the thread, or 0; set by kg_frames_nest */
} kg_frame;

typedef struct {
    kg_frame *items;
    size_t count, capacity;
    size_t begun; /* where the last search ended */
} kg_thread_frames;

/* Threads are numbered from 0. Zeroed means empty. */
typedef KG_VEC(kg_thread_frames) kg_frames;

void kg_frames_add(kg_frames *frames, uint32_t thread, kg_frame frame);
/* Sorts each thread's frames, outer ones first, and finds their parents. */
void kg_frames_nest(kg_frames *frames);
/* The innermost frame that holds the time, or NULL. It is quickest when times rise. */
const kg_frame *kg_frame_at(kg_frames *frames, uint32_t thread, int64_t time);
void kg_frames_free(kg_frames *frames);

#endif
