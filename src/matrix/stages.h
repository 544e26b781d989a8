/* The stages of kg_matrix_reduce. Private to this folder. */
#ifndef KG_MATRIX_STAGES_H
#define KG_MATRIX_STAGES_H

#include "matrix/matrix.h"

#define KG_LEAST_FOR_QUARTILES 8

typedef struct {
    double time, calls;
} kg_work;

/* Standard errors of a sum, as shares of it. */
typedef struct {
    double robust, plain;
} kg_errors;

/* One row in one run: where its time lies, what stalled, and how much its launches scatter. */
typedef struct {
    kg_work steady; /* in the judged steps; everything, where there are no steps */
    kg_work early;  /* in the steps before them */
    kg_work stray;  /* in no step, of kernels that also run in steps */
    kg_work loose;  /* of kernels that run in no step */
    double impossible_calls;
    size_t steps_present;
    double stalled, cold; /* the excess, which `steady` and `loose` still include */
    uint64_t stalls, cold_launches;

    /* An older run goes without these. */
    double rounding;   /* the time that the clock's ticks may have added or taken */
    uint64_t shapes;   /* a hash of its launch shapes */
    bool by_step;      /* `pieces` are steps, and not launches */
    bool summary;      /* `pieces` are the statistics of summaries */
    kg_doubles pieces; /* in an order that two runs of one program share */
    kg_errors errors;
    kg_variance repetitions;
} kg_reading;

/* Which series make a row: those of a pair, or only those, perhaps of one member, that `unchanged` marks, by
 * run and series.
 */
typedef struct {
    size_t pair;
    const kg_named *member;
    bool *const *unchanged;
} kg_selection;

kg_status kg_choose_steps(kg_matrix *matrix, kg_reduction how, kg_error *err);
/* Reuses the memory of reading->pieces. */
void kg_read_cell(const kg_matrix *matrix, kg_reduction how, size_t at, kg_selection which,
                  kg_reading *reading);
/* The errors of a sum of like pieces. Reorders them. */
kg_errors kg_errors_of_sum(double *pieces, size_t count);
/* Sets the errors, the slow variation and the repetitions, from a reading for each run. */
void kg_find_scatter(const kg_matrix *matrix, const kg_reading *readings, kg_matrix_row *row);
/* Adds the parts, without values. Returns the marks for kg_selection. */
bool *const *kg_find_unchanged_parts(kg_matrix *matrix);
/* Adds the slices, without values. */
void kg_find_slices(kg_matrix *matrix);
/* Sets the marks of a pair's series, for kg_selection. */
void kg_mark_slice(const kg_matrix *matrix, const kg_slice *slice, size_t pair, bool *const *marks);
void kg_measure_step(kg_matrix *matrix, kg_reduction how, kg_reading *readings);
void kg_add_figure_rows(kg_matrix *matrix);

#endif
