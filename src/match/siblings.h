/* Pairs kernels that only a number or a hash tells apart, from how they ran. */
#ifndef KG_MATCH_SIBLINGS_H
#define KG_MATCH_SIBLINGS_H

#include "match/graph.h"

/* In both, `family` is in order of id, and `partners` is by node and holds KG_NO_ID for none. */

/* Gives partners to those without one whose operator, grids and call count single out one a side. */
void kg_match_unique_siblings(const kg_graph *graph, const kg_ids *family, uint32_t *partners);
/* Gives all new partners, since numbers that shifted make equal names lie. `partners` comes in with those
 * that the names suggest. */
void kg_realign_siblings(const kg_graph *graph, const kg_ids *family, uint32_t *partners);

#endif
