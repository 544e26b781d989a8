/* The launches that Nsight Compute profiled, gathered metric by metric from its CSV or its text. */
#ifndef KG_READERS_NVIDIA_NCU_LAUNCHES_H
#define KG_READERS_NVIDIA_NCU_LAUNCHES_H

#include "readers/nvidia/ncu_metrics.h"
#include "readers/reader.h"

/* One launch, or on the summary page all of one kernel and shape. */
typedef struct {
    kg_summary summary;
    kg_shape shape;
    uint32_t lane;
    uint64_t line;
    int time_rank; /* 1 + the role of its duration; 0 while it has none */
    uint32_t static_shared, dynamic_shared;
    double hertz; /* of the multiprocessors */
    bool is_summary;
} kg_ncu_launch;

/* A rate that becomes a sum, once the launch's duration and clock are known. */
typedef struct {
    uint32_t launch, counter;
    bool per_cycle;
    double value;
} kg_ncu_rate;

/* Start with `kg_ncu_launches all = {to, options}`. */
typedef struct {
    kg_trace *to;
    const kg_read_options *options;
    kg_ncu_launch *items;
    size_t count, capacity;
    KG_VEC(kg_ncu_rate) rates;
    kg_buf text;
} kg_ncu_launches;

/* `capability` is such as "8.0", or empty. */
void kg_ncu_add_launch(kg_ncu_launches *all, kg_ncu_launch launch, kg_str capability);
void kg_ncu_take_model(kg_ncu_launches *all, const kg_ncu_launch *launch, kg_str model);
/* Whether kg_ncu_take_metric has any use for it. */
bool kg_ncu_wants(const kg_ncu_launches *all, const kg_ncu_launch *launch, kg_ncu_role role);
void kg_ncu_take_metric(kg_ncu_launches *all, kg_ncu_launch *launch, kg_ncu_role role, kg_str metric,
                        kg_str unit, double value);
/* Moves them to the trace. Fails when only some have a duration. */
kg_status kg_ncu_finish(kg_ncu_launches *all, kg_error *err);
void kg_ncu_free(kg_ncu_launches *all);

#endif
