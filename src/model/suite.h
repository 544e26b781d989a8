/* A suite's values by benchmark and metric, whether the metric is the origin's or a further one. */
#ifndef KG_MODEL_SUITE_H
#define KG_MODEL_SUITE_H

#include "model/profile.h"

/* "lower" or "higher"; NULL where it is unknown. */
const char *kg_better_name(kg_better better);
/* By name and unit, in any letter case. */
bool kg_same_metric(const kg_metric *a, const kg_metric *b);
/* The origin's first, then the further ones. NULL past the end. */
const kg_metric *kg_metric_at(const kg_profile *run, size_t index);
bool kg_share_a_metric(const kg_profile *a, const kg_profile *b);
/* Its count is 0 where the benchmark has no such value. */
kg_figure kg_benchmark_figure(const kg_profile *run, uint32_t kernel, const kg_metric *metric);
/* By kernel: whether it was called, or in a suite, has a value of any metric. Release it with free(). */
bool *kg_find_kernels_that_ran(const kg_profile *run);
/* A copy of a suite's run in which `metric` is the origin's. Kernels keep their ids. Their names and the
 * metrics' are borrowed, and so outlast the copy. */
kg_profile *kg_profile_led_by(const kg_profile *run, const kg_metric *metric);

#endif
