/* Cubins, code objects and everything that wraps them. Seed it with tests/builds. */
#include "analysis/inspect.h"
#include "readers/compiled/compiled.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* msgpack-c reserves what an array's header claims before it finds the array missing, and copes with a
 * refusal. The pages are never touched, except by the sanitizer. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=300";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kg_inspection found = {0};
    kg_error err = {0};
    kg_status status = kg_read_compiled_bytes("fuzz", (kg_str){(const char *)data, size},
                                              &(kg_compiled_options){.with_code = true}, &found.build,
                                              &found.warnings, &err);
    if (status ? !err.cause[0] || !err.fix[0] : !found.build.kernels.count)
        abort();
    kg_inspect(&found);
    KG_EACH (row, found.rows)
        if (row->occupancy.percent < 0 || row->occupancy.percent > 100)
            abort();
    kg_inspection_free(&found);
    return 0;
}
