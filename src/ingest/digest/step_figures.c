#include "ingest/digest/step_figures.h"

#include "ingest/digest/step_pools.h"
#include "ingest/work.h"

/* From the start of a launch call until the device can begin. */
#define LAUNCH_LATENCY_NS 15000

typedef enum { COMPUTE, COMMUNICATION, COPY, ON_HOST } activity;

/* Launches arrive by start, so a union of their spans needs only the time up to which it reaches. */
typedef struct {
    int64_t any, own[ON_HOST];
} reach;

typedef struct {
    activity does;
    kg_direction direction;
} role;

typedef struct {
    int64_t first, last;
    bool seen;
} extent;

static role *roles_of(const kg_catalog *catalog) {
    role *roles = KG_NEW(role, catalog->kernels.count);
    for (size_t id = 0; id < catalog->kernels.count; id++) {
        const kg_kernel *kernel = &catalog->kernels.items[id];
        if (kernel->kind == KG_KIND_COPY)
            roles[id] = (role){COPY, kg_copy_direction(kernel->name)};
        else if (kernel->kind > KG_KIND_GRAPH)
            roles[id].does = ON_HOST;
        else if (kg_communicates(kernel))
            roles[id].does = COMMUNICATION;
    }
    return roles;
}

/* Numbers the devices that ran kernels. Copies that name none of them count for the first. */
static uint32_t *lane_devices(const kg_trace *trace, size_t *count) {
    uint32_t *numbers = KG_NEW(uint32_t, trace->catalog.devices.count), used = 0;
    for (size_t id = 0; id < trace->catalog.devices.count; id++)
        numbers[id] = trace->catalog.devices.items[id].used ? used++ : 0;
    uint32_t *of_lane = KG_NEW(uint32_t, trace->lanes.keys.count);
    for (uint32_t lane = 0; lane < trace->lanes.keys.count; lane++) {
        uint32_t device = kg_lane_at(trace, lane).device;
        of_lane[lane] = device == KG_NO_ID ? 0 : numbers[device];
    }
    free(numbers);
    *count = KG_MAX(used, 1);
    return of_lane;
}

/* Lengthens a union, and returns the stretch that it gained. */
static extent extend(int64_t *until, int64_t start, int64_t end) {
    extent gained = {KG_MAX(start, *until), KG_MAX(end, *until)};
    *until = gained.last;
    return gained;
}

static int64_t length_before(extent stretch, int64_t until) {
    return until > stretch.first ? KG_MIN(until, stretch.last) - stretch.first : 0;
}

static void add_span(kg_step *step, reach *device, activity does, int64_t start, int64_t end) {
    kg_add_time(&step->busy, length_before(extend(&device->any, start, end), INT64_MAX));
    extent gained = extend(&device->own[does], start, end);
    kg_add_time(does == COMPUTE ? &step->compute
                : does == COPY  ? &step->copy
                                : &step->communication,
                gained.last - gained.first);
    if (does == COMPUTE) {
        kg_add_time(&step->kernel_overlap, end - start - (gained.last - gained.first));
        kg_add_time(&step->communication_overlap, length_before(gained, device->own[COMMUNICATION]));
        kg_add_time(&step->copy_overlap, length_before(gained, device->own[COPY]));
    } else {
        kg_add_time(does == COPY ? &step->copy_overlap : &step->communication_overlap,
                    length_before(gained, device->own[COMPUTE]));
    }
}

static void widen(extent *span, int64_t start, int64_t end) {
    *span = (extent){span->seen ? KG_MIN(span->first, start) : start,
                     span->seen ? KG_MAX(span->last, end) : end, true};
}

void kg_step_add(kg_step *into, const kg_step *more) {
    into->graph_replays += more->graph_replays;
    into->single_launches += more->single_launches;
    kg_add_time(&into->starved, more->starved);
    kg_add_time(&into->kernel_overlap, more->kernel_overlap);
    kg_add_time(&into->wall, more->wall);
    kg_add_time(&into->busy, more->busy);
    kg_add_time(&into->compute, more->compute);
    kg_add_time(&into->communication, more->communication);
    kg_add_time(&into->copy, more->copy);
    kg_add_time(&into->communication_overlap, more->communication_overlap);
    kg_add_time(&into->copy_overlap, more->copy_overlap);
    for (size_t direction = 0; direction <= KG_COPY_FILL; direction++) {
        kg_add_time(&into->copy_time[direction], more->copy_time[direction]);
        into->copy_bytes[direction] += more->copy_bytes[direction];
    }
}

static void share_among(kg_step *step, int64_t devices) {
    int64_t *times[] = {&step->busy,    &step->compute,       &step->communication,
                        &step->copy,    &step->copy_overlap,  &step->communication_overlap,
                        &step->starved, &step->kernel_overlap};
    for (size_t i = 0; i < KG_COUNT(times); i++)
        *times[i] /= devices;
}

/* A server's host runs far ahead, or waits for the step before, so its steps are timed on the device: from
 * the end of the work before them. Only before a prefill may it have waited for a request. */
static int64_t serving_wall(const kg_span *span, kg_step_work work, const extent *own, int64_t earlier_end,
                            bool first) {
    bool follows_at_once = !first && strcmp(work.phase, "prefill") != 0 && strcmp(work.phase, "idle") != 0;
    int64_t begin = follows_at_once && earlier_end != KG_NO_TIME
                        ? earlier_end
                        : KG_MAX(earlier_end, KG_MIN(span->start, own->first));
    return own->seen ? KG_MAX(own->last - begin, 0) : 0;
}

/* A marked step lasts as long as the host or the device took, whichever is longer: a host that runs
 * ahead ends its step long before the work is done. Any other lasts until the next one begins. */
static void add_walls(kg_profile *profile, const kg_trace *trace, const uint32_t *pools,
                      const extent *extents) {
    int64_t gap = 0, earlier_end = extents[0].seen ? extents[0].last : KG_NO_TIME;
    for (uint32_t step = 1; step <= trace->steps.count; step++) {
        const kg_span *span = &trace->steps.items[step - 1];
        const extent *own = &extents[step], *next = step < trace->steps.count ? own + 1 : NULL;
        int64_t wall = own->last - own->first, marked = 0;
        kg_step_work work = kg_work_of_step(trace, step);
        if (work.by_framework && span->start != KG_NO_TIME) {
            wall =
                serving_wall(span, work, own, earlier_end <= own->last ? earlier_end : KG_NO_TIME, step == 1);
            earlier_end = own->seen ? own->last : earlier_end;
        } else if (profile->step_source == KG_STEPS_MARKED && span->start != KG_NO_TIME &&
                   !__builtin_sub_overflow(span->end, span->start, &marked)) {
            wall = KG_MAX(wall, marked);
        } else if (own->seen) {
            gap = next && next->seen ? KG_MAX(next->first - own->last, 0) : gap;
            wall = KG_MIN(wall, KG_MAX_TIME_NS) + KG_MIN(gap, KG_MAX_TIME_NS);
        }
        kg_add_time(&profile->steps.items[pools[step] - 1].wall, KG_MIN(wall, KG_MAX_TIME_NS));
    }
}

/* A graph's replay gives all its kernels one correlation, and they are neighbours in launch order. */
static void count_launch_calls(kg_profile *profile, const kg_trace *trace, const uint32_t *pools) {
    const kg_launch *launches = trace->launches.items;
    for (size_t first = 0, end = 0; first < trace->launches.count; first = end) {
        size_t kernels = 0;
        for (; end < trace->launches.count &&
               (end == first ||
                (launches[end].correlation && launches[end].correlation == launches[first].correlation));
             end++)
            kernels += trace->catalog.kernels.items[launches[end].kernel].kind == KG_KIND_KERNEL;
        uint32_t pooled = pools[launches[first].step];
        kg_step *step = pooled ? &profile->steps.items[pooled - 1] : &profile->whole;
        step->graph_replays +=
            kernels > 1 || trace->catalog.kernels.items[launches[first].kernel].kind == KG_KIND_GRAPH;
        step->single_launches += kernels == 1;
    }
}

void kg_add_step_figures(kg_profile *profile, const kg_trace *trace, const kg_timed *issued) {
    uint32_t *pools = kg_pool_steps(trace);
    bool host_only = kg_is_host_time(&trace->origin.metric);
    bool on_device = kg_has_device_work(&trace->catalog) || kg_catalog_has(&trace->catalog, KG_KIND_COPY);
    kg_timed *by_start =
        on_device ? kg_launches_by_start(trace) : NULL; /* the host's order does not matter */
    if (on_device)
        count_launch_calls(profile, trace, pools);
    size_t device_count = 0;
    uint32_t *device_of = lane_devices(trace, &device_count);
    role *roles = roles_of(&trace->catalog);
    reach *devices = KG_NEW(reach, device_count);
    extent *extents = KG_NEW(extent, trace->steps.count + 1), whole = {0};
    for (size_t i = 0; i < device_count; i++)
        devices[i] = (reach){KG_NO_TIME, {KG_NO_TIME, KG_NO_TIME, KG_NO_TIME}};
    for (size_t i = 0; i < trace->launches.count; i++) {
        size_t index = by_start ? by_start[i].index : i;
        const kg_launch *launch = &trace->launches.items[index];
        role its = roles[launch->kernel];
        if (launch->flags || (its.does == ON_HOST && !host_only))
            continue;
        uint32_t pooled = pools[launch->step];
        kg_step *step = pooled ? &profile->steps.items[pooled - 1] : &profile->whole;
        if (its.does == COPY) {
            kg_add_time(&step->copy_time[its.direction], launch->duration);
            step->copy_bytes[its.direction] += kg_shape_at(&trace->catalog, launch->shape)->bytes;
        }
        if (launch->start == KG_NO_TIME)
            continue;
        int64_t end = launch->start + launch->duration;
        widen(&extents[launch->step], launch->start, end);
        widen(&whole, launch->start, end);
        if (its.does == ON_HOST)
            continue;
        reach *device = &devices[device_of[launch->lane]];
        if (issued && device->any != KG_NO_TIME)
            kg_add_time(&step->starved,
                        length_before((extent){device->any, KG_MAX(launch->start, device->any)},
                                      issued[index].time + LAUNCH_LATENCY_NS));
        add_span(step, device, its.does, launch->start, end);
    }
    KG_EACH (step, profile->steps) {
        kg_step_add(&profile->whole, step);
        share_among(step, (int64_t)device_count);
    }
    share_among(&profile->whole, (int64_t)device_count);
    profile->whole.wall = KG_MIN(whole.last - whole.first, KG_MAX_TIME_NS);
    add_walls(profile, trace, pools, extents);
    free(pools);
    free(by_start);
    free(extents);
    free(devices);
    free(roles);
    free(device_of);
}
