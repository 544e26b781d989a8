#include "readers/number_map.h"

#include "base/hash.h"
#include "base/memory.h"

struct kg_number_slot {
    uint64_t key, value;
};

static struct kg_number_slot *slot_of(const kg_number_map *map, uint64_t key) {
    size_t mask = map->slot_count - 1, at = kg_hash_number(key) & mask;
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(kg_number_map *map) {
    kg_number_map old = *map;
    map->slot_count = KG_MAX(old.slot_count * 2, 8);
    map->slots = KG_NEW(struct kg_number_slot, map->slot_count);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].value)
            *slot_of(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint64_t kg_number_get(const kg_number_map *map, uint64_t key) {
    return map->count ? slot_of(map, key)->value : 0;
}

void kg_number_set(kg_number_map *map, uint64_t key, uint64_t value) {
    if (!value)
        return;
    if (map->count * 4 >= map->slot_count * 3)
        grow(map);
    struct kg_number_slot *slot = slot_of(map, key);
    map->count += !slot->value;
    *slot = (struct kg_number_slot){key, value};
}

void kg_number_map_free(kg_number_map *map) {
    free(map->slots);
    *map = (kg_number_map){0};
}
