/* Decides which kernels of two sides are the same work. */
#ifndef KG_MATCH_PAIRING_H
#define KG_MATCH_PAIRING_H

#include "model/result.h"

/* A kernel of either side, or both, by its kind and its spelling in the files. */
typedef struct {
    kg_str raw, clean;
    kg_kind kind;
} kg_named;

/* What the policy says about a kernel on one side. */
typedef struct {
    kg_str group; /* kernels with the same label are one pair, of that name */
    bool alone;   /* it pairs only with its own name */
} kg_pairing_hint;

/* Zeroed means no wishes. */
typedef struct {
    kg_pairing_hint (*hint)(void *context, int side, const kg_named *kernel);
    bool (*forbidden)(void *context, const kg_named *baseline, const kg_named *candidate);
    void *context;
} kg_pairing_rules;

typedef struct {
    kg_str name; /* cleaned, and unique among the pairs of its kind */
    kg_kind kind;
    kg_match match;
    const char *reason;
    KG_VEC(kg_named) members[KG_SIDES];
    /* Of a compiled kernel that one side lacks: that side has it for another architecture; that side has
     * nothing for this one. */
    bool on_other_archs, arch_is_one_sided;
} kg_pair;

/* Zeroed means empty. Raw names are borrowed from the runs; other text is in the arena that was given. */
typedef KG_VEC(kg_pair) kg_pairs;

/* Every called kernel of every run lands in exactly one pair. */
void kg_pair_kernels(const kg_runs *baseline, const kg_runs *candidate, const kg_pairing_rules *rules,
                     kg_arena *arena, kg_pairs *pairs);
void kg_pairs_free(kg_pairs *pairs);

#endif
