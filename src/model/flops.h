/* The floating-point operations of matrix products and attention, from an operator's input shapes. */
#ifndef KG_MODEL_FLOPS_H
#define KG_MODEL_FLOPS_H

#include "model/profile.h"

/* Of one call; 0 when unknown. Attention counts in full, since shapes do not show a causal mask. */
double kg_operator_flops(kg_str op, kg_str inputs);
/* Of one launch, by series. An operator's work is put down to the kernel that takes nearly all of its time,
 * and its helpers get 0. Release with free(). */
double *kg_series_flops(const kg_profile *profile);

/* Operations a nanosecond are GFLOP/s. */
static inline double kg_tflops(double flops, double ns) {
    return flops / ns / 1000;
}

#endif
