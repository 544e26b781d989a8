/* Memory that is released all at once. A zeroed arena is empty. */
#ifndef KG_BASE_ARENA_H
#define KG_BASE_ARENA_H

#include <stdarg.h>

#include "base/str.h"

typedef struct {
    struct kg_arena_block *newest;
    size_t used, size;
} kg_arena;

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *kg_arena_alloc(kg_arena *arena, size_t count, size_t size);
#define KG_ARENA_NEW(arena, type, count) ((type *)kg_arena_alloc((arena), (count), sizeof(type)))
/* The copy ends in a NUL, beyond its length. */
kg_str kg_arena_copy(kg_arena *arena, kg_str text);
const char *kg_arena_printf(kg_arena *arena, const char *format, ...) KG_PRINTF(2, 3);
const char *kg_arena_vprintf(kg_arena *arena, const char *format, va_list args) KG_PRINTF(2, 0);
void kg_arena_free(kg_arena *arena);

#endif
