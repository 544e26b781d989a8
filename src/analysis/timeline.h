/* Launches over time: a panel for each input, and in it a lane for each device and stream. */
#ifndef KG_ANALYSIS_TIMELINE_H
#define KG_ANALYSIS_TIMELINE_H

#include "model/profile.h"

/* In one panel. The least busy ones past it share the last lane. */
#define KG_MAX_TIMELINE_LANES 128

/* In drawing order: fills are many and tiny, so they lie beneath the rest. Legends list them last. */
typedef enum {
    KG_WORK_OTHER_COPY,
    KG_WORK_KERNEL,
    KG_WORK_HOST,
    KG_WORK_COMMUNICATION,
    KG_WORK_TO_DEVICE,
    KG_WORK_TO_HOST,
    KG_WORK_COUNT
} kg_work_class;

/* One launch, or several that are too close to draw apart. Nanoseconds from the panel's start. */
typedef struct {
    int64_t start, end;
    int64_t busy;
    uint32_t count;
    uint32_t name; /* of the longest launch */
} kg_mark;

typedef KG_VEC(kg_mark) kg_marks;

typedef struct {
    size_t process; /* from 1; 0 when the panel has only one */
    int64_t rank;
    kg_str device, stream;
    bool on_host;
    size_t pooled;                  /* the streams that share it, when it is the last lane of too many */
    kg_marks tracks[KG_WORK_COUNT]; /* each by start */
} kg_timeline_lane;

typedef struct {
    const char *title;
    size_t runs;                /* it shows the first */
    uint64_t drawn, impossible; /* launches */
    int64_t end;
    bool on_host;
    KG_VEC(kg_timeline_lane) lanes;
    kg_doubles step_starts;
} kg_panel;

/* Zeroed means empty. */
typedef struct {
    int64_t from, to; /* set before adding, to keep only this window; `to` 0 means no end */
    KG_VEC(kg_panel) panels;
    int64_t end;
    kg_intern names;        /* cleaned */
    kg_doubles name_totals; /* by name */
    bool has_work[KG_WORK_COUNT];
    kg_arena arena;
} kg_timeline;

/* Adds the runs' kept traces as a panel. False, and no panel, when the window has no timed launch. */
bool kg_timeline_add(kg_timeline *timeline, const char *title, const kg_runs *runs);
void kg_timeline_free(kg_timeline *timeline);

/* Replaces *out by the marks, with those that start within `resolution` of each other joined. */
void kg_join_marks(const kg_marks *marks, int64_t resolution, kg_marks *out);

#endif
