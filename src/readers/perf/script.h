/* The text of `perf script`: a line for each sample, and under it any frames, leaf first. */
#ifndef KG_READERS_PERF_SCRIPT_H
#define KG_READERS_PERF_SCRIPT_H

#include "io/source.h"
#include "readers/perf/tally.h"

kg_status kg_tally_script(kg_source *in, kg_sample_tally *tally, kg_error *err);

#endif
