/* What the vendors' counter names mean. Only counters.c needs this. A missing counter is NAN, and so is
 * everything that is worked out from it. */
#ifndef KG_MODEL_COUNTER_FACTS_H
#define KG_MODEL_COUNTER_FACTS_H

#include <math.h>

#include "model/counters.h"

/* A raw counter with its block and unit, and no value. */
kg_counter_value kg_describe_counter(kg_str name);
kg_counter_value kg_describe_derived(kg_derived which);
/* Fills in `derived` from the raw readings, and marks those that it used. */
void kg_derive_counters(kg_readings *raw);
/* Its part for the floating-point operations and the roof. */
void kg_derive_arithmetic(kg_readings *raw);

/* The first of these counters, separated by `|`, that was recorded. */
double kg_counter_among(const kg_readings *raw, const char *names);

static inline double kg_either(double preferred, double fallback) {
    return isfinite(preferred) ? preferred : fallback;
}

/* NAN only when both are. */
static inline double kg_sum_known(double a, double b) {
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

#endif
