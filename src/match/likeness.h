/* Pairs by the words that names share. */
#ifndef KG_MATCH_LIKENESS_H
#define KG_MATCH_LIKENESS_H

#include "match/graph.h"

/* Whether half of the words of the two functions' own names are shared. */
bool kg_are_alike(kg_str a, kg_str b);
/* Pairs kernels that are on one side only, the most alike first. One that is then left over joins the pair
 * that it is most like, since it may have been split off. */
void kg_pair_alike(kg_graph *graph, const kg_ids *leftovers, kg_match match);

#endif
