/* The other rows are the control group: what a run's machine did to them, it did to this row too. */
#ifndef KG_STATS_SHARED_NOISE_H
#define KG_STATS_SHARED_NOISE_H

#include "stats/levels.h"

/* Fits each row's levels, after taking the noise that it shares with other rows out of its values. A lasting
 * change stays in, however many rows share it. `values` holds `runs` logarithms for each row. */
kg_status kg_fit_together(double *values, size_t rows, size_t runs, unsigned threads, kg_levels *levels,
                          kg_error *err);

#endif
