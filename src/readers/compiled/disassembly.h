/* Machine code as text, by the vendors' own programs: nvdisasm and llvm-objdump. */
#ifndef KG_READERS_COMPILED_DISASSEMBLY_H
#define KG_READERS_COMPILED_DISASSEMBLY_H

#include "model/device_code.h"
#include "model/listing.h"
#include "model/notes.h"

typedef struct {
    const kg_compiled_kernel *kernel;
    kg_listing *listing; /* to fill in */
} kg_listing_order;

/* Starts one program for each architecture. Where none can, the listings stay empty, and a note says why. */
void kg_disassemble(kg_listing_order *orders, size_t count, kg_arena *arena, kg_notes *notes);

#endif
