#include "base/vec.h"

void *kg_vec_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t grown = KG_MAX(needed, *capacity + *capacity / 2 + 4);
    items = kg_resize(items, grown, size);
    *capacity = grown;
    return items;
}

void kg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}
