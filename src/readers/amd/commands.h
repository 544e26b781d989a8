/* The names that the ROCm runtime gives to work on a queue that is not a kernel. */
#ifndef KG_READERS_AMD_COMMANDS_H
#define KG_READERS_AMD_COMMANDS_H

#include "base/str.h"

/* Copies and fills. */
bool kg_is_rocm_copy(kg_str name);
/* Barriers and markers, which only wait. */
bool kg_is_rocm_barrier(kg_str name);
/* Under ROCm 7.1, PyTorch files the runtime's copies and fills as kernels. Gives the name that other releases
 * have for such a one, and else nothing. */
kg_str kg_rocm_copy_filed_as_kernel(kg_str name);

#endif
