#include "ingest/folders/second_views.h"

#include "base/hash.h"
#include "ingest/digest/digest.h"
#include "ingest/folders/join.h"
#include "ingest/work.h"

enum { REACH = 64 }; /* earlier parts that each is compared with */
enum { PAGE_BITS = 64 };
/* Nsight Compute prints a time as 1.23 ms, which is off by up to one part in this many. */
enum { PAGE_PRECISION = 200 };

bool kg_is_second_view(const kg_part *a, const kg_part *b) {
    const kg_origin *one = &a->profile->origin, *other = &b->profile->origin;
    if (one->rank != other->rank || (a->from_snapshot && b->from_snapshot) ||
        (one->process != other->process && one->process != KG_UNKNOWN && other->process != KG_UNKNOWN))
        return false;
    return (a->twin != b->twin || a->from_snapshot != b->from_snapshot ||
            !kg_str_equal(one->format, other->format)) &&
           kg_same_work(&a->profile->catalog, &b->profile->catalog, KG_MAX(one->tick_ns, other->tick_ns));
}

/* A bit for the kind of export, told by its layout and its metrics; 0 for any other part. */
static uint64_t page_of(const kg_part *part, kg_intern *kinds) {
    const kg_profile *profile = part->profile;
    if (profile->origin.metric.disturbance != KG_REPLAYED || part->from_snapshot)
        return 0;
    uint64_t kind[] = {0, (uint64_t)part->richness, (uint64_t)profile->origin.tick_ns};
    KG_EACH (counter, profile->catalog.counters)
        kind[0] += counter->kernel ? 0 : kg_hash(kg_text_at(&profile->catalog, counter->name));
    return UINT64_C(1) << kg_intern_add(kinds, KG_BYTES_OF(kind)) % PAGE_BITS;
}

/* Repeats in containers share a process id and may agree as closely, so a run takes each page only once. */
static bool is_other_page(const kg_part *a, const kg_part *b) {
    const kg_origin *one = &a->profile->origin, *other = &b->profile->origin;
    if (!a->pages || !b->pages || a->pages & b->pages || one->process != other->process ||
        one->rank != other->rank)
        return false;
    kg_kernel work = kg_work_totals(&a->profile->catalog);
    int64_t rounding = work.total / (int64_t)KG_MAX(work.calls, 1) / PAGE_PRECISION;
    return kg_same_work(&a->profile->catalog, &b->profile->catalog, one->tick_ns + other->tick_ns + rounding);
}

static size_t count_kernels(const kg_part *part) {
    return part->profile->catalog.kernel_ids[KG_KIND_KERNEL].count;
}

/* Whether `some` is an export of a few of the kernels that `all` has, from the same report. */
static bool is_excerpt(const kg_part *some, const kg_part *all) {
    const kg_origin *one = &some->profile->origin, *other = &all->profile->origin;
    if (!some->pages || !all->pages || one->process != other->process || one->rank != other->rank ||
        count_kernels(some) >= count_kernels(all))
        return false;
    KG_EACH (kernel, some->profile->catalog.kernels) {
        const kg_kernel *same = kg_kernel_named(all->profile, kernel->kind, kernel->name);
        int64_t rounding =
            kernel->total / PAGE_PRECISION + (int64_t)kernel->calls * (one->tick_ns + other->tick_ns);
        if (!same || same->calls != kernel->calls || llabs(same->total - kernel->total) > rounding)
            return false;
    }
    return true;
}

/* Replaying is slow, so kernels are often profiled or exported one at a time. Those are no repeats. */
static bool has_other_kernels(const kg_part *a, const kg_part *b) {
    return a->pages && b->pages && a->profile->origin.rank == b->profile->origin.rank &&
           kg_shared_work(&a->profile->catalog, &b->profile->catalog) == 0;
}

static void add_kernels(kg_part *kept, kg_part *more) {
    kg_profile *run = kept->profile;
    kg_profile_merge(run, more->profile);
    run->ranks.items[0].compute += KG_LAST(run->ranks).compute;
    run->ranks.items[0].communication += KG_LAST(run->ranks).communication;
    run->ranks.count = 1;
    kg_part_drop(more);
}

/* After the pages of each export have been joined. */
static void join_exports(kg_parts *parts) {
    for (size_t i = 0; i < parts->count; i++) {
        kg_part *part = &parts->items[i];
        for (size_t back = KG_MIN(i, (size_t)REACH); part->profile && back; back--) {
            kg_part *earlier = part - back;
            if (earlier->profile && kg_str_equal(earlier->bundle->folder, part->bundle->folder) &&
                has_other_kernels(earlier, part))
                add_kernels(earlier, part);
        }
    }
}

static bool is_richer(const kg_part *a, const kg_part *b) {
    if (a->richness != b->richness)
        return a->richness > b->richness;
    return a->profile->origin.tick_ns < b->profile->origin.tick_ns;
}

static void absorb(kg_part *kept, kg_part *view) {
    kg_join_counters(&kept->profile->catalog, &view->profile->catalog);
    kg_join_devices(&kept->profile->catalog, &view->profile->catalog);
    kept->pages |= view->pages;
    kg_part_drop(view);
}

void kg_drop_second_views(kg_parts *parts) {
    kg_intern kinds = {0};
    for (size_t i = 0; i < parts->count; i++) {
        kg_part *part = &parts->items[i];
        part->pages = page_of(part, &kinds);
        for (size_t back = 1; part->profile && back <= KG_MIN(i, (size_t)REACH); back++) {
            kg_part *earlier = part - back;
            if (!earlier->profile || !kg_str_equal(earlier->bundle->folder, part->bundle->folder))
                continue;
            bool has_more = is_excerpt(earlier, part), has_less = is_excerpt(part, earlier);
            if (!has_more && !has_less && !kg_is_second_view(earlier, part) && !is_other_page(earlier, part))
                continue;
            if (has_more || (!has_less && is_richer(part, earlier)))
                absorb(part, earlier);
            else
                absorb(earlier, part);
        }
    }
    kg_intern_free(&kinds);
    join_exports(parts);
    kg_parts_compact(parts);
}
