/* Numbers distinct keys from 0 in order of arrival, and keeps a copy of each. Zeroed means empty. */
#ifndef KG_BASE_INTERN_H
#define KG_BASE_INTERN_H

#include "base/arena.h"
#include "base/vec.h"

#define KG_NO_ID UINT32_MAX
/* An object's bytes as a key. It must have no padding. */
#define KG_BYTES_OF(object) ((kg_str){(const char *)&(object), sizeof(object)})

typedef struct {
    kg_strs keys; /* by id; each is NUL-terminated, aligned for any type, and never moves */
    uint64_t *slots;
    size_t slot_count;
    kg_arena arena;
} kg_intern;

/* The key is new when its id equals the count of keys before the call. */
uint32_t kg_intern_add(kg_intern *table, kg_str key);
/* KG_NO_ID when absent. */
uint32_t kg_intern_find(const kg_intern *table, kg_str key);
void kg_intern_free(kg_intern *table);

#endif
