#include "match/pairing.h"

#include "match/names.h"

void kg_pair_kernels(const kg_runs *baseline, const kg_runs *candidate, const kg_pairing_rules *rules,
                     kg_arena *arena, kg_pairs *pairs) {
    const kg_runs *sides[] = {baseline, candidate};
    for (kg_kind kind = 0; kind < KG_KIND_COUNT; kind++) {
        size_t first = pairs->count;
        kg_intern names = {0};
        for (int side = 0; side < KG_SIDES; side++) {
            kg_intern seen = {0};
            KG_EACH (profile, sides[side]->profiles)
                KG_EACH (kernel, (*profile)->catalog.kernels) {
                    size_t known = seen.keys.count;
                    if (kernel->kind != kind || !kernel->calls || kg_intern_add(&seen, kernel->name) < known)
                        continue;
                    kg_named named = {kernel->name, kg_clean_name(arena, kernel->name), kind};
                    kg_pairing_hint hint = {0};
                    if (rules && rules->hint)
                        hint = rules->hint(rules->context, side, &named);
                    kg_str name = hint.group.len ? kg_arena_copy(arena, hint.group) : named.clean;
                    size_t at = first + kg_intern_add(&names, name);
                    if (at == pairs->count)
                        KG_PUSH(*pairs, (kg_pair){.name = name, .kind = kind});
                    KG_PUSH(pairs->items[at].members[side], named);
                }
            kg_intern_free(&seen);
        }
        kg_intern_free(&names);
    }
    KG_EACH (pair, *pairs) {
        pair->match = !pair->members[KG_BASELINE].count    ? KG_MATCH_ADDED
                      : !pair->members[KG_CANDIDATE].count ? KG_MATCH_REMOVED
                                                           : KG_MATCH_EXACT;
        pair->reason = pair->match == KG_MATCH_EXACT ? "same name" : "on one side only";
    }
}

void kg_pairs_free(kg_pairs *pairs) {
    KG_EACH (pair, *pairs) {
        KG_FREE(pair->members[KG_BASELINE]);
        KG_FREE(pair->members[KG_CANDIDATE]);
    }
    KG_FREE(*pairs);
}
