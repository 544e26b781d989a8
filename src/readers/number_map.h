/* From one number to another, for the ids by which a file's records refer to each other. Zeroed is empty. */
#ifndef KG_READERS_NUMBER_MAP_H
#define KG_READERS_NUMBER_MAP_H

#include "base/str.h"

typedef struct {
    struct kg_number_slot *slots;
    size_t slot_count, count;
} kg_number_map;

/* 0 when absent. */
uint64_t kg_number_get(const kg_number_map *map, uint64_t key);
/* A value of 0 is not stored. */
void kg_number_set(kg_number_map *map, uint64_t key, uint64_t value);
void kg_number_map_free(kg_number_map *map);

#endif
