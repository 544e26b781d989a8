/* Growable arrays. A zeroed one is empty. The macros evaluate the array more than once. */
#ifndef KG_BASE_VEC_H
#define KG_BASE_VEC_H

#include "base/memory.h"

#define KG_VEC(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

__attribute__((returns_nonnull)) void *kg_vec_grow(void *items, size_t *capacity, size_t needed, size_t size);
/* qsort that accepts an empty array. It is not stable, so `compare` must break every tie. */
void kg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define KG_RESERVE(vec, needed)                                                                          \
    ((void)((needed) > (vec).capacity || !(vec).items                                                    \
                ? (vec).items = kg_vec_grow((vec).items, &(vec).capacity, (needed), sizeof *(vec).items) \
                : NULL))
#define KG_PUSH(vec, ...) \
    (KG_RESERVE(vec, (vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)
#define KG_LAST(vec) ((vec).items[(vec).count - 1])
#define KG_SORT(vec, compare) kg_sort((vec).items, (vec).count, sizeof *(vec).items, (compare))
#define KG_FREE(vec) (free((vec).items), (vec).items = NULL, (void)((vec).count = (vec).capacity = 0))
/* Loops with `item` pointing at each element of anything that has `items` and `count`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator */
#define KG_EACH(item, vec) \
    for (__typeof__(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef KG_VEC(uint32_t) kg_ids;
typedef KG_VEC(double) kg_doubles;
typedef KG_VEC(kg_str) kg_strs;

#endif
