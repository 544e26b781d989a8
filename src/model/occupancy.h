/* Theoretical occupancy: how many of a multiprocessor's warps a kernel's resources leave room for. */
#ifndef KG_MODEL_OCCUPANCY_H
#define KG_MODEL_OCCUPANCY_H

#include "model/device_code.h"
#include "model/notes.h"

/* The block size of a kernel that has no launch bound. */
#define KG_USUAL_BLOCK_THREADS 256

typedef enum {
    KG_LIMITED_BY_NOTHING,
    KG_LIMITED_BY_BLOCK_SIZE,
    KG_LIMITED_BY_REGISTERS,
    KG_LIMITED_BY_SCALAR_REGISTERS,
    KG_LIMITED_BY_SHARED_MEMORY,
} kg_occupancy_limit;

typedef struct {
    double percent; /* NAN for an unknown architecture */
    kg_occupancy_limit limit;
    uint32_t block_threads; /* that it holds for */
} kg_occupancy;

kg_occupancy kg_occupancy_of(kg_str arch, const kg_resources *uses);
void kg_note_unknown_arch(kg_notes *notes, kg_str arch);

#endif
