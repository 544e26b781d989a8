/* Two builds of a kernel, each of which may have several variants under one name. */
#ifndef KG_ANALYSIS_CODE_VARIANTS_H
#define KG_ANALYSIS_CODE_VARIANTS_H

#include "model/code_change.h"
#include "model/profile.h"

typedef KG_VEC(const kg_compiled_kernel *) kg_variants;

/* Compiled kernels by any key. Zeroed means empty. */
typedef struct {
    kg_intern keys;
    KG_VEC(kg_variants) lists;
} kg_variant_index;

void kg_index_variant(kg_variant_index *index, kg_str key, const kg_compiled_kernel *kernel);
/* Adds those of the key to *found. Returns whether it has any. */
bool kg_find_variants(const kg_variant_index *index, kg_str key, kg_variants *found);
void kg_variant_index_free(kg_variant_index *index);

/* From the best to the worst. */
typedef enum {
    KG_EFFECT_BETTER,
    KG_EFFECT_NONE,
    KG_EFFECT_LESS_OCCUPANCY,
    KG_EFFECT_MORE_SCRATCH
} kg_effect_kind;

typedef struct {
    kg_effect_kind kind;
    double percent; /* by which occupancy fell or scratch memory grew; 100 where there was none */
} kg_effect;

/* `before` is NULL for a new kernel. */
kg_effect kg_effect_of(const kg_compiled_kernel *before, const kg_compiled_kernel *after);
/* Sets the same variants aside, pairs the others by likeness, and gives the pair with the worst effect.
 * It uses the lists up. */
kg_code_change kg_compare_variants(kg_variants *before, kg_variants *after);

#endif
