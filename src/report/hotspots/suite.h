/* A suite's benchmarks by metric. They are unrelated, so they have no shares and no sum. */
#ifndef KG_REPORT_HOTSPOTS_SUITE_H
#define KG_REPORT_HOTSPOTS_SUITE_H

#include "analysis/hotspots.h"
#include "report/document.h"
#include "report/json.h"

/* People see the first `shown` benchmarks. */
kg_table *kg_add_benchmarks_table(kg_document *document, const kg_hotspots *found, size_t shown);
/* Gives each of the report's rows its "metrics". */
void kg_set_benchmark_metrics(json_object *row, const kg_hotspots *found, const kg_hotspot *benchmark);

#endif
