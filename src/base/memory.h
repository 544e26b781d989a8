/* Allocation that never returns NULL: failure unwinds to the thread's nearest kg_guarded call. */
#ifndef KG_BASE_MEMORY_H
#define KG_BASE_MEMORY_H

#include <stdlib.h>

#include "base/error.h"

/* Runs `work`. If memory runs out inside it, returns KG_ERR_LIMIT; what `work` held is then leaked. */
kg_status kg_guarded(kg_status (*work)(void *context, kg_error *err), void *context, kg_error *err);
/* Also for a library's failed allocation. */
__attribute__((noreturn)) void kg_out_of_memory(void);

/* Zeroed. Release with free(). */
__attribute__((returns_nonnull)) void *kg_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *kg_resize(void *items, size_t count, size_t size);
#define KG_NEW(type, count) ((type *)kg_alloc((count), sizeof(type)))

#endif
