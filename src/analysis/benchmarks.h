/* A suite's metrics and means, over the runs of a side. */
#ifndef KG_ANALYSIS_BENCHMARKS_H
#define KG_ANALYSIS_BENCHMARKS_H

#include "model/suite.h"

typedef KG_VEC(const kg_metric *) kg_metrics;

/* Adds those of the runs' metrics that the list lacks. */
void kg_list_metrics(const kg_runs *runs, kg_metrics *metrics);
/* Each run that has a value weighs the same. `count` adds up theirs, and is 0 when none has one. */
kg_figure kg_benchmark_mean(const kg_runs *runs, kg_str benchmark, const kg_metric *metric);

#endif
