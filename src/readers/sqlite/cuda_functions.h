/* nvprof stores CUPTI's number for a function, not its name. The common ones; NULL for any other. */
#ifndef KG_READERS_SQLITE_CUDA_FUNCTIONS_H
#define KG_READERS_SQLITE_CUDA_FUNCTIONS_H

#include <stdint.h>

const char *kg_cuda_runtime_function(int64_t id);
const char *kg_cuda_driver_function(int64_t id);

#endif
