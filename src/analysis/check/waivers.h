/* What a policy's waivers accept, and what a new one would have to say. */
#ifndef KG_ANALYSIS_CHECK_WAIVERS_H
#define KG_ANALYSIS_CHECK_WAIVERS_H

#include "matrix/matrix.h"
#include "policy/policy.h"

/* The waivers of one comparison, and what became of each. Leave `uses` NULL at first. */
typedef struct {
    const kg_settings *settings;
    const kg_matrix *matrix;
    kg_str workload;
    int today;
    struct kg_waiver_use *uses;
} kg_waivers;

/* A change that a waiver may accept. */
typedef struct {
    const kg_matrix_row *row; /* its pair, metric and values */
    kg_sum sum;               /* what it is, where it has no pair */
    double percent;           /* what `up_to` is held against */
    const double *figures;    /* by side, for `from` and `to`; NULL: the row's values */
} kg_claim;

/* Waives the row, or says in it what would. Returns whether its added cost is excused in the sums. */
bool kg_apply_waivers(kg_waivers *waivers, kg_claim claim, kg_row *row);
/* A waiver of the total also settles the rows that are unsure, and no slower than it allows. */
void kg_waive_with_total(kg_workload *workload);
/* For a series of runs: the rise that is accepted for the row, or 0. A waiver that recorded its change holds
 * while the newest run is no worse than it allowed. */
double kg_waived_in_trend(const kg_waivers *waivers, const kg_matrix_row *row);
/* Warns of the waivers that can go. */
void kg_close_waivers(kg_waivers *waivers, kg_notes *warnings);

#endif
