/* Tests by rank. Each result is standard normal when the order of the values is chance, whatever their noise.
 */
#ifndef KG_STATS_RANKS_H
#define KG_STATS_RANKS_H

#include <stddef.h>

/* Whether the values from `split` on are higher than those before it. */
double kg_shift_z(const double *values, size_t count, size_t split);
/* Whether the values rise. */
double kg_trend_z(const double *values, size_t count);

#endif
