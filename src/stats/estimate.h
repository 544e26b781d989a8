/* One model for every row:
 *
 *     log(value[row, run]) = level[row] + machine[run] + effect[row] * is_candidate + noise[row]
 *
 * Changes, deviations and margins are logarithms of ratios, so 0.05 is about 5%. */
#ifndef KG_STATS_ESTIMATE_H
#define KG_STATS_ESTIMATE_H

#include "model/margin_parts.h"
#include "stats/machine.h"
#include "stats/margin.h"

typedef struct {
    double before, after; /* what the baseline would take in the candidate's place, and what that took */
    double change;        /* NAN when a side has no value */
    double margin;
    kg_margin_parts parts;
    double usual; /* history has seen changes this large as noise; 0 without a long one */
    /* Against the baseline alone it changed more, or less, since that run is unlike those before it. */
    double change_from_baseline;
    bool unusual_baseline;
    bool drifted; /* its margin includes the machine's shift */
    unsigned stalled_runs;
    kg_noise noise;
    double z;
} kg_estimate;

/* The chances of a false alarm, as bounds of a standard normal. */
typedef struct {
    double z, usual_z;
} kg_bounds;

/* For one of `rows` that noise could make fail, in a comparison that may be judged `looks` times. */
kg_bounds kg_bounds_for(kg_columns columns, size_t rows, unsigned looks);
/* The plain means, with no margin. */
kg_estimate kg_plain_estimate(const double *values, kg_columns columns);
kg_estimate kg_estimate_row(const kg_observed *row, const kg_machine *machine, kg_bounds bounds);
/* The margin that these parts make. */
double kg_margin_of(const kg_margin_parts *parts);

#endif
