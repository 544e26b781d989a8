/* The launches are cut at every n-th launch of one kernel, the anchor. The best cut is the one that leaves
 * most launches in pieces of equal content. Content is a sum of hashes, so streams may swap their order. */
#include "ingest/digest/steps.h"

#include "base/hash.h"
#include "ingest/work.h"

#define ANCHORS 8
#define MOST_STRIDE 32 /* launches of the anchor in one step */
#define LEAST_COVER 0.6
/* One kernel in a loop is a pattern only when it is nearly the whole run. Otherwise it is one phase of
 * several, and more launches of it are more work. */
#define LEAST_LONE_SHARE 0.9

typedef struct {
    uint32_t *kernels;
    uint64_t *sums; /* of the hashes before each position */
    size_t count;
} sequence;

typedef struct {
    uint32_t anchor;
    size_t stride, length;
    size_t lead;        /* launches of a step that come before its anchor */
    size_t first, last; /* which of the anchor's launches are in the first and the last regular step */
    size_t regular;     /* steps of the usual content */
} cut;

typedef struct {
    uint32_t kernel, calls, first, sharers;
} tally;

kg_ids kg_work_launches(const kg_trace *trace) {
    const kg_catalog *catalog = &trace->catalog;
    bool device = kg_has_device_work(catalog);
    kg_ids work = {0};
    KG_RESERVE(work, trace->launches.count);
    for (size_t i = 0; i < trace->launches.count; i++) {
        kg_kind kind = catalog->kernels.items[trace->launches.items[i].kernel].kind;
        if (device ? kind <= KG_KIND_GRAPH : kind == KG_KIND_HOST)
            work.items[work.count++] = (uint32_t)i;
    }
    return work;
}

static sequence sequence_of(const kg_trace *trace, const kg_ids *work) {
    sequence all = {KG_NEW(uint32_t, work->count), KG_NEW(uint64_t, work->count + 1), work->count};
    uint64_t *hashes = KG_NEW(uint64_t, trace->catalog.kernels.count);
    for (size_t kernel = 0; kernel < trace->catalog.kernels.count; kernel++)
        hashes[kernel] = kg_hash_number(kernel + 1);
    for (size_t i = 0; i < all.count; i++) {
        all.kernels[i] = trace->launches.items[work->items[i]].kernel;
        /* Layers repeat their kernels, yet each is another module: one pass is not several steps. */
        uint64_t module = kg_caller_at(trace, trace->launches.items[work->items[i]].caller).module;
        all.sums[i + 1] = all.sums[i] + hashes[all.kernels[i]] * (2 * module + 1);
    }
    free(hashes);
    return all;
}

static int by_calls(const void *left, const void *right) {
    const tally *a = left, *b = right;
    return a->calls != b->calls ? KG_ORDER(a->calls, b->calls) : KG_ORDER(a->first, b->first);
}

static int by_sharers(const void *left, const void *right) {
    const tally *a = left, *b = right;
    return a->sharers != b->sharers ? KG_ORDER(b->sharers, a->sharers) : by_calls(left, right);
}

/* Kernels that run once a step all have one call count, so the commonest counts name the anchors. */
static size_t choose_anchors(const sequence *all, size_t kernel_count, uint32_t anchors[ANCHORS]) {
    tally *tallies = KG_NEW(tally, kernel_count);
    for (size_t i = 0; i < all->count; i++)
        if (!tallies[all->kernels[i]].calls++)
            tallies[all->kernels[i]] = (tally){all->kernels[i], 1, (uint32_t)i, 1};
    kg_sort(tallies, kernel_count, sizeof *tallies, by_calls);
    size_t count = 0;
    for (size_t i = 0; i < kernel_count; i++) {
        if (count && tallies[count - 1].calls == tallies[i].calls)
            tallies[count - 1].sharers++;
        else if (tallies[i].calls > 1)
            tallies[count++] = tallies[i];
    }
    kg_sort(tallies, count, sizeof *tallies, by_sharers);
    count = KG_MIN(count, ANCHORS);
    for (size_t i = 0; i < count; i++)
        anchors[i] = tallies[i].kernel;
    free(tallies);
    return count;
}

static void find_positions(const sequence *all, uint32_t kernel, kg_ids *positions) {
    positions->count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->kernels[i] == kernel)
            KG_PUSH(*positions, (uint32_t)i);
}

static uint64_t content(const sequence *all, size_t begin, size_t length) {
    return all->sums[begin + length] - all->sums[begin];
}

static cut try_cut(const sequence *all, const kg_ids *positions, size_t stride) {
    const uint32_t *at = positions->items;
    cut tried = {all->kernels[at[0]], stride};
    uint64_t usual = 0;
    size_t votes = 0, begin = 0;
    for (size_t i = 0; i + stride < positions->count; i += stride) {
        uint64_t piece = content(all, at[i], at[i + stride] - at[i]);
        if (!votes) {
            usual = piece;
            tried.length = at[i + stride] - at[i];
        }
        votes = piece == usual ? votes + 1 : votes - 1;
    }
    while (begin + stride < positions->count &&
           content(all, at[begin], at[begin + stride] - at[begin]) != usual)
        begin += stride;
    while (tried.lead + 1 < tried.length && tried.lead < at[begin] &&
           all->kernels[at[begin] - tried.lead - 1] ==
               all->kernels[at[begin] + tried.length - tried.lead - 1])
        tried.lead++;
    size_t free_from = 0;
    for (size_t i = 0; i < positions->count; i += stride) {
        if (at[i] < tried.lead + free_from || at[i] - tried.lead + tried.length > all->count ||
            content(all, at[i] - tried.lead, tried.length) != usual)
            continue;
        free_from = at[i] - tried.lead + tried.length;
        tried.first = tried.regular++ ? tried.first : i;
        tried.last = i;
    }
    return tried;
}

static size_t cover(const cut *tried) {
    return tried->regular > 1 ? tried->regular * tried->length : 0;
}

static cut best_cut(const sequence *all, size_t kernel_count, kg_ids *positions) {
    uint32_t anchors[ANCHORS];
    size_t count = choose_anchors(all, kernel_count, anchors);
    cut best = {0};
    for (size_t i = 0; i < count; i++) {
        find_positions(all, anchors[i], positions);
        for (size_t stride = 1; stride <= MOST_STRIDE && 2 * stride <= positions->count; stride++) {
            cut tried = try_cut(all, positions, stride);
            if (cover(&tried) > cover(&best) || (cover(&tried) == cover(&best) && tried.length < best.length))
                best = tried;
            if (cover(&tried) == all->count)
                break;
        }
    }
    return best;
}

static bool is_one_phase(const kg_trace *trace, const sequence *all, const cut *best, size_t begin) {
    for (size_t i = 0; i < best->length; i++)
        if (all->kernels[begin + i] != best->anchor)
            return false;
    const kg_kernel *lone = &trace->catalog.kernels.items[best->anchor];
    double total = 0;
    KG_EACH (kernel, trace->catalog.kernels)
        total += kernel->kind == lone->kind ? (double)kernel->total : 0;
    return (double)lone->total < LEAST_LONE_SHARE * total ||
           (double)cover(best) < LEAST_LONE_SHARE * (double)all->count;
}

static void add_step(kg_trace *trace, size_t begin, size_t end) {
    kg_span span = {KG_NO_TIME, KG_NO_TIME};
    for (size_t i = begin; i < end; i++) {
        kg_launch *launch = &trace->launches.items[i];
        launch->step = (uint32_t)trace->steps.count + 1;
        if (launch->start == KG_NO_TIME)
            continue;
        span.start = span.start == KG_NO_TIME ? launch->start : KG_MIN(span.start, launch->start);
        span.end = KG_MAX(span.end, launch->start + (launch->flags ? 0 : launch->duration));
    }
    if (trace->steps.count && KG_LAST(trace->steps).start != KG_NO_TIME)
        KG_LAST(trace->steps).end = KG_MAX(KG_LAST(trace->steps).end, span.start);
    KG_PUSH(trace->steps, span);
}

bool kg_infer_steps(kg_trace *trace, const kg_ids *work) {
    sequence all = sequence_of(trace, work);
    kg_ids positions = {0};
    cut best = best_cut(&all, trace->catalog.kernels.count, &positions);
    bool found = cover(&best) && (double)cover(&best) >= LEAST_COVER * (double)all.count;
    if (found) {
        find_positions(&all, best.anchor, &positions);
        found = positions.count && !is_one_phase(trace, &all, &best, positions.items[best.first] - best.lead);
    }
    for (size_t i = best.first; found && i <= best.last; i += best.stride) {
        size_t begin = positions.items[i] - best.lead;
        size_t end = i < best.last ? work->items[positions.items[i + best.stride] - best.lead]
                                   : work->items[begin + best.length - 1] + 1;
        add_step(trace, work->items[begin], end);
    }
    KG_FREE(positions);
    free(all.kernels);
    free(all.sums);
    return found;
}
