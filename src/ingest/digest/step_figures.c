#include "ingest/digest/step_figures.h"

#include "base/limits.h"
#include "ingest/digest/digest.h"
#include "ingest/launches/order.h"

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
        else if (kg_is_communication(kernel->name))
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

static void add(int64_t *sum, int64_t more) {
    *sum = KG_MIN(*sum + more, KG_MAX_TIME_NS);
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
    add(&step->busy, length_before(extend(&device->any, start, end), INT64_MAX));
    extent gained = extend(&device->own[does], start, end);
    add(does == COMPUTE ? &step->compute
        : does == COPY  ? &step->copy
                        : &step->communication,
        gained.last - gained.first);
    if (does == COMPUTE) {
        add(&step->communication_overlap, length_before(gained, device->own[COMMUNICATION]));
        add(&step->copy_overlap, length_before(gained, device->own[COPY]));
    } else {
        add(does == COPY ? &step->copy_overlap : &step->communication_overlap,
            length_before(gained, device->own[COMPUTE]));
    }
}

static void widen(extent *span, int64_t start, int64_t end) {
    *span = (extent){span->seen ? KG_MIN(span->first, start) : start,
                     span->seen ? KG_MAX(span->last, end) : end, true};
}

static void add_figures(kg_step *into, const kg_step *more) {
    add(&into->busy, more->busy);
    add(&into->compute, more->compute);
    add(&into->communication, more->communication);
    add(&into->copy, more->copy);
    add(&into->communication_overlap, more->communication_overlap);
    add(&into->copy_overlap, more->copy_overlap);
    for (size_t direction = 0; direction <= KG_COPY_FILL; direction++) {
        add(&into->copy_time[direction], more->copy_time[direction]);
        into->copy_bytes[direction] += more->copy_bytes[direction];
    }
}

static void share_among(kg_step *step, int64_t devices) {
    int64_t *times[] = {&step->busy, &step->compute,      &step->communication,
                        &step->copy, &step->copy_overlap, &step->communication_overlap};
    for (size_t i = 0; i < KG_COUNT(times); i++)
        *times[i] /= devices;
}

/* A marked step lasts as long as the host or the device took, whichever is longer: a host that runs
 * ahead ends its step long before the work is done. Any other lasts until the next one begins. */
static void add_walls(kg_profile *profile, const kg_trace *trace, const extent *extents) {
    int64_t gap = 0;
    for (uint32_t step = 1; step <= trace->steps.count; step++) {
        const kg_span *span = &trace->steps.items[step - 1];
        const extent *own = &extents[step], *next = step < trace->steps.count ? own + 1 : NULL;
        int64_t wall = own->last - own->first, marked = 0;
        if (profile->step_source == KG_STEPS_MARKED && span->start != KG_NO_TIME &&
            !__builtin_sub_overflow(span->end, span->start, &marked)) {
            wall = KG_MAX(wall, marked);
        } else if (own->seen) {
            gap = next && next->seen ? KG_MAX(next->first - own->last, 0) : gap;
            wall = KG_MIN(wall, KG_MAX_TIME_NS) + KG_MIN(gap, KG_MAX_TIME_NS);
        }
        add(&profile->steps.items[kg_pooled_step(step, trace->steps.count) - 1].wall,
            KG_MIN(wall, KG_MAX_TIME_NS));
    }
}

void kg_add_step_figures(kg_profile *profile, const kg_trace *trace) {
    size_t device_count = 0;
    uint32_t *device_of = lane_devices(trace, &device_count);
    role *roles = roles_of(&trace->catalog);
    reach *devices = KG_NEW(reach, device_count);
    extent *extents = KG_NEW(extent, trace->steps.count + 1), whole = {0};
    kg_timed *by_start = kg_launches_by_start(trace);
    bool host_only = kg_is_host_time(&trace->origin.metric);
    for (size_t i = 0; i < device_count; i++)
        devices[i] = (reach){KG_NO_TIME, {KG_NO_TIME, KG_NO_TIME, KG_NO_TIME}};
    for (size_t i = 0; i < trace->launches.count; i++) {
        const kg_launch *launch = &trace->launches.items[by_start[i].index];
        role its = roles[launch->kernel];
        if (launch->flags || (its.does == ON_HOST && !host_only))
            continue;
        uint32_t pooled = kg_pooled_step(launch->step, trace->steps.count);
        kg_step *step = pooled ? &profile->steps.items[pooled - 1] : &profile->whole;
        if (its.does == COPY) {
            add(&step->copy_time[its.direction], launch->duration);
            step->copy_bytes[its.direction] += kg_shape_at(&trace->catalog, launch->shape)->bytes;
        }
        if (launch->start == KG_NO_TIME)
            continue;
        int64_t end = launch->start + launch->duration;
        widen(&extents[launch->step], launch->start, end);
        widen(&whole, launch->start, end);
        if (its.does != ON_HOST)
            add_span(step, &devices[device_of[launch->lane]], its.does, launch->start, end);
    }
    KG_EACH (step, profile->steps) {
        add_figures(&profile->whole, step);
        share_among(step, (int64_t)device_count);
    }
    share_among(&profile->whole, (int64_t)device_count);
    profile->whole.wall = KG_MIN(whole.last - whole.first, KG_MAX_TIME_NS);
    add_walls(profile, trace, extents);
    free(by_start);
    free(extents);
    free(devices);
    free(roles);
    free(device_of);
}
