/* One item in one run: where its time lies, what stalled, and how much its launches scatter. */
#ifndef KG_COMPARE_READING_H
#define KG_COMPARE_READING_H

#include "compare/study.h"

#define KG_LEAST_FOR_QUARTILES 8

typedef struct {
    double time, calls;
} kg_work;

/* Standard errors of a sum, as shares of it. */
typedef struct {
    double robust, plain;
} kg_errors;

typedef struct {
    kg_work steady; /* in the judged steps; everything, where there are no steps */
    kg_work early;  /* in the steps before them */
    kg_work stray;  /* in no step, of kernels that also run in steps */
    kg_work loose;  /* of kernels that run in no step */
    double impossible_calls;
    double rounding; /* the time that the clock's ticks may have added or taken */
    size_t steps_present;

    double stalled, cold; /* the excess, which `steady` and `loose` still include */
    double longest_stall;
    uint64_t stalls, cold_launches;
    uint64_t stall_places; /* a hash of which launches stalled; 0 when none did, or that is unknown */
    uint64_t shapes;       /* a hash of its launch shapes */

    bool by_step;      /* `pieces` are steps, and not launches */
    kg_doubles pieces; /* in an order that two runs of one program share */
    bool summary;      /* `pieces` are the statistics of summaries */
    kg_errors errors;
    kg_variance repetitions;
} kg_reading;

/* Reuses the memory of reading->pieces. */
void kg_read_item(const kg_study *study, const kg_run *run, const kg_item *item, kg_reading *reading);
/* The errors of a sum of like pieces. Reorders them. */
kg_errors kg_errors_of_sum(double *pieces, size_t count);

#endif
