#include "ingest/launches/impossible.h"

#include "base/quantity.h"

/* Firmware stamps and dependent launches overlap their neighbours by microseconds. */
#define LEAST_OVERRUN_NS 100000
/* With no sound launch of the kernel to compare with, the overrun alone has to be absurd. */
#define LEAST_LONE_OVERRUN_NS 1000000
#define LONE_OVERRUN_FACTOR 10
#define MOST_LONE_SUSPECTS 2 /* a kernel that always overlaps shares its queue by design */
#define LEAST_OUTLASTING_NS 30000000000
#define OUTLASTING_FACTOR 100
#define NAME_BYTES_SHOWN 80

typedef enum { REVERSED, OVERRUNS, OUTLASTS, REASON_COUNT } reason;

typedef struct {
    uint64_t count;
    const kg_launch *longest;
} finding;

typedef struct {
    kg_launch *launch;
    reason why;
    bool absurd;
} suspect;

typedef KG_VEC(suspect) suspect_list;

static kg_kind kind_of(const kg_trace *trace, const kg_launch *launch) {
    return trace->catalog.kernels.items[launch->kernel].kind;
}

static void add_suspect(suspect_list *suspects, kg_launch *launch, reason why, bool absurd) {
    launch->flags |= KG_LAUNCH_IMPOSSIBLE;
    KG_PUSH(*suspects, (suspect){launch, why, absurd});
}

/* Spans on the host nest, and launches of no known stream may be of several. */
static bool is_device_stream(kg_lane lane) {
    return lane.device != KG_NO_ID && lane.stream;
}

static void find_overruns(kg_trace *trace, const kg_timed *by_start, suspect_list *suspects) {
    uint32_t *latest = KG_NEW(uint32_t, trace->lanes.keys.count); /* 1 + the index of a launch */
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *next = &trace->launches.items[by_start[i].index];
        if (next->start == KG_NO_TIME || kind_of(trace, next) != KG_KIND_KERNEL)
            continue;
        uint32_t earlier = latest[next->lane];
        latest[next->lane] = by_start[i].index + 1;
        if (!earlier)
            continue;
        kg_launch *launch = &trace->launches.items[earlier - 1];
        int64_t room = next->start - launch->start, overrun = launch->duration - room;
        /* A dependent launch starts early and waits, so it ends after the one before it. */
        if (launch->flags || overrun <= KG_MAX(room, LEAST_OVERRUN_NS) || next->duration > overrun ||
            !is_device_stream(kg_lane_at(trace, next->lane)))
            continue;
        add_suspect(suspects, launch, OVERRUNS,
                    overrun >= LEAST_LONE_OVERRUN_NS &&
                        overrun / LONE_OVERRUN_FACTOR > KG_MAX(room, next->duration));
    }
    free(latest);
}

/* How long the program is known to have run, leaving out what the device says of its durations. */
static double capture_length(const kg_trace *trace, int64_t first, int64_t last) {
    double waiting = 0;
    KG_EACH (call, trace->calls) {
        first = KG_MIN(first, call->start);
        last = KG_MAX(last, call->start);
    }
    const kg_spans *both[] = {&trace->steps, &trace->ranges};
    for (size_t i = 0; i < KG_COUNT(both); i++)
        KG_EACH (span, *both[i])
            last = KG_MAX(last, span->end);
    KG_EACH (kernel, trace->catalog.kernels)
        waiting += kernel->kind == KG_KIND_API || kernel->kind == KG_KIND_HOST ? (double)kernel->total : 0;
    return (double)last - (double)first + waiting;
}

static void find_outlasting(kg_trace *trace, const kg_timed *by_start, suspect_list *suspects) {
    int64_t first = by_start[0].time, last = by_start[trace->launches.count - 1].time;
    double length = -1;
    if (first == KG_NO_TIME || first == last)
        return;
    KG_EACH (launch, trace->launches) {
        if (launch->duration < LEAST_OUTLASTING_NS || launch->flags)
            continue;
        kg_kind kind = kind_of(trace, launch);
        /* A program may well end with its one long kernel. */
        if (kind == KG_KIND_HOST || (kind != KG_KIND_COPY && launch->start == last))
            continue;
        length = length < 0 ? capture_length(trace, first, last) : length;
        if ((double)launch->duration > OUTLASTING_FACTOR * length)
            add_suspect(suspects, launch, OUTLASTS, true);
    }
}

static void count(finding *found, const kg_launch *launch) {
    if (!found->count++ || launch->duration > found->longest->duration)
        found->longest = launch;
}

/* A suspect that lasts about as long as the kernel's other launches did overlap, and is cleared. */
static void judge(const kg_trace *trace, const suspect_list *suspects, finding *findings) {
    struct record {
        int64_t longest_sound;
        size_t sound, suspects;
    } *records = KG_NEW(struct record, trace->catalog.kernels.count);
    KG_EACH (launch, trace->launches)
        if (!launch->flags) {
            struct record *record = &records[launch->kernel];
            record->longest_sound = KG_MAX(record->longest_sound, launch->duration);
            record->sound++;
        }
    KG_EACH (each, *suspects)
        records[each->launch->kernel].suspects++;
    KG_EACH (each, *suspects) {
        const struct record *record = &records[each->launch->kernel];
        bool guilty = record->sound
                          ? each->launch->duration / 2 > record->longest_sound
                          : each->absurd && (each->why == OUTLASTS || record->suspects <= MOST_LONE_SUSPECTS);
        if (guilty)
            count(&findings[each->why], each->launch);
        else
            each->launch->flags = 0;
    }
    free(records);
}

static void report(kg_trace *trace, reason why, const finding *found) {
    static const char *const faults[] = {
        "end before they start", "run far over the next launch of their stream", "outlast the whole capture"};
    kg_str name = trace->catalog.kernels.items[found->longest->kernel].name;
    kg_notes_add(&trace->notes, "impossible-duration",
                 "%s: durations that %s cannot be true and are not judged: %s, such as %.*s%s%s",
                 trace->origin.path.data, faults[why], kg_show_count(found->count).text,
                 KG_FMT(kg_str_slice(name, 0, NAME_BYTES_SHOWN)), why == REVERSED ? "" : " at ",
                 why == REVERSED ? "" : kg_show_time((double)found->longest->duration).text);
}

void kg_mark_impossible(kg_trace *trace, const kg_timed *by_start) {
    if (!trace->launches.count)
        return;
    finding findings[REASON_COUNT] = {{0}};
    KG_EACH (launch, trace->launches)
        if (launch->flags)
            count(&findings[REVERSED], launch);
    suspect_list suspects = {0};
    if (kg_catalog_has(&trace->catalog, KG_KIND_KERNEL))
        find_overruns(trace, by_start, &suspects);
    find_outlasting(trace, by_start, &suspects);
    if (suspects.count)
        judge(trace, &suspects, findings);
    KG_FREE(suspects);
    for (reason why = REVERSED; why < REASON_COUNT; why++)
        if (findings[why].count)
            report(trace, why, &findings[why]);
}
