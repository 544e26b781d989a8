/* The part of a recording that is gated. Zeroed means all of it. */
#ifndef KG_MODEL_SCOPE_H
#define KG_MODEL_SCOPE_H

#include "base/str.h"

typedef struct {
    kg_str step_range; /* a glob: ranges with such a name are the steps */
    kg_str range;      /* a glob: only work issued inside such a range */
    kg_str device;     /* an id, as the file spells it */
    bool has_rank;
    int64_t rank;
} kg_scope;

#endif
