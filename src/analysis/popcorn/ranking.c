#include "analysis/popcorn/ranking.h"

static int largest_first(const void *left, const void *right) {
    const kg_ranked_pop *a = left, *b = right;
    int order = kg_decimal_compare(b->key, a->key);
    return order ? order : KG_ORDER(a->pop, b->pop);
}

kg_ranking kg_rank_pops(const kg_tally *tally) {
    kg_ranking rows = {0};
    const kg_pops *pops = tally->keep_events ? &tally->events : &tally->by_name;
    KG_EACH (pop, *pops)
        KG_PUSH(rows, (kg_ranked_pop){pop->duration, pop});
    KG_SORT(rows, largest_first);
    return rows;
}

kg_ranking kg_rank_differences(const kg_tally *first, const kg_tally *second, size_t *other_calls) {
    kg_ranking rows = {0};
    *other_calls = 0;
    KG_EACH (pop, first->by_name) {
        uint32_t id = kg_intern_find(&second->names, pop->name);
        if (id == KG_NO_ID)
            continue;
        const kg_pop *twin = &second->by_name.items[id];
        KG_PUSH(rows, (kg_ranked_pop){kg_decimal_difference(pop->duration, twin->duration), pop});
        *other_calls += pop->calls != twin->calls;
    }
    KG_SORT(rows, largest_first);
    return rows;
}

kg_ranking kg_rank_one_sided(const kg_tally *own, const kg_tally *other, kg_decimal *total) {
    kg_ranking alone = {0};
    *total = (kg_decimal){0};
    KG_EACH (pop, own->by_name)
        if (kg_intern_find(&other->names, pop->name) == KG_NO_ID) {
            KG_PUSH(alone, (kg_ranked_pop){pop->duration, pop});
            *total = kg_decimal_sum(*total, pop->duration);
        }
    KG_SORT(alone, largest_first);
    return alone;
}
