/* The functions of one cubin or code object, and who calls whom. A kernel's fingerprint covers its callees.
 */
#ifndef KG_READERS_COMPILED_FUNCTIONS_H
#define KG_READERS_COMPILED_FUNCTIONS_H

#include "readers/compiled/elf_file.h"

typedef struct {
    kg_str code;
    uint64_t hash; /* of its own instructions, without the places of symbols */
    kg_ids callees;
    uint32_t reached_in; /* the last search that came to it */
} kg_function;

typedef struct {
    kg_function *items;
    size_t count, capacity;
    uint32_t searches;
} kg_functions;

kg_status kg_fingerprint(kg_elf *elf, kg_functions *functions, uint32_t kernel, uint64_t *fingerprint,
                         kg_error *err);
void kg_functions_free(kg_functions *functions);

#endif
