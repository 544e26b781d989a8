#include "ingest/launches/audit.h"

#include <math.h>

#include "base/limits.h"
#include "base/select.h"
#include "ingest/launches/order.h"
#include "ingest/work.h"
#include "readers/descriptors.h"
#include "readers/recorder.h"

/* A profiler starts and stops while work is in flight. That may cost one call in this many, at each end. */
enum { EDGE = 100 };
/* A launch may read 0 on a coarse clock, but not that of a kernel which otherwise takes this many ticks. */
enum { TICKS_ABOVE_ZERO = 20, FINE_TICK_NS = 10 };
#define MICROSECOND_NS 1000
#define SECOND_NS INT64_C(1000000000)

typedef enum { OTHER, LAUNCH, GRAPH_LAUNCH, BEGINS_CAPTURE, ENDS_CAPTURE } role;

/* A launch that a graph captures runs only when the graph does. */
static role role_of(const kg_kernel *function) {
    if (function->kind != KG_KIND_API)
        return OTHER;
    if (kg_call_launches_kernel(function->name))
        return kg_str_has(function->name, "GraphLaunch") ? GRAPH_LAUNCH : LAUNCH;
    return kg_str_has(function->name, "BeginCapture") ? BEGINS_CAPTURE
           : kg_str_has(function->name, "EndCapture") ? ENDS_CAPTURE
                                                      : OTHER;
}

typedef struct {
    role role;
    uint64_t timed, answered, unanswered, at_edges;
} function;

typedef struct {
    uint32_t function;
    bool answered; /* by work on the device */
} request;

typedef KG_VEC(request) requests;

/* The calls that should have run work, in the order in which the host made them. */
static requests find_requests(const kg_trace *trace, function *functions) {
    kg_timed *ids = KG_NEW(kg_timed, trace->launches.count), *calls = KG_NEW(kg_timed, trace->calls.count);
    size_t id_count = 0, call_count = 0, capturing = 0, at = 0;
    KG_EACH (launch, trace->launches)
        if (launch->correlation)
            ids[id_count++] = (kg_timed){(int64_t)launch->correlation};
    for (uint32_t i = 0; i < trace->calls.count; i++)
        if (trace->calls.items[i].function && functions[trace->calls.items[i].function - 1].role)
            calls[call_count++] = (kg_timed){trace->calls.items[i].start, i};
    kg_sort_timed(ids, id_count);
    kg_sort_timed(calls, call_count);
    requests found = {0};
    for (size_t i = 0; i < call_count; i++) {
        const kg_call *call = &trace->calls.items[calls[i].index];
        function *called = &functions[call->function - 1];
        at = kg_seek_timed(ids, id_count, at, (int64_t)call->correlation);
        bool answered = at < id_count && ids[at].time == (int64_t)call->correlation;
        called->timed++;
        if (called->role == BEGINS_CAPTURE)
            capturing++;
        else if (called->role == ENDS_CAPTURE && capturing)
            capturing--;
        else if (called->role == ENDS_CAPTURE) /* it began before the recording */
            found.count = 0;
        else if (answered || !capturing)
            KG_PUSH(found, (request){call->function - 1, answered});
    }
    free(ids);
    free(calls);
    return found;
}

/* A runtime's launch function calls the driver's, and a profiler may tie the kernel to only one of them. */
static bool is_wrapper(const function *functions, size_t count, const function *own, const kg_kernel *names) {
    for (size_t id = 0; own->role == LAUNCH && !own->answered && id < count; id++)
        if (functions[id].answered >= own->unanswered + own->at_edges &&
            kg_str_starts(names[id].name, "cuda") != kg_str_starts(names[own - functions].name, "cuda"))
            return true;
    return false;
}

/* Returns whether any call and its work could be tied. */
static bool audit_single_calls(kg_trace *trace, function *functions) {
    size_t count = trace->catalog.kernels.count;
    requests asked = find_requests(trace, functions);
    bool tied = false, captures_placed = true;
    for (size_t i = 0, edge = asked.count / EDGE; i < asked.count; i++) {
        function *called = &functions[asked.items[i].function];
        tied |= asked.items[i].answered;
        if (asked.items[i].answered)
            called->answered++;
        else
            *(i < edge || i >= asked.count - edge ? &called->at_edges : &called->unanswered) += 1;
    }
    for (size_t id = 0; id < count; id++)
        if (functions[id].role >= BEGINS_CAPTURE)
            captures_placed &= functions[id].timed >= trace->catalog.kernels.items[id].calls;
    for (const function *each = functions; tied && captures_placed && each < functions + count; each++) {
        uint64_t calls = each->answered + each->unanswered + each->at_edges;
        if (!calls || is_wrapper(functions, count, each, trace->catalog.kernels.items))
            continue;
        kg_ledger_record(&trace->ledger, each->role == LAUNCH ? KG_LOST_KERNELS : KG_LOST_GRAPHS,
                         each->unanswered, calls);
        kg_ledger_record(&trace->ledger, KG_LOST_AT_EDGES, each->at_edges, calls);
    }
    KG_FREE(asked);
    return tied;
}

/* Without ids, as in a summary, each call still needs a kernel or a graph. */
static void audit_call_counts(kg_trace *trace, const function *functions, bool ids_skipped) {
    uint64_t by_layer[2] = {0, 0}, work = kg_work_totals(&trace->catalog).calls;
    for (size_t id = 0; id < trace->catalog.kernels.count; id++) {
        const kg_kernel *called = &trace->catalog.kernels.items[id];
        if (functions[id].role >= BEGINS_CAPTURE)
            return;
        work += ids_skipped && called->kind == KG_KIND_COPY ? called->calls : 0; /* a call may be for one */
        /* Level Zero appends to a list, which need not run. */
        if (functions[id].role && !kg_str_has(called->name, "Append"))
            by_layer[kg_str_starts(called->name, "cuda")] += called->calls;
    }
    uint64_t calls = KG_MAX(by_layer[0], by_layer[1]);
    if (calls > work)
        kg_ledger_record(&trace->ledger,
                         calls - work > 2 * (calls / EDGE) ? KG_LOST_KERNELS : KG_LOST_AT_EDGES, calls - work,
                         calls);
}

typedef struct {
    uint64_t unstamped, reversed, instant;
    int64_t shortest; /* of the others; 0: none */
    bool on_device;
    bool finer_than_microseconds;
} timing;

static void tally_times(const kg_trace *trace, timing *kernels) {
    const kg_launch *first = NULL;
    bool counts_from_zero = false;
    KG_EACH (launch, trace->launches) {
        timing *kernel = &kernels[launch->kernel];
        kernel->on_device |= kg_lane_at(trace, launch->lane).device != KG_NO_ID;
        kernel->finer_than_microseconds |= launch->duration % MICROSECOND_NS != 0;
        counts_from_zero |= launch->start > 0 && launch->start < SECOND_NS;
        if (launch->flags)
            kernel->reversed++;
        else if (launch->duration)
            kernel->shortest =
                kernel->shortest ? KG_MIN(kernel->shortest, launch->duration) : launch->duration;
        else if (launch->start)
            kernel->instant++;
        else
            kernel->unstamped++, first = first ? first : launch;
    }
    if (first && counts_from_zero)
        kernels[first->kernel].unstamped--, kernels[first->kernel].instant++;
    KG_EACH (summary, trace->summaries)
        if (!summary->total && summary->mean <= 0)
            kernels[summary->kernel].instant += summary->calls;
}

/* The ledger gets the kernel that lost the largest share of its times. */
static void audit_times(kg_trace *trace) {
    timing *kernels = KG_NEW(timing, trace->catalog.kernels.count);
    const kg_input_format *format = kg_format_named(trace->origin.format);
    bool from_profiler = format->vendor && !format->lists_no_ops;
    bool on_host = !kg_has_device_work(&trace->catalog);
    tally_times(trace, kernels);
    for (size_t id = 0; id < trace->catalog.kernels.count; id++) {
        const kg_kernel *kernel = &trace->catalog.kernels.items[id];
        const timing *times = &kernels[id];
        /* A file may mix clocks, so each kernel's own times say how fine its clock is. */
        bool coarse = times->shortest && !times->finer_than_microseconds;
        int64_t tick = KG_MAX(trace->origin.tick_ns, coarse ? MICROSECOND_NS : 1);
        bool never_instant = times->shortest / TICKS_ABOVE_ZERO >= tick ||
                             (tick <= FINE_TICK_NS && (from_profiler || times->on_device));
        /* The verdict takes a launch that ends before it starts for a usual one, which is safe once. */
        uint64_t lost = times->unstamped + (never_instant ? times->instant : 0) + times->reversed -
                        (times->reversed && times->shortest);
        /* An operator's own time is 0 where those that it calls fill it. */
        kg_ledger own = {.losses[KG_LOST_TIMES] = {on_host ? times->unstamped : lost, kernel->calls}};
        if (on_host ? kernel->kind == KG_KIND_HOST : kernel->kind <= KG_KIND_GRAPH)
            kg_ledger_keep_worst(&trace->ledger, &own);
    }
    free(kernels);
}

/* By step: whether a call was made in it, or the device started or still ran something. */
static bool *find_active_steps(const kg_trace *trace, const kg_timed *steps) {
    size_t count = trace->steps.count, launches = trace->launches.count, after = 0;
    bool *active = KG_NEW(bool, count);
    for (size_t i = 0; i < launches + trace->calls.count; i++) {
        const kg_launch *launch = i < launches ? &trace->launches.items[i] : NULL;
        int64_t time = launch ? launch->start : trace->calls.items[i - launches].start;
        if (time == KG_NO_TIME || time > KG_MAX_TIME_NS ||
            (launch && trace->catalog.kernels.items[launch->kernel].kind == KG_KIND_HOST))
            continue;
        after = kg_seek_timed(steps, count, after, time + 1);
        if (after && time <= trace->steps.items[steps[after - 1].index].end)
            active[after - 1] = true;
        if (launch && after < count && steps[after].time - time < launch->duration)
            active[after] = true;
    }
    return active;
}

/* A full buffer loses the calls with their kernels, while the host goes on marking steps. The recording may
 * start and stop in an idle one. */
static void audit_steps(kg_trace *trace) {
    size_t count = trace->steps.count;
    if (count < 3 || trace->steps.items[0].start == KG_NO_TIME || !trace->calls.count)
        return;
    kg_timed *steps = KG_NEW(kg_timed, count);
    for (uint32_t i = 0; i < count; i++)
        steps[i] = (kg_timed){trace->steps.items[i].start, i};
    kg_sort_timed(steps, count);
    bool *active = find_active_steps(trace, steps);
    kg_doubles lengths = {0};
    for (size_t i = 0; i < count; i++)
        if (active[i])
            KG_PUSH(lengths, (double)trace->steps.items[steps[i].index].end - (double)steps[i].time);
    double usual = lengths.count ? kg_median(lengths.items, lengths.count) : INFINITY;
    uint64_t empty = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        /* Ranks of a merged trace mark their steps side by side, and only the last to start gets the work. */
        int64_t end = trace->steps.items[steps[i].index].end;
        empty += !active[i] && end <= steps[i + 1].time && 2 * ((double)end - (double)steps[i].time) >= usual;
    }
    kg_ledger_record(&trace->ledger, KG_LOST_STEPS, empty, count);
    KG_FREE(lengths);
    free(active);
    free(steps);
}

static void audit_numbers(kg_trace *trace) {
    kg_numbering seen = trace->numbering;
    uint64_t expected = KG_MAX(seen.highest - seen.lowest + 1, seen.count);
    if (seen.count)
        kg_ledger_record(&trace->ledger, KG_LOST_NUMBERS, expected - seen.count, expected);
}

void kg_audit_launches(kg_trace *trace, bool ids_skipped) {
    if (!kg_times_launches(&trace->origin.metric))
        return;
    audit_times(trace);
    audit_numbers(trace);
    /* Counters are mostly read for chosen kernels only. */
    if (trace->origin.metric.disturbance != KG_UNDISTURBED || !kg_has_device_work(&trace->catalog))
        return;
    audit_steps(trace);
    function *functions = KG_NEW(function, trace->catalog.kernels.count);
    for (size_t id = 0; id < trace->catalog.kernels.count; id++)
        functions[id].role = role_of(&trace->catalog.kernels.items[id]);
    if (!trace->calls.count || !audit_single_calls(trace, functions))
        audit_call_counts(trace, functions, ids_skipped);
    free(functions);
}

/* The verdict takes such launches for usual ones. Where they are common, they may be the slow ones. */
void kg_audit_durations(kg_trace *trace) {
    enum { MOST_FLUKES = 2 };
    uint64_t *marked = KG_NEW(uint64_t, trace->catalog.kernels.count);
    KG_EACH (launch, trace->launches)
        marked[launch->kernel] += launch->flags && launch->duration;
    for (size_t id = 0; id < trace->catalog.kernels.count; id++) {
        const kg_kernel *kernel = &trace->catalog.kernels.items[id];
        kg_ledger own = {.losses[KG_LOST_DURATIONS] = {marked[id], kernel->calls}};
        if (marked[id] > MOST_FLUKES && kernel->kind <= KG_KIND_GRAPH)
            kg_ledger_keep_worst(&trace->ledger, &own);
    }
    free(marked);
}
