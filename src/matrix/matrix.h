/* Rows by runs by metrics: any number of runs, aligned once, with one comparable value in each cell.
 * Call kg_matrix_align, say which rows count as the program's work, and call kg_matrix_reduce. */
#ifndef KG_MATRIX_MATRIX_H
#define KG_MATRIX_MATRIX_H

#include <math.h>

#include "match/pairing.h"
#include "model/set_aside.h"
#include "stats/columns.h"
#include "stats/spread.h"

/* A column. */
typedef struct {
    const kg_profile *profile;
    uint32_t *pair_of;                    /* by kernel; KG_NO_ID where it belongs to no row */
    uint32_t *first_series;               /* by kernel, and one past the last */
    uint32_t *first_kernel, *next_kernel; /* each pair's kernels, as lists that end in KG_NO_ID */
    uint32_t first_step, last_step;       /* those that are judged, from 1 */
    double judged_steps, all_steps;       /* without steps, both are its length against the reference's */
    bool lacks_steps;                     /* an older run that cannot be scaled; its cells are empty */
} kg_run;

/* What the launches inside the compared runs say about a row's value. Errors are shares of the value. */
typedef struct {
    double launches, duration; /* of one run, and of one launch */
    double error;              /* the standard error of one run's value, from its steps or launches */
    double outlier_error;      /* the same, with slow outliers counted in full */
    double steps;              /* of one run, where `error` is from them; else 0 */
    double slow_variation;     /* the deviation between long stretches of a run */
    double largest_stall;      /* as a time: the most that one run stalled, whether that counted or not */
    double truncation;         /* how much of a change may be due to where the captures were cut */
    double quantisation;       /* what the clock's ticks may have added or taken */
    kg_variance repetitions;   /* of a benchmark */
} kg_scatter;

typedef struct {
    const kg_pair *pair;     /* NULL for a figure of the whole run */
    const kg_metric *metric; /* rows of one metric share the pointer */
    bool is_work;            /* it is part of the total, and says where the steps and the warm-up are */
    bool communicates;
    double *values; /* by run: what a step or a run takes; 0 where the run lacks the row */

    /* These describe the baseline and the candidate only. */
    double calls[KG_SIDES];   /* in one value */
    kg_kernel sums[KG_SIDES]; /* plain calls and totals, over the side's runs */
    double stalled[KG_SIDES]; /* the time that one value leaves out as stalls */
    kg_scatter scatter;
    bool warmup_only, impossible, same_launches;
} kg_matrix_row;

/* The launches of one kernel that stayed the same inside a row of swapped kernels. */
typedef struct {
    size_t whole; /* an index into the rows */
    const kg_named *member;
    kg_matrix_row row;
} kg_unchanged_part;

#define KG_ALL_WORK SIZE_MAX

/* A row's launches in one module or in one part of a training step, or all the work of such a part. */
typedef struct {
    size_t whole; /* an index into the rows, or KG_ALL_WORK */
    bool by_phase;
    kg_str name;
    kg_matrix_row row;
} kg_slice;

typedef struct {
    kg_columns columns;
    KG_VEC(kg_run) runs; /* history, oldest first, then the baseline's, then the candidate's */
    kg_pairs pairs;
    /* First one for each pair, in that order, in the runs' own metric. Then those of further metrics. */
    KG_VEC(kg_matrix_row) rows;
    KG_VEC(kg_unchanged_part) parts;
    KG_VEC(kg_slice) slices; /* in the order of their rows; only those that grew most */
    size_t slice_count;      /* with the others */
    kg_matrix_row step;      /* wall time, less the time when only communication ran */
    double idle_share;       /* of that, when the device did nothing */
    const kg_metric *metric;
    int64_t tick_ns;

    bool stepped, marked, lengths_differ;
    double scale; /* the steps that a value stands for */
    kg_set_aside set_aside;
    kg_arena arena;
} kg_matrix;

typedef struct {
    const kg_runs *history;  /* oldest first; may be NULL */
    const kg_runs *baseline; /* NULL follows every row that any run has, as a trend does */
    const kg_runs *candidate;
    const kg_pairing_rules *rules; /* may be NULL */
    bool in_turns;                 /* the order on a side means something, and is kept */
} kg_alignment;

/* The runs must be comparable, and outlive the matrix. Names go to `names`. */
void kg_matrix_align(kg_matrix *matrix, const kg_alignment *alignment, kg_arena *names);

#define KG_WARMUP_SETTLES (-1)

typedef struct {
    bool robust; /* set stalls and cut-off steps aside, and scale captures that have no marked steps */
    int warmup;  /* steps to drop, or KG_WARMUP_SETTLES */
} kg_reduction;

/* Fills in the values, and adds the rows of further metrics. Fails when `warmup` leaves a run no step. */
kg_status kg_matrix_reduce(kg_matrix *matrix, kg_reduction how, kg_error *err);
/* The index of the row's first slice, or of where it would be. */
size_t kg_first_slice(const kg_matrix *matrix, size_t whole);
void kg_matrix_free(kg_matrix *matrix);

/* The length of a compared run that differs from the reference's, or else that one's. */
double kg_other_length(const kg_matrix *matrix);
/* All its kernels wait for other ranks. */
bool kg_is_communication_row(const kg_matrix_row *row);

/* Loops over the kernel ids of a pair in a run, over a kernel's series, and over the indexes of runs. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator */
#define KG_EACH_KERNEL(id, run, pair_index) \
    for (uint32_t id = (run)->first_kernel[pair_index]; id != KG_NO_ID; id = (run)->next_kernel[id])
#define KG_EACH_SERIES(one, run, kernel)                                  \
    for (const kg_series *one = kg_first_series(run, kernel),             \
                         *one##_end = kg_first_series(run, (kernel) + 1); \
         one != one##_end; one++)
#define KG_EACH_COMPARED(at, matrix) \
    for (size_t at = (matrix)->columns.history; at < (matrix)->runs.count; at++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const kg_series *kg_first_series(const kg_run *run, uint32_t kernel) {
    return run->profile->series.count ? run->profile->series.items + run->first_series[kernel] : NULL;
}

/* The run that the others are scaled to. */
static inline const kg_run *kg_reference_run(const kg_matrix *matrix) {
    return &matrix->runs.items[matrix->columns.history];
}

static inline int kg_side_of(const kg_matrix *matrix, size_t run) {
    return run < kg_candidate_start(matrix->columns) ? KG_BASELINE : KG_CANDIDATE;
}

static inline size_t kg_runs_on(const kg_matrix *matrix, int side) {
    return side == KG_BASELINE ? matrix->columns.baseline : matrix->columns.candidate;
}

static inline const double *kg_values_on(const kg_matrix *matrix, const double *values, int side) {
    return values + (side == KG_BASELINE ? matrix->columns.history : kg_candidate_start(matrix->columns));
}

static inline double kg_side_mean(const kg_matrix *matrix, const kg_matrix_row *row, int side) {
    return kg_mean(kg_values_on(matrix, row->values, side), kg_runs_on(matrix, side));
}

/* Call counts within 2% of each other are the same work. */
static inline bool kg_same_calls(double a, double b) {
    return fabs(a - b) <= 0.02 * a;
}

#endif
