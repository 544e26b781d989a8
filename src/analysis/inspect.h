/* A build's kernels, in the order that people read them. */
#ifndef KG_ANALYSIS_INSPECT_H
#define KG_ANALYSIS_INSPECT_H

#include "model/notes.h"
#include "model/occupancy.h"

typedef struct {
    kg_str name; /* cleaned */
    const kg_compiled_kernel *kernel;
    kg_occupancy occupancy;
} kg_inspected;

/* Zeroed means empty. Fill in the build and the warnings of its reading, then call kg_inspect. */
typedef struct {
    kg_device_code build;
    kg_notes warnings;
    KG_VEC(kg_inspected) rows; /* by name, then by architecture */
    size_t name_count;
    kg_intern archs, compilers;
    kg_arena arena;
} kg_inspection;

void kg_inspect(kg_inspection *inspection);
void kg_inspection_free(kg_inspection *inspection);

#endif
