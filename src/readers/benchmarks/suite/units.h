/* What a harness's unit or a column's title says of a metric. */
#ifndef KG_READERS_BENCHMARKS_SUITE_UNITS_H
#define KG_READERS_BENCHMARKS_SUITE_UNITS_H

#include "base/arena.h"
#include "model/metric.h"

typedef struct {
    kg_str name, unit;
} kg_title;

/* "time_us" is time in us, "Bandwidth (GB/s)" Bandwidth in GB/s, and "tokens_per_second" keeps its name and
 * is in tokens/s. The unit is empty where the title has none. The parts are borrowed, or from the arena. */
kg_title kg_split_title(kg_str title, kg_arena *arena);
/* The nanoseconds in one "ms", "us/iter" or "ns/op"; 0 for a unit that is no time. */
double kg_nanoseconds_in(kg_str unit);
/* Times, sizes and costs are better lower, and rates higher. Anything else is unknown. */
kg_better kg_better_by_unit(kg_str unit);

#endif
