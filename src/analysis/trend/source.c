/* Tells a change of machine, driver, profiler or compiler from a change of code. */
#include "analysis/trend/stages.h"
#include "base/select.h"

enum { NEAR_POINTS = 8, SHARP_DEVIATIONS = 6 };

/* The points near a step on one side of it, the nearest first. */
typedef struct {
    size_t points[NEAR_POINTS], count;
} side;

static side side_of(const kg_trend_row *row, const kg_stretch *stretch, bool backwards) {
    side near = {{0}, 0};
    for (size_t i = 0; i < stretch->to - stretch->from && near.count < NEAR_POINTS; i++) {
        size_t at = backwards ? stretch->to - 1 - i : stretch->from + i;
        if (!isnan(row->values[at]))
            near.points[near.count++] = at;
    }
    return near;
}

/* KG_FROM_CODE when nothing that both know differs. */
static kg_source_of_change difference(const kg_point *a, const kg_point *b) {
    for (kg_source_of_change part = 0; part < KG_SETUP_PARTS; part++)
        if (a->setup[part].len && b->setup[part].len && !kg_str_equal(a->setup[part], b->setup[part]))
            return part;
    return KG_FROM_CODE;
}

/* The side's median under one set-up. NAN with fewer than `least` such points. */
static double level_under(const kg_point *points, const kg_trend_row *row, const side *near,
                          const kg_point *setup, size_t least) {
    double values[NEAR_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < near->count; i++)
        if (difference(&points[near->points[i]], setup) == KG_FROM_CODE)
            values[count++] = row->values[near->points[i]];
    return count && count >= KG_MIN(least, near->count) ? kg_median(values, count) : NAN;
}

/* In noise, a step can be placed a point off, so one point on the other side proves nothing. */
static bool shows_under_one_setup(const kg_point *points, const kg_trend_row *row, const side sides[KG_SIDES],
                                  const kg_move *step) {
    bool sharp = fabs(step->after - step->before) >
                 SHARP_DEVIATIONS * row->levels.noise * fmin(step->before, step->after);
    for (size_t i = 0; i < sides[KG_CANDIDATE].count; i++) {
        const kg_point *setup = &points[sides[KG_CANDIDATE].points[i]];
        double before = level_under(points, row, &sides[KG_BASELINE], setup, sharp ? 1 : 2);
        double after = level_under(points, row, &sides[KG_CANDIDATE], setup, sharp ? 1 : 2);
        if ((after - before) / (step->after - step->before) > 0.5)
            return true;
    }
    return false;
}

void kg_find_source(const kg_point *points, const kg_trend_row *row, const kg_stretch *after, kg_move *step) {
    side sides[KG_SIDES] = {side_of(row, after - 1, true), side_of(row, after, false)};
    step->source = KG_FROM_CODE;
    if (shows_under_one_setup(points, row, sides, step))
        return;
    for (size_t i = 0; i < NEAR_POINTS && step->source == KG_FROM_CODE; i++) {
        const kg_point *older = &points[sides[KG_BASELINE].points[KG_MIN(i, sides[KG_BASELINE].count - 1)]];
        const kg_point *newer = &points[sides[KG_CANDIDATE].points[KG_MIN(i, sides[KG_CANDIDATE].count - 1)]];
        step->source = difference(older, newer);
        if (step->source != KG_FROM_CODE) {
            step->setup_before = older->setup[step->source];
            step->setup_after = newer->setup[step->source];
        }
    }
}
