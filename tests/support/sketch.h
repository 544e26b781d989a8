/* Runs that a test writes down launch by launch. */
#ifndef KG_TESTS_SKETCH_H
#define KG_TESTS_SKETCH_H

#include "model/profile.h"

typedef struct {
    const char *name; /* NULL ends a list */
    int64_t ns;       /* 0 means 1000 */
    const char *op;
    uint32_t grid;  /* blocks of 256 threads; 0 leaves `shape` as it is */
    uint32_t times; /* in a row; 0 means once */
    kg_shape shape;
    kg_kind kind;
} sketched;

#define SKETCH(...) ((const sketched[]){__VA_ARGS__, {NULL}})

/* These add a run, and return it. The list is one marked step, and is repeated. */
kg_profile *sketch_steps(kg_runs *runs, const sketched *launches, unsigned steps);
/* A run that knows only totals, so it has no launch order. */
kg_profile *sketch_summary(kg_runs *runs, const sketched *launches, kg_metric metric);

#endif
