/* When a growing sample may be judged. Each look is a chance of a false alarm and costs time in proportion to
 * the sample, so the looks lie further and further apart: they are few, and their sizes sum to O(n). */
#ifndef KG_STATS_STOPPING_H
#define KG_STATS_STOPPING_H

#include <stdbool.h>
#include <stddef.h>

/* The size of the first look after `size`. Looks are at even sizes from `least` on, and at `most`. */
size_t kg_next_look(size_t size, size_t least, size_t most);
unsigned kg_count_looks(size_t least, size_t most);
/* Stochastic curtailment: whether an estimate, whose interval ends at `high` when `done` of the sample is in,
 * has a fair chance to end both over the limit and clear of zero. */
bool kg_may_yet_exceed(double estimate, double high, double limit, double done);

#endif
