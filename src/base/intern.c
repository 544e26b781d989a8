#include "base/intern.h"

#include "base/hash.h"

/* A slot holds 32 bits of the hash above the id plus one, so that 0 means free. */
static uint64_t *slot_for(const kg_intern *table, kg_str key, uint32_t hash) {
    size_t mask = table->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        uint64_t slot = table->slots[i];
        if (!slot || (slot >> 32 == hash && kg_str_equal(table->keys.items[(uint32_t)slot - 1], key)))
            return &table->slots[i];
    }
}

static void grow(kg_intern *table) {
    size_t count = table->slot_count ? table->slot_count * 2 : 32;
    uint64_t *slots = KG_NEW(uint64_t, count);
    for (size_t from = 0; from < table->slot_count; from++) {
        if (!table->slots[from])
            continue;
        size_t to = (table->slots[from] >> 32) & (count - 1);
        while (slots[to])
            to = (to + 1) & (count - 1);
        slots[to] = table->slots[from];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t kg_intern_add(kg_intern *table, kg_str key) {
    if (table->keys.count * 2 >= table->slot_count)
        grow(table);
    uint32_t hash = (uint32_t)kg_hash(key);
    uint64_t *slot = slot_for(table, key, hash);
    if (!*slot) {
        KG_PUSH(table->keys, kg_arena_copy(&table->arena, key));
        *slot = (uint64_t)hash << 32 | table->keys.count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t kg_intern_find(const kg_intern *table, kg_str key) {
    return table->slot_count ? (uint32_t)*slot_for(table, key, (uint32_t)kg_hash(key)) - 1 : KG_NO_ID;
}

void kg_intern_free(kg_intern *table) {
    KG_FREE(table->keys);
    free(table->slots);
    kg_arena_free(&table->arena);
    *table = (kg_intern){0};
}
