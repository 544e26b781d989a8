/* Order statistics in linear time. Both functions reorder the values. */
#ifndef KG_BASE_SELECT_H
#define KG_BASE_SELECT_H

#include <stddef.h>

/* Interpolates between neighbours. `share` is from 0 to 1; no values give 0. */
double kg_quantile(double *values, size_t count, double share);
double kg_median(double *values, size_t count);

#endif
