/* What the readers of benchmark harnesses fill: records, each of one benchmark, with values of any metrics.
 * At the end the first judged time, or else the first judged metric, becomes the origin's, and the others
 * become figures. */
#ifndef KG_READERS_BENCHMARKS_SUITE_SUITE_H
#define KG_READERS_BENCHMARKS_SUITE_SUITE_H

#include "readers/benchmarks/suite/units.h"
#include "readers/reader.h"

#define KG_MAX_METRICS 1000

enum {
    KG_ON_REQUEST = 1,
    KG_LOWER = 2, /* is better, whatever the unit says */
    KG_HIGHER = 4,
    KG_WITNESS = 8,  /* see kg_figure */
    KG_COUNTED = 16, /* it varies as KG_VARIES_COUNTS says */
};

/* All are in `title.unit`. What the harness does not give is 0; a count of 0 is taken as 1. */
typedef struct {
    kg_title title;
    double mean;
    unsigned flags;
    uint64_t count;
    double deviation, median, least, most;
} kg_value;

#define KG_TITLE(name, unit) ((kg_title){KG_STR(name), KG_STR(unit)})

typedef enum { KG_FAILED, KG_SKIPPED, KG_ABSENCES } kg_absence;

typedef struct {
    kg_trace *to;
    kg_error *err;
    kg_place at;    /* for errors; a reader that knows its line keeps it here */
    kg_arena arena; /* for a reader's own text too */
    struct kg_suite_content *content;
} kg_suite;

/* `method` is kg_repetition_time or kg_mean_time. */
kg_suite kg_suite_open(kg_trace *to, const char *producer, const kg_metric *method, kg_error *err);
/* Frees it. Moves its content to the trace first, unless `status`, which it passes on, is an error other
 * than a cut. */
kg_status kg_suite_close(kg_suite *suite, kg_status status);

/* Begins a record. Those of one name and the same labels are repetitions. */
kg_status kg_suite_record(kg_suite *suite, kg_str name);
/* Two benchmarks of one name stay two: the n-th distinct `identity` under a name is called "name #n". */
kg_status kg_suite_record_as(kg_suite *suite, kg_str name, uint64_t identity);
/* The file holds another run from here on, so namesakes are counted anew. */
void kg_suite_next_run(kg_suite *suite);
/* A setting of the record. It becomes part of the name where the records of a name differ in it. */
void kg_suite_label(kg_suite *suite, kg_str key, kg_str value);
/* A value that is not finite is left out. */
kg_status kg_suite_add(kg_suite *suite, kg_value value);
/* The record has no value. Its benchmark stays in the catalog, so that a comparison can miss it. */
void kg_suite_lacks(kg_suite *suite, kg_absence why, kg_str reason);
/* A number of the record that can explain a change, and that a policy's `counters` can bound. */
void kg_suite_count(kg_suite *suite, kg_str counter, double value);
/* The processor that the harness ran on. */
void kg_suite_ran_on(kg_suite *suite, kg_str model);

/* A processor's time, which is a witness where the benchmark kept the processor busy. */
static inline unsigned kg_witness_if_busy(double cpu_time, double wall_time) {
    return cpu_time >= wall_time / 2 ? KG_WITNESS : 0;
}

/* The error that the current record, if any, has this problem. */
kg_status kg_suite_malformed(const kg_suite *suite, const char *problem);

#endif
