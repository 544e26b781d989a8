/* From paths to a trend: the work of `trend`, without its options or its reports. */
#ifndef KG_LIBRARY_TREND_H
#define KG_LIBRARY_TREND_H

#include "analysis/trend/trend.h"
#include "ingest/load.h"
#include "library/workloads.h"

/* Sorts the paths into workloads, under the role KG_HISTORY. Snapshots that `gate` stored name their own;
 * under `by_name`, so does every file. */
kg_status kg_plan_trend(kg_plan *plan, const kg_policy *policy, const kg_strs *paths, bool by_name,
                        kg_error *err);
/* Reads one workload at a time. `recent` is as in kg_trend_question. */
kg_status kg_follow_plan(const kg_plan *plan, const kg_policy *policy, kg_load_options reading, size_t recent,
                         kg_trend *trend, kg_error *err);

#endif
