/* What NVBench's JSON and CSV both say of a state of a benchmark. */
#ifndef KG_READERS_BENCHMARKS_NVBENCH_STATES_H
#define KG_READERS_BENCHMARKS_NVBENCH_STATES_H

#include "readers/benchmarks/suite/suite.h"

typedef struct {
    bool given;
    double seconds, samples, noise, median, least, most;
} kg_nvbench_time;

typedef struct {
    kg_nvbench_time cold, batch, cpu; /* isolated launches, back-to-back ones, and the host's clock */
    double items_per_second, bytes_per_second, utilization; /* or NAN */
} kg_nvbench_state;

kg_nvbench_state kg_nvbench_no_figures(void);
/* Devices are numbered from 0 in the order of their first state, since a runner is lent any of a machine's.
 * `device` is empty for a benchmark of the CPU. */
kg_status kg_nvbench_record(kg_suite *suite, kg_str benchmark, kg_str device, kg_str axes, uint64_t identity);
kg_status kg_nvbench_add(kg_suite *suite, const kg_nvbench_state *state);

#endif
