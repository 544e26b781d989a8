/* A large build keeps only some of its code. What a listing needs of the rest is read again. */
#ifndef KG_READERS_COMPILED_REREAD_H
#define KG_READERS_COMPILED_REREAD_H

#include "readers/compiled/disassembly.h"

/* Gives each order whose kernel lacks its code a copy that has it, where its file is still as it was. */
void kg_reread_code(kg_listing_order *orders, size_t count, kg_arena *arena);

#endif
