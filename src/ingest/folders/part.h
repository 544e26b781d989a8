/* A part of a run: one process's profile, or the profile of several that a snapshot holds. */
#ifndef KG_INGEST_FOLDERS_PART_H
#define KG_INGEST_FOLDERS_PART_H

#include "ingest/folders/bundles.h"
#include "model/profile.h"

typedef struct {
    kg_profile *profile; /* NULL once the part was dropped */
    kg_trace *trace;     /* under keep_traces */
    const kg_bundle *bundle;
    kg_span window; /* of its kernels */
    int richness;
    uint64_t pages; /* a bit for each kind of Nsight Compute's exports that it holds */
    bool from_snapshot;
    bool twin;             /* named as its profiler names a second view */
    const char *scope_fix; /* when the scope left nothing of it */
    size_t run;
} kg_part;

typedef KG_VEC(kg_part) kg_parts;

static inline void kg_part_drop(kg_part *part) {
    kg_profile_free(part->profile);
    kg_trace_free(part->trace);
    part->profile = NULL;
    part->trace = NULL;
}

static inline void kg_parts_compact(kg_parts *parts) {
    size_t kept = 0;
    KG_EACH (part, *parts)
        if (part->profile)
            parts->items[kept++] = *part;
    parts->count = kept;
}

#endif
