/* A stretch starts at a guess of where an event ends. The guess is proved when the stretch before it stops
 * at that very byte; if not, the stretch is read again from where that one stopped. */
#include "readers/chrome/event_array.h"

#include "base/memory.h"
#include "base/pool.h"
#include "syntax/json_text.h"

/* Several stretches a thread even out their speeds; a stretch is long enough to repay its set-up. */
enum { STRETCHES_PER_THREAD = 4, LEAST_CHUNKS = 16, GUESS_BYTES = 1 << 20 };

static const kg_record_key keys[] = {
    {"ph", false, KG_EVENT_PHASE, .repeats = true},
    {"cat", false, KG_EVENT_CATEGORY, .repeats = true},
    {"name", false, KG_EVENT_NAME},
    {"pid", false, KG_EVENT_PID, .repeats = true},
    {"tid", false, KG_EVENT_TID, .repeats = true},
    {"ts", false, KG_EVENT_START},
    {"dur", false, KG_EVENT_DURATION},
    {"name", true, KG_ARG_NAME},
    {"External id", true, KG_ARG_EXTERNAL_ID},
    {"external id", true, KG_ARG_EXTERNAL_ID},
    {"correlation", true, KG_ARG_CORRELATION},
    {"correlation_id", true, KG_ARG_CORRELATION},
    {"id", true, KG_ARG_CORRELATION},
    {"device", true, KG_ARG_DEVICE},
    {"stream", true, KG_ARG_STREAM},
    {"BeginNs", true, KG_ARG_BEGIN_NS},
    {"DurationNs", true, KG_ARG_DURATION_NS},
    {"desc", true, KG_ARG_DESCRIPTION},
    {"hlo_op", true, KG_ARG_OPERATOR},
    {"annotation", true, KG_ARG_OPERATOR},
    {"op_name", true, KG_ARG_OPERATOR},
    {"long_name", true, KG_ARG_LONG_NAME},
    {"step_num", true, KG_ARG_STEP},
    {"grid", true, KG_ARG_GRID},
    {"block", true, KG_ARG_BLOCK},
    {"grid_x", true, KG_ARG_GRID_X},
    {"grid_y", true, KG_ARG_GRID_X + 1},
    {"grid_z", true, KG_ARG_GRID_X + 2},
    {"block_x", true, KG_ARG_GRID_X + 3},
    {"block_y", true, KG_ARG_GRID_X + 4},
    {"block_z", true, KG_ARG_GRID_X + 5},
    {"grd", true, KG_ARG_WORK_ITEMS},
    {"wgr", true, KG_ARG_WORKGROUP},
    {"registers per thread", true, KG_ARG_REGISTERS},
    {"vgpr", true, KG_ARG_REGISTERS},
    {"arch_vgpr", true, KG_ARG_REGISTERS},
    {"accum_vgpr", true, KG_ARG_ACCUMULATOR_REGISTERS},
    {"sgpr", true, KG_ARG_SCALAR_REGISTERS},
    {"shared memory", true, KG_ARG_SHARED},
    {"lds", true, KG_ARG_SHARED},
    {"scr", true, KG_ARG_SCRATCH},
    {"est. achieved occupancy %", true, KG_ARG_OCCUPANCY},
    {"bytes", true, KG_ARG_BYTES},
    {"kernel_details", true, KG_ARG_KERNEL_DETAILS},
    {"memcpy_details", true, KG_ARG_COPY_DETAILS},
    {"memset_details", true, KG_ARG_COPY_DETAILS},
    {"Input Dims", true, KG_ARG_DIMENSIONS},
    {"Input dims", true, KG_ARG_DIMENSIONS},
    {"Sequence number", true, KG_ARG_SEQUENCE},
    {"Fwd thread id", true, KG_ARG_FORWARD_THREAD},
    {"Total Allocated", true, KG_ARG_ALLOCATED},
    {"Bytes", true, KG_ARG_ALLOCATION},
    {"Device Type", true, KG_ARG_DEVICE_TYPE},
    {"Collective name", true, KG_ARG_COLLECTIVE},
    {"provider", true, KG_ARG_PROVIDER},
    {"Task Type", true, KG_ARG_TASK_TYPE},
    {NULL},
};

typedef struct {
    uint64_t start, limit, end;
    void *part;
    kg_record_stop stop;
    kg_status status;
    kg_error error;
} stretch;

typedef struct {
    kg_source *source;
    const kg_event_sink *sink;
    stretch *stretches;
} split;

static kg_status scan(kg_window *window, const kg_event_sink *sink, stretch *which, kg_error *err) {
    kg_record_scan records = {keys, "args", sink->take, which->part, which->limit};
    kg_status status = kg_scan_records(window, &records, err);
    which->stop = records.stop;
    which->end = kg_window_offset(window, window->at);
    return status;
}

static void scan_stretch(const split *whole, stretch *which) {
    kg_window window;
    kg_window_open(&window, whole->source, which->start);
    which->status = scan(&window, whole->sink, which, &which->error);
    kg_window_close(&window);
}

/* Only the first stretch's start is sure, so only its failure stops the others. */
static kg_status scan_job(void *context, size_t index, kg_error *err) {
    const split *whole = context;
    scan_stretch(whole, &whole->stretches[index]);
    if (index || !whole->stretches[0].status)
        return KG_OK;
    *err = whole->stretches[0].error;
    return whole->stretches[0].status;
}

static bool event_follows(const char *at, const char *end) {
    static const char *const first_keys[] = {"\"ph\"", "\"name\"", "\"cat\"",  "\"pid\"", "\"tid\"",
                                             "\"ts\"", "\"dur\"",  "\"args\"", "\"id\""};
    for (const char *mark = ",{"; *mark; mark++, at++)
        if ((at = kg_json_skip_space(at, end)) == end || *at != *mark)
            return false;
    for (size_t i = 0; i < KG_COUNT(first_keys); i++)
        if (kg_str_starts(kg_str_between(kg_json_skip_space(at, end), end), first_keys[i]))
            return true;
    return false;
}

/* The likely end of an event soon after `offset`, or 0. */
static uint64_t guess_boundary(kg_source *in, uint64_t offset) {
    kg_window window;
    kg_window_open(&window, in, offset);
    kg_error ignored;
    uint64_t found = 0;
    while (!found && !window.last && window.end - window.at < GUESS_BYTES &&
           !kg_window_refill(&window, &ignored))
        for (const char *at = window.at; !found && (at = memchr(at, '}', (size_t)(window.end - at))); at++)
            found = event_follows(at + 1, window.end) ? kg_window_offset(&window, at + 1) : 0;
    kg_window_close(&window);
    return found;
}

static size_t plan(split *whole, uint64_t start, size_t most) {
    uint64_t length = (kg_source_seekable_size(whole->source) - start) / most;
    size_t count = 1;
    whole->stretches[0] = (stretch){start, UINT64_MAX, .part = whole->sink->context};
    for (size_t i = 1; i < most; i++) {
        uint64_t boundary = guess_boundary(whole->source, start + i * length);
        if (boundary <= whole->stretches[count - 1].start)
            continue;
        whole->stretches[count - 1].limit = boundary;
        whole->stretches[count++] =
            (stretch){boundary, UINT64_MAX, .part = whole->sink->open_part(whole->sink->context)};
    }
    return count;
}

/* Hands the parts over in order, and returns the stretch where the array ends. */
static const stretch *join(const split *whole, size_t count, bool failed) {
    const kg_event_sink *sink = whole->sink;
    const stretch *last = &whole->stretches[0];
    for (stretch *next = &whole->stretches[1]; next < whole->stretches + count; next++) {
        bool goes_on = !failed && !last->status && last->stop == KG_STOP_AT_LIMIT;
        bool proved = goes_on && last->end == next->start;
        sink->close_part(sink->context, next->part, proved);
        if (goes_on && !proved) {
            *next = (stretch){last->end, next->limit, .part = sink->context};
            scan_stretch(whole, next);
        }
        last = goes_on ? next : last;
    }
    return last;
}

static kg_status scan_in_stretches(kg_window *window, const kg_event_sink *sink, size_t most,
                                   kg_record_stop *stop, kg_error *err) {
    split whole = {window->source, sink, KG_NEW(stretch, most)};
    size_t count = plan(&whole, kg_window_offset(window, window->at), most);
    kg_status status = kg_run_jobs(count, kg_source_threads(whole.source), scan_job, &whole, err);
    const stretch *last = join(&whole, count, status);
    if (!status && (status = last->status))
        *err = last->error;
    *stop = last->stop;
    kg_window_close(window);
    kg_window_open(window, whole.source, last->end);
    free(whole.stretches);
    return status;
}

kg_status kg_scan_event_array(kg_window *window, const kg_event_sink *sink, kg_record_stop *stop,
                              kg_error *err) {
    kg_source *in = window->source;
    uint64_t size = kg_source_seekable_size(in);
    uint64_t left = size - KG_MIN(size, kg_window_offset(window, window->at));
    uint64_t most = KG_MIN(left / kg_source_chunk_bytes(in) / LEAST_CHUNKS,
                           (uint64_t)kg_source_threads(in) * STRETCHES_PER_THREAD);
    if (sink->open_part && kg_source_threads(in) > 1 && most > 1)
        return scan_in_stretches(window, sink, (size_t)most, stop, err);
    stretch all = {.limit = UINT64_MAX, .part = sink->context};
    kg_status status = scan(window, sink, &all, err);
    *stop = all.stop;
    return status;
}
