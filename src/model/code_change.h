/* What two builds say about one row. */
#ifndef KG_MODEL_CODE_CHANGE_H
#define KG_MODEL_CODE_CHANGE_H

#include "model/device_code.h"
#include "model/listing.h"

typedef enum { KG_CODE_UNKNOWN, KG_CODE_SAME, KG_CODE_CHANGED } kg_code_state;

/* Each pair is the baseline's, then the candidate's. */
typedef struct {
    kg_code_state state;
    /* Of several variants, the two that tell most. Borrowed from the runs; NULL where a side has none. */
    const kg_compiled_kernel *kernels[2];
    kg_listing listings[2]; /* of changed code, where a disassembler was to be had */
    double least_occupancy; /* of the candidate's variants; NAN when unknown */
} kg_code_change;

static inline bool kg_has_listings(const kg_code_change *code) {
    return code->listings[0].count && code->listings[1].count;
}

#endif
