/* What the name of a row says, in tables that mix kernels with other work. */
#ifndef KG_READERS_TABULAR_ROWS_H
#define KG_READERS_TABULAR_ROWS_H

#include "model/trace.h"

/* kg_str_has, in any letter case. */
bool kg_mentions(kg_str text, const char *word);
/* hipMalloc, hsa_init, cudaFree, cuInit; not hipblasKernel or cudaAdd(int). */
bool kg_names_api_call(kg_str name);

void kg_add_named_api_call(kg_trace *to, kg_str name, const kg_launch *call);

#endif
