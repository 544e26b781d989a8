/* The rows of popcorn's tables, the largest first. */
#ifndef KG_ANALYSIS_POPCORN_RANKING_H
#define KG_ANALYSIS_POPCORN_RANKING_H

#include "analysis/popcorn/tally.h"

typedef struct {
    kg_decimal key;
    const kg_pop *pop;
} kg_ranked_pop;

typedef KG_VEC(kg_ranked_pop) kg_ranking;

kg_ranking kg_rank_pops(const kg_tally *tally);
/* The first minus the second, for names in both. *other_calls counts those whose calls differ. */
kg_ranking kg_rank_differences(const kg_tally *first, const kg_tally *second, size_t *other_calls);
/* The names that `other` lacks, and their total. */
kg_ranking kg_rank_one_sided(const kg_tally *own, const kg_tally *other, kg_decimal *total);

#endif
