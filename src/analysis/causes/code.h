/* Causes from two builds of a kernel: its resources, and its instructions. */
#ifndef KG_ANALYSIS_CAUSES_CODE_H
#define KG_ANALYSIS_CAUSES_CODE_H

#include "model/result.h"

/* For the rows whose `code` is known, which must be in their final order: the first have the first claim on
 * the disassembler. A kind of cause that a row already has from its trace is not added again. */
void kg_explain_code(kg_workload *workload, kg_result *result);

#endif
