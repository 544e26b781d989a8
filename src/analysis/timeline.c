#include "analysis/timeline.h"

#include <math.h>

#include "match/names.h"

#define MAX_STEP_MARKS 10000

/* A lane of one trace. */
typedef struct {
    size_t trace;
    uint32_t id, drawn_in;
    kg_str device, stream;
    double busy;
    bool used;
} source_lane;

typedef struct {
    const kg_trace *trace;
    bool host_only;
    int64_t first, last, origin;
    source_lane *lanes; /* by id */
    size_t lane_count;
} source;

typedef struct {
    kg_timeline *timeline;
    kg_panel panel;
    KG_VEC(source) sources;
} builder;

static bool is_timed(const source *from, const kg_launch *launch) {
    bool is_host = from->trace->catalog.kernels.items[launch->kernel].kind == KG_KIND_HOST;
    return launch->start != KG_NO_TIME && is_host == from->host_only &&
           !(launch->flags & KG_LAUNCH_IMPOSSIBLE);
}

static bool is_drawn(const builder *b, const source *from, const kg_launch *launch) {
    if (!is_timed(from, launch))
        return false;
    int64_t start = launch->start - from->origin;
    return start + launch->duration >= b->timeline->from && (!b->timeline->to || start < b->timeline->to);
}

static void add_source(builder *b, const kg_trace *trace) {
    source from = {.trace = trace, .first = INT64_MAX, .last = INT64_MIN};
    from.host_only = !kg_catalog_has(&trace->catalog, KG_KIND_KERNEL) &&
                     !kg_catalog_has(&trace->catalog, KG_KIND_GRAPH) &&
                     kg_catalog_has(&trace->catalog, KG_KIND_HOST);
    KG_EACH (launch, trace->launches) {
        b->panel.impossible += (launch->flags & KG_LAUNCH_IMPOSSIBLE) != 0;
        if (!is_timed(&from, launch))
            continue;
        from.first = KG_MIN(from.first, launch->start);
        from.last = KG_MAX(from.last, launch->start + launch->duration);
        from.lane_count = KG_MAX(from.lane_count, (size_t)launch->lane + 1);
    }
    if (from.lane_count)
        KG_PUSH(b->sources, from);
}

/* Processes that overlap in time share a clock. One that does not has its own, and starts at zero. */
static void set_origins(builder *b) {
    const source *lead = b->sources.items;
    int64_t shared = INT64_MAX;
    KG_EACH (from, b->sources)
        if (from->first <= lead->last && from->last >= lead->first)
            shared = KG_MIN(shared, from->first);
    KG_EACH (from, b->sources)
        from->origin = from->first <= lead->last && from->last >= lead->first ? shared : from->first;
}

static int compare_ids(kg_str a, kg_str b) {
    return a.len != b.len ? KG_ORDER(a.len, b.len) : kg_str_compare(a, b);
}

static int by_place(const void *left, const void *right) {
    const source_lane *a = *(source_lane *const *)left, *b = *(source_lane *const *)right;
    int order = a->trace != b->trace ? KG_ORDER(a->trace, b->trace) : compare_ids(a->device, b->device);
    order = order ? order : compare_ids(a->stream, b->stream);
    return order ? order : KG_ORDER(a->id, b->id);
}

static int busiest_first(const void *left, const void *right) {
    const source_lane *a = *(source_lane *const *)left, *b = *(source_lane *const *)right;
    return a->busy != b->busy ? KG_ORDER(b->busy, a->busy) : by_place(left, right);
}

static kg_timeline_lane describe_lane(builder *b, const source_lane *lane) {
    const source *from = &b->sources.items[lane->trace];
    return (kg_timeline_lane){.process = b->sources.count > 1 ? lane->trace + 1 : 0,
                              .rank = from->trace->origin.rank,
                              .device = kg_arena_copy(&b->timeline->arena, lane->device),
                              .stream = kg_arena_copy(&b->timeline->arena, lane->stream),
                              .on_host = from->host_only};
}

static void add_lanes(builder *b) {
    KG_VEC(source_lane *) used = {0};
    KG_EACH (from, b->sources) {
        from->lanes = KG_NEW(source_lane, from->lane_count);
        KG_EACH (launch, from->trace->launches) {
            if (!is_drawn(b, from, launch))
                continue;
            source_lane *lane = &from->lanes[launch->lane];
            if (!lane->used) {
                const kg_catalog *catalog = &from->trace->catalog;
                kg_lane at = kg_lane_at(from->trace, launch->lane);
                *lane =
                    (source_lane){(size_t)(from - b->sources.items), launch->lane, KG_MAX_TIMELINE_LANES - 1,
                                  .stream = kg_text_at(catalog, at.stream), .used = true};
                if (at.device < catalog->devices.count)
                    lane->device = catalog->devices.items[at.device].id;
                KG_PUSH(used, lane);
            }
            lane->busy += (double)launch->duration;
        }
    }
    size_t own = used.count > KG_MAX_TIMELINE_LANES ? KG_MAX_TIMELINE_LANES - 1 : used.count;
    KG_SORT(used, busiest_first);
    kg_sort(used.items, own, sizeof *used.items, by_place);
    for (uint32_t i = 0; i < own; i++) {
        used.items[i]->drawn_in = i;
        KG_PUSH(b->panel.lanes, describe_lane(b, used.items[i]));
    }
    if (own < used.count)
        KG_PUSH(b->panel.lanes, (kg_timeline_lane){.pooled = used.count - own});
    KG_FREE(used);
}

static kg_work_class work_of(const kg_kernel *kernel) {
    if (kernel->kind == KG_KIND_HOST)
        return KG_WORK_HOST;
    if (kernel->kind != KG_KIND_COPY)
        return kg_communicates(kernel) ? KG_WORK_COMMUNICATION : KG_WORK_KERNEL;
    kg_direction direction = kg_copy_direction(kernel->name);
    return direction == KG_COPY_TO_DEVICE ? KG_WORK_TO_DEVICE
           : direction == KG_COPY_TO_HOST ? KG_WORK_TO_HOST
                                          : KG_WORK_OTHER_COPY;
}

static void add_marks(builder *b, const source *from) {
    kg_timeline *timeline = b->timeline;
    struct {
        bool known;
        kg_work_class work;
        uint32_t name;
    } *kernels = kg_alloc(from->trace->catalog.kernels.count, sizeof *kernels);
    kg_arena scratch = {0};
    KG_EACH (launch, from->trace->launches) {
        if (!is_drawn(b, from, launch))
            continue;
        __typeof__(kernels) kernel = &kernels[launch->kernel];
        if (!kernel->known) {
            const kg_kernel *entry = &from->trace->catalog.kernels.items[launch->kernel];
            kernel->known = true;
            kernel->work = work_of(entry);
            kernel->name = kg_intern_add(&timeline->names, kg_clean_name(&scratch, entry->name));
            if (kernel->name == timeline->name_totals.count)
                KG_PUSH(timeline->name_totals, 0);
            timeline->has_work[kernel->work] = true;
        }
        int64_t start = launch->start - from->origin;
        kg_mark mark = {start, start + launch->duration, launch->duration, 1, kernel->name};
        KG_PUSH(b->panel.lanes.items[from->lanes[launch->lane].drawn_in].tracks[kernel->work], mark);
        timeline->name_totals.items[kernel->name] += (double)launch->duration;
        b->panel.end = KG_MAX(b->panel.end, mark.end);
        b->panel.drawn++;
    }
    kg_arena_free(&scratch);
    free(kernels);
}

/* A step starts with its first launch, since the device runs behind the host's markers. */
static void add_steps(builder *b, const source *from) {
    kg_doubles *starts = &b->panel.step_starts;
    KG_EACH (launch, from->trace->launches) {
        if (!launch->step || launch->step > MAX_STEP_MARKS || !is_timed(from, launch))
            continue;
        while (starts->count < launch->step)
            KG_PUSH(*starts, NAN);
        double *start = &starts->items[launch->step - 1];
        *start = fmin(*start, (double)(launch->start - from->origin));
    }
}

static int by_start(const void *left, const void *right) {
    const kg_mark *a = left, *b = right;
    return a->start != b->start ? KG_ORDER(a->start, b->start)
           : a->end != b->end   ? KG_ORDER(a->end, b->end)
                                : KG_ORDER(a->name, b->name);
}

static void sort_track(kg_marks *track) {
    size_t sorted = 1;
    while (sorted < track->count && by_start(&track->items[sorted - 1], &track->items[sorted]) <= 0)
        sorted++;
    if (sorted < track->count)
        KG_SORT(*track, by_start);
}

bool kg_timeline_add(kg_timeline *timeline, const char *title, const kg_runs *runs) {
    builder b = {.timeline = timeline};
    KG_EACH (trace, runs->traces)
        add_source(&b, *trace);
    set_origins(&b);
    add_lanes(&b);
    if (b.panel.lanes.count) {
        KG_EACH (from, b.sources)
            add_marks(&b, from);
        add_steps(&b, b.sources.items);
        KG_EACH (lane, b.panel.lanes)
            for (int work = 0; work < KG_WORK_COUNT; work++)
                sort_track(&lane->tracks[work]);
        b.panel.title = kg_arena_printf(&timeline->arena, "%s", title);
        b.panel.runs = runs->profiles.count;
        b.panel.on_host = b.sources.items[0].host_only;
        KG_PUSH(timeline->panels, b.panel);
        timeline->end = KG_MAX(timeline->end, timeline->to ? KG_MIN(timeline->to, b.panel.end) : b.panel.end);
        timeline->end = KG_MAX(timeline->end, timeline->from + 1);
    }
    KG_EACH (from, b.sources)
        free(from->lanes);
    KG_FREE(b.sources);
    return b.panel.lanes.count > 0;
}

void kg_join_marks(const kg_marks *marks, int64_t resolution, kg_marks *out) {
    out->count = 0;
    int64_t longest = 0;
    KG_EACH (mark, *marks) {
        kg_mark *open = out->count ? &KG_LAST(*out) : NULL;
        /* A launch that is wide enough to see does not join the slivers before it. */
        if (!open || mark->start - open->start >= resolution ||
            (mark->busy > resolution && longest <= resolution)) {
            KG_PUSH(*out, *mark);
            longest = mark->busy;
            continue;
        }
        if (mark->busy > longest) {
            longest = mark->busy;
            open->name = mark->name;
        }
        open->end = KG_MAX(open->end, mark->end);
        open->busy = KG_MIN(open->busy + mark->busy, open->end - open->start);
        open->count += mark->count;
    }
}

void kg_timeline_free(kg_timeline *timeline) {
    KG_EACH (panel, timeline->panels) {
        KG_EACH (lane, panel->lanes)
            for (int work = 0; work < KG_WORK_COUNT; work++)
                KG_FREE(lane->tracks[work]);
        KG_FREE(panel->lanes);
        KG_FREE(panel->step_starts);
    }
    KG_FREE(timeline->panels);
    KG_FREE(timeline->name_totals);
    kg_intern_free(&timeline->names);
    kg_arena_free(&timeline->arena);
    *timeline = (kg_timeline){0};
}
