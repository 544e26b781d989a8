/* Variants of one name pair by launch bound, shared memory and size, and the worst pair is the row. Code
 * is the same when resources, instructions and callees are, wherever symbols lie. A line number in an
 * assert, or the place of a __constant__ array that is indexed at run time, is part of the instructions. */
#include "analysis/code/variants.h"

#include <math.h>

#include "model/occupancy.h"

void kg_index_variant(kg_variant_index *index, kg_str key, const kg_compiled_kernel *kernel) {
    uint32_t id = kg_intern_add(&index->keys, key);
    if (id == index->lists.count)
        KG_PUSH(index->lists, (kg_variants){0});
    KG_PUSH(index->lists.items[id], kernel);
}

bool kg_find_variants(const kg_variant_index *index, kg_str key, kg_variants *found) {
    uint32_t id = kg_intern_find(&index->keys, key);
    if (id == KG_NO_ID)
        return false;
    KG_EACH (kernel, index->lists.items[id])
        KG_PUSH(*found, *kernel);
    return true;
}

void kg_variant_index_free(kg_variant_index *index) {
    KG_EACH (list, index->lists)
        KG_FREE(*list);
    KG_FREE(index->lists);
    kg_intern_free(&index->keys);
}

/* A block of another size is a choice, and no loss. Registers that end a spill are well spent. */
static double occupancy_without_growth(const kg_resources *before, const kg_compiled_kernel *after) {
    kg_resources lean = after->uses;
    if (after->uses.scratch_bytes >= before->scratch_bytes) {
        lean.registers = KG_MIN(lean.registers, before->registers);
        lean.scalar_registers = KG_MIN(lean.scalar_registers, before->scalar_registers);
    }
    if (before->shared_bytes < lean.shared_bytes) {
        lean.shared_bytes = before->shared_bytes;
        lean.dynamic_shared_bytes = before->dynamic_shared_bytes;
    }
    return kg_occupancy_of(after->arch, &lean).percent;
}

kg_effect kg_effect_of(const kg_compiled_kernel *before, const kg_compiled_kernel *after) {
    const kg_resources *new = &after->uses;
    if (!before) {
        bool spills = new->scratch_bytes &&new->spills &&new->spills != KG_NOT_RECORDED;
        return spills ? (kg_effect){KG_EFFECT_MORE_SCRATCH, 100} : (kg_effect){KG_EFFECT_NONE};
    }
    const kg_resources *old = &before->uses;
    if (new->scratch_bytes > old->scratch_bytes)
        return (kg_effect){KG_EFFECT_MORE_SCRATCH,
                           100.0 * (new->scratch_bytes - old->scratch_bytes) /
                               (old->scratch_bytes ? old->scratch_bytes : new->scratch_bytes)};
    double had = kg_occupancy_of(before->arch, old).percent, has = kg_occupancy_of(after->arch, new).percent;
    if (has < had && has < occupancy_without_growth(old, after))
        return (kg_effect){KG_EFFECT_LESS_OCCUPANCY, 100 * (had - has) / had};
    return (kg_effect){has > had || new->scratch_bytes < old->scratch_bytes ? KG_EFFECT_BETTER
                                                                            : KG_EFFECT_NONE};
}

static const kg_compiled_kernel *kernel_at(const void *item) {
    return *(const kg_compiled_kernel *const *)item;
}

/* What a variant was configured with comes before what the compiler made of it. */
static int by_likeness(const void *left, const void *right) {
    const kg_compiled_kernel *a = kernel_at(left), *b = kernel_at(right);
    const uint64_t keys[][2] = {
        {a->uses.launch_bound, b->uses.launch_bound},   {a->uses.shared_bytes, b->uses.shared_bytes},
        {a->uses.code_bytes, b->uses.code_bytes},       {a->uses.registers, b->uses.registers},
        {a->uses.scratch_bytes, b->uses.scratch_bytes}, {a->fingerprint, b->fingerprint},
    };
    int order = kg_str_compare(kg_device_arch(a->arch), kg_device_arch(b->arch));
    for (size_t i = 0; !order && i < KG_COUNT(keys); i++)
        order = KG_ORDER(keys[i][0], keys[i][1]);
    return order;
}

/* Those of `own` that `other` lacks. Both are sorted. */
static kg_variants without(const kg_variants *own, const kg_variants *other) {
    kg_variants left = {0};
    size_t at = 0;
    KG_EACH (kernel, *own) {
        while (at < other->count && by_likeness(&other->items[at], kernel) < 0)
            at++;
        if (at == other->count || !kg_same_code(other->items[at], *kernel))
            KG_PUSH(left, *kernel);
    }
    return left;
}

static bool is_worse(kg_effect a, kg_effect b) {
    return a.kind != b.kind ? a.kind > b.kind : a.percent > b.percent;
}

static const kg_compiled_kernel *nearest(const kg_variants *gone, size_t *at,
                                         const kg_compiled_kernel *const *kernel) {
    while (*at + 1 < gone->count && by_likeness(&gone->items[*at], kernel) < 0)
        ++*at;
    for (size_t back = 0; gone->count && back <= KG_MIN(*at, 1); back++)
        if (kg_str_equal(kg_device_arch(gone->items[*at - back]->arch), kg_device_arch((*kernel)->arch)))
            return gone->items[*at - back];
    return NULL;
}

kg_code_change kg_compare_variants(kg_variants *before, kg_variants *after) {
    KG_SORT(*before, by_likeness);
    KG_SORT(*after, by_likeness);
    kg_variants gone = without(before, after), come = without(after, before);
    kg_code_change change = {gone.count || come.count ? KG_CODE_CHANGED : KG_CODE_SAME};
    change.least_occupancy = NAN;
    KG_EACH (kernel, *after)
        change.least_occupancy =
            fmin(change.least_occupancy, kg_occupancy_of((*kernel)->arch, &(*kernel)->uses).percent);
    if (!come.count && after->count) /* the variants that are left are as they were */
        change.kernels[0] = change.kernels[1] = KG_LAST(*after);
    else if (!come.count && before->count)
        change.kernels[0] = KG_LAST(*before);
    kg_effect worst = {KG_EFFECT_BETTER, -1};
    for (size_t i = 0, at = 0; i < come.count; i++) {
        const kg_compiled_kernel *old =
            gone.count == come.count ? gone.items[i] : nearest(&gone, &at, &come.items[i]);
        kg_effect effect = kg_effect_of(old, come.items[i]);
        if (is_worse(effect, worst)) {
            worst = effect;
            change.kernels[0] = old;
            change.kernels[1] = come.items[i];
        }
    }
    KG_FREE(gone);
    KG_FREE(come);
    before->count = after->count = 0;
    return change;
}
