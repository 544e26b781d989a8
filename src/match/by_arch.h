/* Compiled kernels pair by their names alone, and each pair then parts by architecture. */
#ifndef KG_MATCH_BY_ARCH_H
#define KG_MATCH_BY_ARCH_H

#include "match/pairing.h"

/* A pair's name has its architecture. Its members' cleaned names have none, so that rules match them as
 * they match a trace's. The architectures of one kernel follow each other. */
void kg_pair_by_arch(const kg_runs *const runs[KG_SIDES], const kg_pairing_rules *rules, kg_arena *arena,
                     kg_pairs *pairs);

#endif
