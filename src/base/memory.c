#include "base/memory.h"

#include <setjmp.h>

static _Thread_local jmp_buf *nearest_guard;

kg_status kg_guarded(kg_status (*work)(void *context, kg_error *err), void *context, kg_error *err) {
    jmp_buf guard;
    jmp_buf *outer = nearest_guard;
    if (setjmp(guard)) {
        nearest_guard = outer;
        return kg_fail(err, KG_ERR_LIMIT, NULL, KG_NOWHERE, "give the job more memory, or record fewer steps",
                       "out of memory");
    }
    nearest_guard = &guard;
    kg_status status = work(context, err);
    nearest_guard = outer;
    return status;
}

void kg_out_of_memory(void) {
    if (nearest_guard)
        longjmp(*nearest_guard, 1);
    abort();
}

void *kg_alloc(size_t count, size_t size) {
    void *items = calloc(count ? count : 1, size ? size : 1);
    if (!items)
        kg_out_of_memory();
    return items;
}

void *kg_resize(void *items, size_t count, size_t size) {
    size_t bytes = 0;
    void *moved = __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(items, bytes ? bytes : 1);
    if (!moved)
        kg_out_of_memory();
    return moved;
}
