/* Sums and products that several layers take of the model. */
#ifndef KG_MODEL_SIZES_H
#define KG_MODEL_SIZES_H

#include "model/profile.h"

/* The blocks of a grid, or the threads of a block. */
static inline uint64_t kg_size_product(const uint32_t sizes[3]) {
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

/* Pooled steps count in full. */
static inline double kg_step_count(const kg_profile *profile) {
    double count = 0;
    KG_EACH (step, profile->steps)
        count += (double)step->count;
    return count;
}

#endif
