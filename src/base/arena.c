#include "base/arena.h"

#include "base/buffer.h"
#include "base/memory.h"

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 256 * 1024, ALIGNMENT = _Alignof(max_align_t) };

struct kg_arena_block {
    struct kg_arena_block *older;
    _Alignas(max_align_t) char bytes[];
};

void *kg_arena_alloc(kg_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        kg_out_of_memory();
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || bytes > arena->size - arena->used) {
        size_t usual = KG_MIN(arena->size * 2 + FIRST_BLOCK, (size_t)LARGEST_BLOCK);
        size_t block_size = KG_MAX(bytes, usual);
        struct kg_arena_block *block = kg_alloc(1, sizeof *block + block_size);
        block->older = arena->newest;
        *arena = (kg_arena){.newest = block, .size = block_size};
    }
    arena->used += bytes;
    return arena->newest->bytes + arena->used - bytes;
}

kg_str kg_arena_copy(kg_arena *arena, kg_str text) {
    char *copy = kg_arena_alloc(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.data, text.len);
    return (kg_str){copy, text.len};
}

const char *kg_arena_vprintf(kg_arena *arena, const char *format, va_list args) {
    kg_buf text = {0};
    kg_buf_vprintf(&text, format, args);
    kg_str copy = kg_arena_copy(arena, kg_buf_str(&text));
    kg_buf_free(&text);
    return copy.data;
}

const char *kg_arena_printf(kg_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = kg_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void kg_arena_free(kg_arena *arena) {
    for (struct kg_arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (kg_arena){0};
}
