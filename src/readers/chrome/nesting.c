#include "readers/chrome/nesting.h"

typedef struct {
    uint64_t thread;
    int64_t start;
    size_t index;
} span_key;

typedef KG_VEC(span_key) span_keys;

static span_key key_of(const kg_held_spans *spans, size_t index) {
    const kg_held_span *span = &spans->items[index];
    return (span_key){(uint64_t)span->pid << 32 | span->tid, span->start, index};
}

static int by_thread_and_time(const void *left, const void *right) {
    const span_key *a = left, *b = right;
    return a->thread != b->thread ? KG_ORDER(a->thread, b->thread)
           : a->start != b->start ? KG_ORDER(a->start, b->start)
                                  : KG_ORDER(a->index, b->index);
}

/* Threads are ranked by their first span, as their ids depend on what else was held. */
static void sort_keys(span_keys *keys) {
    kg_intern threads = {0};
    bool sorted = true;
    KG_EACH (key, *keys) {
        key->thread = kg_intern_add(&threads, KG_BYTES_OF(key->thread));
        sorted = sorted && (key == keys->items || by_thread_and_time(key - 1, key) < 0);
    }
    kg_intern_free(&threads);
    if (!sorted)
        KG_SORT(*keys, by_thread_and_time);
}

void kg_pair_begins_and_ends(kg_held_spans *spans, kg_held_spans *unended) {
    span_keys keys = {0}, open = {0};
    for (size_t i = 0; i < spans->count; i++)
        if (spans->items[i].phase != 'X')
            KG_PUSH(keys, key_of(spans, i));
    sort_keys(&keys);
    KG_EACH (key, keys) {
        if (spans->items[key->index].phase == 'B') {
            KG_PUSH(open, *key);
        } else if (open.count && KG_LAST(open).thread == key->thread) {
            kg_held_span *begun = &spans->items[open.items[--open.count].index];
            begun->duration = key->start - begun->start;
            begun->phase = 'X';
        }
    }
    size_t kept = 0;
    KG_EACH (span, *spans) {
        if (span->phase == 'B' && span->role < KG_ROLE_UNUSED)
            KG_PUSH(*unended, *span);
        if (span->phase == 'X' && span->role < KG_ROLE_UNUSED)
            spans->items[kept++] = *span;
    }
    spans->count = kept;
    KG_FREE(keys);
    KG_FREE(open);
}
