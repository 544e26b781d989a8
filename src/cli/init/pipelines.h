/* What the project's own pipeline files say. */
#ifndef KG_CLI_INIT_PIPELINES_H
#define KG_CLI_INIT_PIPELINES_H

#include "base/arena.h"

typedef struct {
    const char *gpu_runner, *own_runner; /* labels or tags, as a YAML list; or NULL */
    /* GitLab's. */
    bool has_merge_request_pipelines;
    const char *stage; /* the last of its stages, when it has no `test` */
} kg_pipelines;

kg_pipelines kg_read_pipelines(kg_arena *arena, bool gitlab);

#endif
