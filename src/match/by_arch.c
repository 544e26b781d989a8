#include "match/by_arch.h"

/* One side, as a run whose kernels are the symbols. */
typedef struct {
    kg_profile *symbols;
    KG_VEC(kg_strs) tagged; /* by symbol: its names in the runs */
    kg_intern seen, archs;
} untagged_side;

static void untag(const kg_runs *runs, untagged_side *side) {
    side->symbols = kg_profile_new(&(kg_origin){.metric.varies = KG_VARIES_NEVER});
    kg_catalog *catalog = &side->symbols->catalog;
    KG_EACH (run, runs->profiles)
        KG_EACH (kernel, (*run)->catalog.kernels) {
            size_t seen = side->seen.keys.count;
            if (kg_intern_add(&side->seen, kernel->name) < seen)
                continue;
            kg_str symbol = kernel->name;
            kg_intern_add(&side->archs, kg_take_arch_tag(&symbol));
            uint32_t id = kg_catalog_kernel(catalog, KG_KIND_KERNEL, symbol);
            if (id == side->tagged.count)
                KG_PUSH(side->tagged, (kg_strs){0});
            KG_PUSH(side->tagged.items[id], kernel->name);
            catalog->kernels.items[id].calls = 1;
            catalog->kernels.items[id].total = 1;
        }
}

static kg_pair part_for(const kg_pair *whole, kg_str arch, kg_arena *arena) {
    return (kg_pair){kg_str_of(kg_arena_printf(arena, "%.*s [%.*s]", KG_FMT(whole->name), KG_FMT(arch))),
                     whole->kind, whole->match, whole->reason};
}

static void part_by_arch(const kg_pair *whole, const untagged_side *sides, kg_arena *arena, kg_pairs *pairs) {
    kg_intern archs = {0};
    size_t first = pairs->count;
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, whole->members[side]) {
            uint32_t symbol =
                kg_catalog_find_kernel(&sides[side].symbols->catalog, KG_KIND_KERNEL, member->raw);
            KG_EACH (name, sides[side].tagged.items[symbol]) {
                kg_str bare = *name, arch = kg_take_arch_tag(&bare);
                size_t at = first + kg_intern_add(&archs, arch);
                if (at == pairs->count)
                    KG_PUSH(*pairs, part_for(whole, arch, arena));
                KG_PUSH(pairs->items[at].members[side], (kg_named){*name, member->clean, member->kind});
            }
        }
    for (size_t i = 0; i < archs.keys.count; i++)
        for (int side = 0; side < KG_SIDES; side++) {
            kg_pair *part = &pairs->items[first + i];
            if (part->members[side].count)
                continue;
            part->match = side == KG_BASELINE ? KG_MATCH_ADDED : KG_MATCH_REMOVED;
            part->reason = side == KG_BASELINE ? "only in the candidate" : "only in the baseline";
            part->on_other_archs = whole->members[side].count;
            part->arch_is_one_sided = kg_intern_find(&sides[side].archs, archs.keys.items[i]) == KG_NO_ID;
        }
    kg_intern_free(&archs);
}

void kg_pair_by_arch(const kg_runs *const runs[KG_SIDES], const kg_pairing_rules *rules, kg_arena *arena,
                     kg_pairs *pairs) {
    untagged_side sides[KG_SIDES] = {{0}};
    kg_runs plain[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++) {
        untag(runs[side], &sides[side]);
        plain[side] = (kg_runs){.profiles = {&sides[side].symbols, 1}};
    }
    kg_pairs wholes = {0};
    kg_pair_kernels(&plain[KG_BASELINE], &plain[KG_CANDIDATE], rules, arena, &wholes);
    KG_EACH (whole, wholes)
        part_by_arch(whole, sides, arena, pairs);
    kg_pairs_free(&wholes);
    for (int side = 0; side < KG_SIDES; side++) {
        KG_EACH (names, sides[side].tagged)
            KG_FREE(*names);
        KG_FREE(sides[side].tagged);
        kg_intern_free(&sides[side].seen);
        kg_intern_free(&sides[side].archs);
        kg_profile_free(sides[side].symbols);
    }
}
