/* Kernel names for people. */
#ifndef KG_MATCH_NAMES_H
#define KG_MATCH_NAMES_H

#include "base/arena.h"

/* A part of a kernel's launches has its name, and then marks such as " [in backward]". */
#define KG_PLACE_MARK " [in "

static inline kg_str kg_without_place(kg_str name) {
    return kg_str_ends(name, "]") ? kg_str_slice(name, 0, kg_str_find(name, KG_PLACE_MARK)) : name;
}

/* Demangled, and without marks that carry no identity, such as ".kd". Nothing that tells kernels apart goes.
 */
kg_str kg_clean_name(kg_arena *arena, kg_str raw);
/* Shortens cleaned names to at most `width` characters each, keeping what tells them apart. Equal
 * names stay equal, and from a width of 12 on, different ones stay different. */
void kg_shorten_names(kg_arena *arena, const kg_str *names, size_t count, size_t width, kg_str *shortened);

#endif
