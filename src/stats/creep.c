#include "stats/creep.h"

#include <math.h>

/* A corner of the line that the level would follow without the steps that do not add. */
typedef struct {
    size_t run;
    double height, alone; /* the sum so far of the steps that stand alone */
    double step;          /* that led to it */
} corner;

/* One step with little beside it is only a step. */
static void add_leg(kg_creeps *found, const corner *from, const corner *to) {
    double change = to->height - from->height, largest = 0;
    for (const corner *at = from + 1; at <= to; at++)
        largest = fmax(largest, change > 0 ? at->step : -at->step);
    if (fabs(change) - largest >= KG_LEAST_CREEP)
        KG_PUSH(*found, (kg_creep){from->run, to->run, change});
}

static corner *trace_corners(const kg_stretches *stretches, const kg_step_role *roles) {
    corner *corners = KG_NEW(corner, 2 * stretches->count);
    double height = 0, alone = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        const kg_stretch *stretch = &stretches->items[i];
        double size = i ? stretch->first - stretch[-1].last : 0, step = roles[i] == KG_STEP_ADDS ? size : 0;
        alone += roles[i] == KG_STEP_ALONE ? size : 0;
        height += step;
        corners[2 * i] = (corner){stretch->from, height, alone, step};
        height += stretch->last - stretch->first;
        corners[2 * i + 1] = (corner){stretch->to - 1, height, alone};
    }
    return corners;
}

/* Adds each leg that goes in `direction`, 1 or -1. */
static void find_legs(const corner *corners, size_t count, double direction, kg_creeps *found) {
    const corner *start = corners, *end = corners;
    for (const corner *at = corners; at < corners + count; at++) {
        if (direction * (at->height - end->height) > 0) {
            end = at;
        } else if (direction * (at->height - start->height) <= 0 ||
                   direction * (start->alone - at->alone) >= KG_LEAST_CREEP ||
                   direction * (end->height - at->height) >= KG_LEAST_CREEP) {
            add_leg(found, start, end);
            start = end = at;
        }
    }
    add_leg(found, start, end);
}

static int by_start(const void *left, const void *right) {
    return KG_ORDER(((const kg_creep *)left)->from, ((const kg_creep *)right)->from);
}

kg_creeps kg_find_creep(const kg_stretches *stretches, const kg_step_role *roles) {
    kg_creeps found = {0};
    if (!stretches->count)
        return found;
    corner *corners = trace_corners(stretches, roles);
    find_legs(corners, 2 * stretches->count, 1, &found);
    find_legs(corners, 2 * stretches->count, -1, &found);
    free(corners);
    KG_SORT(found, by_start);
    return found;
}
