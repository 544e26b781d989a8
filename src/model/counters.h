/* A kernel's hardware counters: the raw ones, what follows from them, and the block that each comes from. */
#ifndef KG_MODEL_COUNTERS_H
#define KG_MODEL_COUNTERS_H

#include "base/quantity.h"
#include "model/profile.h"

typedef enum {
    KG_BYTES_FETCHED, /* from device memory */
    KG_BYTES_WRITTEN,
    KG_BANDWIDTH, /* bytes a second, fetched and written */
    KG_L2_HIT_RATE,
    KG_VALU_BUSY,
    KG_BANK_CONFLICTS,
    KG_BANK_CONFLICT_TIME,
    KG_OCCUPANCY,
    KG_FLOPS, /* floating-point operations, not a rate */
    KG_DERIVED_COUNT
} kg_derived;

typedef enum { KG_IN_NUMBERS, KG_IN_PERCENT, KG_IN_BYTES, KG_IN_BYTES_A_SECOND } kg_counter_unit;

typedef struct {
    kg_str name;       /* what a policy's bound matches: "bytes_fetched", "TCC_HIT_sum" */
    kg_str label;      /* for people: "bytes fetched"; a raw counter's is its name */
    const char *block; /* such as "L2 cache" */
    kg_counter_unit unit;
    double value; /* the mean for a launch */
    bool derived;
    bool consumed; /* a derived counter was worked out from it */
} kg_counter_value;

/* What bounds a kernel: the arithmetic that does most of its operations, and the device's memory. */
typedef struct {
    kg_arithmetic arithmetic;
    double gflops, gigabytes; /* a second; 0 where the files lack the peak */
} kg_roof;

/* Zeroed means empty. */
typedef struct {
    kg_counter_value *items; /* the derived ones, then the raw ones in the files' order */
    size_t count, capacity;
    double derived[KG_DERIVED_COUNT]; /* NAN where the files lack what it takes */
    double launch_ns;                 /* the mean; NAN when nothing was timed */
    const kg_device *device;          /* borrowed; NULL when unknown */
    kg_roof roof;
    kg_intern names; /* ids are indexes into `items` */
} kg_readings;

/* Finds a kernel's counters in time that follows their number. It borrows the runs. */
typedef struct kg_counter_index kg_counter_index;

kg_counter_index *kg_counter_index_new(const kg_runs *runs);
void kg_counter_index_free(kg_counter_index *index);

/* Over all launches, in all runs, of the kernels with these raw names. Instances such as TCC_HIT[3] are
 * added up into TCC_HIT_sum. Release the result with kg_readings_free. */
kg_readings kg_read_counters(const kg_counter_index *index, kg_kind kind, const kg_str *names, size_t count);
/* NULL when absent. */
const kg_counter_value *kg_find_reading(const kg_readings *readings, kg_str name);
void kg_readings_free(kg_readings *readings);

const char *kg_arithmetic_name(kg_arithmetic arithmetic);
kg_shown kg_show_reading(const kg_counter_value *reading); /* 87.5%, 1.89 GiB, 1.2 TB/s, 266 M */

#endif
