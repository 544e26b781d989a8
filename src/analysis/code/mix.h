/* The GPU instructions whose coming or going explains a slowdown, counted as they are written. */
#ifndef KG_ANALYSIS_CODE_MIX_H
#define KG_ANALYSIS_CODE_MIX_H

#include "model/device_code.h"
#include "model/listing.h"

#define KG_ACCESS_WIDTHS 6

typedef struct {
    uint32_t loads[KG_ACCESS_WIDTHS],
        stores[KG_ACCESS_WIDTHS]; /* of global memory; 8 << index bits a thread */
    uint32_t fp64, tensor, local;
} kg_gpu_mix;

kg_gpu_mix kg_gpu_mix_of(const kg_compiled_kernel *kernel, kg_listing listing);

#endif
