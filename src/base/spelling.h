/* The nearest known spelling of a mistyped word. */
#ifndef KG_BASE_SPELLING_H
#define KG_BASE_SPELLING_H

#include "base/str.h"

/* Set `word`, leave the rest zero, and offer each known word. */
typedef struct {
    kg_str word;
    const char *best; /* NULL while none is near enough */
    size_t distance;
} kg_spelling;

void kg_spelling_offer(kg_spelling *spelling, const char *known);

#endif
