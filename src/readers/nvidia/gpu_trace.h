/* The GPU traces of nvprof and of Nsight Systems, which differ only in their titles and units. */
#ifndef KG_READERS_NVIDIA_GPU_TRACE_H
#define KG_READERS_NVIDIA_GPU_TRACE_H

#include "readers/tabular/layout.h"

enum {
    KG_CUDA_START,
    KG_CUDA_DURATION,
    KG_CUDA_NAME,
    KG_CUDA_CORRELATION,
    KG_CUDA_GRID,                     /* x, y and z, or all three in the first */
    KG_CUDA_BLOCK = KG_CUDA_GRID + 3, /* the same */
    KG_CUDA_REGISTERS = KG_CUDA_BLOCK + 3,
    KG_CUDA_STATIC_SHARED,
    KG_CUDA_DYNAMIC_SHARED,
    KG_CUDA_BYTES,
    KG_CUDA_DEVICE,
    KG_CUDA_STREAM,
};

/* Reads the row's times and correlation id. */
kg_status kg_read_cuda_times(kg_tabular *table, kg_launch *launch, kg_error *err);
/* Adds the launch, with the row's shape and lane. `kilo` is what the producer means by KB. */
void kg_add_cuda_launch(kg_tabular *table, kg_kind kind, kg_str name, double kilo, kg_launch *launch);
/* The kind of a row that both tools name in brackets, such as [CUDA memset]; KG_KIND_COUNT for page faults
 * and the like, and KG_KIND_KERNEL for a name without brackets. */
kg_kind kg_cuda_kind(kg_str name);

#endif
