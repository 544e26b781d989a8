#include "readers/chrome/host_spans.h"

/* A span as it was before anything was taken from it. */
typedef struct {
    int64_t start, length;
    kg_host_span *span;
} extent;

typedef KG_VEC(extent) extents;

static extent extent_of(kg_host_span *span) {
    return (extent){span->start, KG_MAX(span->duration, 0), span};
}

static inline int outer_first(const void *left, const void *right) {
    const extent *a = left, *b = right;
    return a->start != b->start     ? KG_ORDER(a->start, b->start)
           : a->length != b->length ? KG_ORDER(b->length, a->length)
                                    : KG_ORDER(a->span, b->span);
}

/* By thread: whether the file does not list its spans outer first. Release with free(). */
static bool *find_unsorted(const kg_host_spans *spans, size_t threads) {
    extent *last = KG_NEW(extent, threads);
    bool *unsorted = KG_NEW(bool, threads);
    KG_EACH (span, *spans) {
        extent own = extent_of(span);
        if (last[span->thread].span && outer_first(&last[span->thread], &own) > 0)
            unsorted[span->thread] = true;
        last[span->thread] = own;
    }
    free(last);
    return unsorted;
}

static inline void enter(extents *open, extent own) {
    while (open->count && KG_LAST(*open).start + KG_LAST(*open).length <= own.start)
        open->count--;
    if (open->count) {
        const extent *outer = &KG_LAST(*open);
        /* Rounded stamps can carry a child past its parent's end. */
        int64_t inside = KG_MIN(own.length, outer->start + outer->length - own.start);
        outer->span->duration -= KG_MIN(inside, outer->span->duration);
        own.span->op = outer->span->name;
    }
    KG_PUSH(*open, own);
}

void kg_nest_spans(kg_host_spans *spans, size_t threads) {
    bool *unsorted = find_unsorted(spans, threads);
    extents *open = KG_NEW(extents, threads), rest = {0};
    KG_EACH (span, *spans)
        if (unsorted[span->thread])
            KG_PUSH(rest, extent_of(span));
        else
            enter(&open[span->thread], extent_of(span));
    KG_SORT(rest, outer_first);
    KG_EACH (each, rest)
        enter(&open[each->span->thread], *each);
    for (size_t thread = 0; thread < threads; thread++)
        KG_FREE(open[thread]);
    KG_FREE(rest);
    free(open);
    free(unsorted);
}
