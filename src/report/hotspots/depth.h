/* Tables of launch shapes, counters and single launches. */
#ifndef KG_REPORT_HOTSPOTS_DEPTH_H
#define KG_REPORT_HOTSPOTS_DEPTH_H

#include "analysis/depth.h"
#include "report/hotspots/hotspots.h"

/* Each of these adds a table about `count` rows, from `first` on. */
kg_table *kg_add_shapes_table(kg_document *document, const kg_depth *depth, size_t first, size_t count);
kg_table *kg_add_counters_table(kg_document *document, const kg_depth *depth, size_t first, size_t count);
/* The longest first. It holds at most `most`. */
kg_table *kg_add_launches_table(kg_document *document, const kg_hotspots *found, size_t most);

#endif
