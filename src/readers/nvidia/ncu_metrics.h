/* What Nsight Compute's metrics and units mean. */
#ifndef KG_READERS_NVIDIA_NCU_METRICS_H
#define KG_READERS_NVIDIA_NCU_METRICS_H

#include "base/buffer.h"
#include "model/catalog.h"

typedef enum {
    /* Durations, from the least to the most trusted. */
    KG_NCU_SOME_TIME,
    KG_NCU_DURATION,
    KG_NCU_DURATION_SUM,
    /* The launch's shape. */
    KG_NCU_REGISTERS,
    KG_NCU_STATIC_SHARED,
    KG_NCU_DYNAMIC_SHARED,
    KG_NCU_GRID,
    KG_NCU_BLOCK,
    /* The device. */
    KG_NCU_MODEL,
    KG_NCU_MULTIPROCESSORS,
    KG_NCU_COUNTER,
    KG_NCU_SETTING, /* any other fact of the launch, the device or the profiler */
} kg_ncu_role;

/* By the metric's name or by its label on the details page. */
kg_ncu_role kg_ncu_role_of(kg_str metric);
/* What turns a value in this unit, such as Gbyte/s or usecond, into bytes, hertz and nanoseconds. */
double kg_ncu_scale(kg_str unit);
bool kg_ncu_is_bandwidth(kg_str unit);

/* The sum that a rate of the roofline sections stands for. */
typedef struct {
    kg_str name;    /* empty for any other metric */
    bool per_cycle; /* else for a second */
    double weight;  /* by which the rate was multiplied */
} kg_ncu_sum;

/* The name may lie in `text`. */
kg_ncu_sum kg_ncu_sum_of(kg_str metric, kg_buf *text);

#endif
