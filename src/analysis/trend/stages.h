/* The stages of kg_find_trend. Private to this folder. */
#ifndef KG_ANALYSIS_TREND_STAGES_H
#define KG_ANALYSIS_TREND_STAGES_H

#include "analysis/check/rules.h"
#include "analysis/trend/trend.h"

/* What the policy asks of one row. */
typedef struct {
    kg_better better;
    double creep_percent;  /* NAN: not judged */
    double waived_percent; /* 0 without a waiver */
    const double *floors;  /* by point, the least growth that counts; or NULL */
    size_t first_recent;
    double step_z, creep_z; /* the standard errors that a failure needs */
} kg_trend_bounds;

typedef struct {
    const kg_matrix *matrix;
    const kg_bindings *bindings;
    const kg_settings *settings;
    unsigned threads;
    kg_trend_workload *workload; /* with its points, which may leave out the last runs */
    kg_arena *arena;
    double *floors; /* by point, once the total is known; NULL where the policy or the metric has none */
} kg_trend_study;

/* Adds every metric's rows, with their levels and moves. */
kg_status kg_add_trend_rows(kg_trend_study *study, kg_error *err);

/* Pools each job's repeats. */
void kg_find_points(const kg_runs *runs, kg_trend_workload *workload, kg_arena *arena);
size_t kg_first_recent_point(const kg_trend_workload *workload, size_t recent);

static inline bool kg_is_gone(const kg_trend_row *row, size_t points) {
    return !row->levels.stretches.count || KG_LAST(row->levels.stretches).to + KG_LASTING_RUNS <= points;
}

/* Fills in the row's moves. Its levels are logarithms until then, unless it is exact. */
void kg_find_moves(const kg_point *points, size_t count, const kg_trend_bounds *bounds, bool exact,
                   kg_trend_row *row);
/* Sets the step's source, from the points of the stretches on either side of it. */
void kg_find_source(const kg_point *points, const kg_trend_row *row, const kg_stretch *after, kg_move *step);
/* Gives the causes of the steps in the runs' own metric, whose first rows are those of the pairs. */
void kg_explain_steps(const kg_runs *ordered, const kg_matrix *matrix, kg_trend_workload *workload,
                      kg_arena *arena);

#endif
