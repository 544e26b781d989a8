/* A sampled function's machine code. */
#ifndef KG_MODEL_LISTING_H
#define KG_MODEL_LISTING_H

#include "base/str.h"

typedef enum {
    KG_MIX_ALL,
    KG_MIX_VECTOR,
    KG_MIX_VECTOR_128,
    KG_MIX_VECTOR_256,
    KG_MIX_VECTOR_512,
    KG_MIX_FMA,
    KG_MIX_SCALAR_FLOAT,
    KG_MIX_DATA_MOVEMENT,
    KG_MIX_ALIGNED_MOVE,
    KG_MIX_UNALIGNED_MOVE,
    KG_MIX_PREFETCH,
    KG_MIX_BRANCH,
    KG_MIX_COUNT
} kg_mix_class;

typedef struct {
    uint64_t address;
    kg_str text;
    kg_str source;    /* the source line that starts here, if known */
    double percent;   /* of the function's samples */
    uint32_t classes; /* bit n is kg_mix_class n */
} kg_instruction;

typedef struct {
    const kg_instruction *items;
    size_t count; /* 0: no listing */
} kg_listing;

typedef struct {
    uint32_t written[KG_MIX_COUNT];
    double percent[KG_MIX_COUNT]; /* weighted by samples */
    /* With the samples of the instruction that follows, which is where the processor often reports them. */
    double percent_with_next[KG_MIX_COUNT];
} kg_mix;

kg_mix kg_listing_mix(kg_listing listing);

#endif
