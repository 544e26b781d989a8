/* What a serving framework says that a step did, in the name of its annotation or of its file. */
#ifndef KG_INGEST_LAUNCHES_STEP_WORK_H
#define KG_INGEST_LAUNCHES_STEP_WORK_H

#include "base/str.h"

typedef struct {
    const char *phase;      /* NULL: the name says nothing */
    uint32_t batch, tokens; /* 0: unknown */
    bool by_framework;      /* else a user's range named "prefill" or "decode" */
} kg_step_work;

/* Knows vLLM's, SGLang's and TensorRT-LLM's annotations. */
kg_step_work kg_step_work_in(kg_str name);
/* SGLang's profile_by_stage writes a file for each phase. NULL for any other file. */
const char *kg_stage_in_name(kg_str path);

#endif
