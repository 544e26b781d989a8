/* Sorts the instructions of x86-64, in either syntax, and of AArch64 into the classes of a kg_mix. */
#ifndef KG_READERS_PERF_INSTRUCTIONS_H
#define KG_READERS_PERF_INSTRUCTIONS_H

#include "model/listing.h"

/* Takes one whole function, since its other instructions tell the architecture, and whether a move between
 * vector registers is vector work. Those of other architectures get no class. */
void kg_classify_instructions(kg_instruction *items, size_t count);

#endif
