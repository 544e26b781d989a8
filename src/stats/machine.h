/* The other rows as a control group: their common shift in a run is the machine's, as far as history and
 * the policy say that a machine does that. */
#ifndef KG_STATS_MACHINE_H
#define KG_STATS_MACHINE_H

#include <stdbool.h>

#include "stats/columns.h"
#include "stats/priors.h"
#include "stats/spread.h"

#define KG_MOST_CONTROLS 64
#define KG_LEAST_CONTROLS 5

/* One row of the matrix, and what is expected of it. Deviations are of one run's value. */
typedef struct {
    const double *values; /* by run; higher is worse, and 0 is absent */
    kg_prior prior;
    double launch_prior;     /* what few or short launches add to the prior */
    double sampling;         /* the error that the run's own steps, launches or samples show */
    kg_variance repetitions; /* stand in for repeat runs */
    double resolution;
    bool calibrated; /* the prior was measured for this row, and the other rows do not scale it */
    bool apart;      /* the machine that the controls show is not its own */
} kg_observed;

typedef enum {
    KG_SHIFT_UNEXPLAINED, /* it counts against the candidate */
    KG_SHIFT_USUAL,       /* history has seen the like, and it is taken out */
    KG_SHIFT_DRIFT,       /* the machine may have done it, and it is added to the margins */
    KG_SHIFT_PAST_DRIFT,  /* all rows moved as one, by more than a machine may */
} kg_shift_cause;

typedef struct {
    kg_columns columns;
    const kg_observed *controls[KG_MOST_CONTROLS];
    size_t count;
    double changes[KG_MOST_CONTROLS];
    double *logs;          /* by run: how slow the machine was */
    double shift;          /* of the candidate, from the baseline's level */
    bool unusual_baseline; /* the baseline met a machine that the history and the candidate did not */
    bool together;         /* the controls moved as one */
    bool in_turns;
    kg_shift_cause cause;
    double spike;                   /* how far a row of this machine may jump in one run */
    double scaling, launch_scaling; /* of the priors */
} kg_machine;

/* `controls` did the same work on both sides, and are borrowed. The first KG_MOST_CONTROLS count. */
kg_machine kg_machine_of(const kg_observed *const *controls, size_t count, kg_columns columns, bool in_turns);
/* Sets the cause. `limit` is limits.drift, as a logarithm; `same_work` that nothing else explains a shift. */
void kg_explain_shift(kg_machine *machine, double limit, bool same_work);
/* The machine's logs as the controls other than `row` show them. Returns their shift. */
double kg_machine_without(const kg_machine *machine, const kg_observed *row, double *logs);
/* A row's own deviation, as far as the priors, this run and the other rows say. */
double kg_own_prior(const kg_observed *row, const kg_machine *machine);
void kg_machine_free(kg_machine *machine);

#endif
