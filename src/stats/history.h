/* What a row's earlier runs say: its noise between changes of level, and the level that it has now.
 * Values are logarithms, oldest first, and NAN where a run lacks the row. */
#ifndef KG_STATS_HISTORY_H
#define KG_STATS_HISTORY_H

#include <stdbool.h>

#include "stats/spread.h"

#define KG_LEAST_HISTORY 4 /* runs that know more than the priors do */
#define KG_MOST_HISTORY 64 /* older ones add nothing */

double kg_history_median(const double *logs, size_t count);

/* From the differences between runs that lie `lag` apart, without the few that are changes of level. */
kg_variance kg_history_variance(const double *logs, size_t count, size_t lag);

/* How far each peak rose above the runs on both sides of it; 0 for other runs. Returns how many there are.
 * `spikes` has room for KG_MOST_HISTORY. */
size_t kg_history_spikes(const double *logs, size_t count, double *spikes);

typedef struct {
    double value;
    double runs;         /* that it rests on */
    bool last_was_lucky; /* the last run lies far below it, and is left out */
} kg_level;

/* The last value must be there. A last run that is far above the others is a new level. */
kg_level kg_current_level(const double *logs, size_t count, double deviation);

#endif
