/* Every row's change, and the margin that noise alone could explain. */
#ifndef KG_ANALYSIS_CHECK_WEIGH_H
#define KG_ANALYSIS_CHECK_WEIGH_H

#include "analysis/check/table.h"
#include "stats/estimate.h"

#define KG_STRAY_SAMPLES 10

/* Estimates are of costs: for a metric that is better when higher, of its inverse. */
typedef struct {
    kg_estimate *rows, *parts, *slices; /* as in the matrix */
    kg_estimate total, step;
    double *totals; /* by run: the sum of the rows, or a suite's geometric mean */
    double floor;   /* the least added time that can fail */
    kg_shift_cause cause;
    kg_method method; /* as far as the noise goes */
    kg_arena arena;
} kg_weighing;

void kg_weigh(const kg_check_table *table, kg_weighing *weighing);
void kg_weighing_free(kg_weighing *weighing);

/* What the other rows say about a host, on which any row can meet what they met. */
typedef struct {
    double wander;         /* the time that may land on one row */
    double slow_variation; /* of the load, within a run */
} kg_host_load;

kg_host_load kg_host_load_of(const kg_matrix *matrix);
/* What is expected of a row before any repeat is seen. */
kg_observed kg_observe_row(const kg_check_table *table, const kg_matrix_row *row, const kg_rule *rule,
                           kg_host_load load);
kg_observed kg_observe_step(const kg_check_table *table, kg_host_load load);
/* For runs that were taken in turns: narrows the margins that a machine of changing speed made wide. */
void kg_compare_like_runs(const kg_check_table *table, kg_weighing *weighing);

#endif
