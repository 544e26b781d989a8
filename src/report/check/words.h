/* A workload's findings in words. */
#ifndef KG_REPORT_CHECK_WORDS_H
#define KG_REPORT_CHECK_WORDS_H

#include "model/result.h"

/* Sets each row's `reason`, and the workload's `method` and `advice`. */
void kg_word_workload(kg_arena *arena, kg_workload *workload);

/* Stable, such as "over-limit". NULL for KG_REASON_NONE, as the text is. */
const char *kg_reason_code(kg_reason reason);
const char *kg_reason_text(kg_arena *arena, const kg_workload *workload, const kg_why *why);

#endif
