/* Change points: the levels that one series passes through. Values are logarithms, oldest first. */
#ifndef KG_STATS_LEVELS_H
#define KG_STATS_LEVELS_H

#include "base/vec.h"

/* A level that fewer runs have shown may be a bad day of the machine. */
#define KG_LASTING_RUNS 4
/* Fewer runs at a level, before the newest, are outliers. */
#define KG_LEAST_STRETCH 3

/* Runs at one level, or on one slope. */
typedef struct {
    size_t from, to;    /* `to` is the first run of the next stretch */
    double first, last; /* the level at its ends */
} kg_stretch;

typedef KG_VEC(kg_stretch) kg_stretches;

typedef struct {
    kg_stretches stretches; /* they cover the runs from the first value to the last */
    double noise;           /* one run's deviation from its level */
    bool provisional;       /* the last stretch is too short to be believed */
} kg_levels;

/* NAN is a run without a value. Free the result's stretches. */
kg_levels kg_fit_levels(const double *values, size_t count);
/* The same for figures that have no noise, on any scale: each change is a step. */
kg_levels kg_exact_levels(const double *values, size_t count);

/* The standard error of the step into a stretch that is not the first. */
double kg_step_error(const kg_levels *levels, const kg_stretch *stretch);
/* Whether the stretch opens with a step that may be as large as `least`, and is not just a slope's joint. */
bool kg_opens_with_step(const kg_levels *levels, const kg_stretch *stretch, double least);

static inline double kg_level_at(const kg_stretch *stretch, size_t run) {
    size_t span = stretch->to - 1 - stretch->from;
    double share = span ? ((double)run - (double)stretch->from) / (double)span : 0;
    return stretch->first + (stretch->last - stretch->first) * share;
}

#endif
