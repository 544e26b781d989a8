#include "readers/compiled/functions.h"

#include "base/hash.h"

kg_status kg_fingerprint(kg_elf *elf, kg_functions *functions, uint32_t kernel, uint64_t *fingerprint,
                         kg_error *err) {
    kg_ids waiting = {0};
    uint64_t callees = 0, calls = 0;
    KG_PUSH(waiting, kernel);
    uint32_t search = ++functions->searches;
    functions->items[kernel].reached_in = search;
    while (waiting.count) {
        const kg_function *caller = &functions->items[waiting.items[--waiting.count]];
        calls += caller->callees.count;
        KG_EACH (id, caller->callees) {
            kg_function *callee = &functions->items[*id];
            if (callee->reached_in == search)
                continue;
            callee->reached_in = search;
            callees += callee->hash; /* a sum, since a linker may put them in any order */
            KG_PUSH(waiting, *id);
        }
    }
    KG_FREE(waiting);
    *fingerprint = kg_hash_number(functions->items[kernel].hash) + callees;
    return kg_elf_spend(elf, calls, err);
}

void kg_functions_free(kg_functions *functions) {
    KG_EACH (function, *functions)
        KG_FREE(function->callees);
    KG_FREE(*functions);
}
