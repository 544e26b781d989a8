/* Kernel names for people. */
#ifndef KG_MATCH_NAMES_H
#define KG_MATCH_NAMES_H

#include "base/arena.h"

/* Demangled, and without marks that carry no identity, such as ".kd". Nothing that tells kernels apart goes.
 */
kg_str kg_clean_name(kg_arena *arena, kg_str raw);
/* Shortens cleaned names to at most `width` characters each, keeping what tells them apart. Equal
 * names stay equal, and from a width of 12 on, different ones stay different. */
void kg_shorten_names(kg_arena *arena, const kg_str *names, size_t count, size_t width, kg_str *shortened);

#endif
