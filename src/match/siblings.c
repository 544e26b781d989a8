#include "match/siblings.h"

#include <math.h>

#include "match/words.h"

/* How far the alignment looks beyond the difference in number, and the most that keeps it linear. */
enum { SLACK = 16, WIDEST_BAND = 512 };
/* Costs, where leaving one kernel unpaired is 1. A new number must cost more than timing noise. */
#define NEW_NUMBER 0.15
#define OTHER_FIGURE 0.6
#define OTHER_TIME 1.0

typedef struct {
    const kg_node *node;
    uint32_t id, suggested;
    double log_time; /* of a launch */
    double calls;    /* against the usual count in its family */
} sibling;

typedef KG_VEC(sibling) siblings;

/* Captures may differ in length, so calls count against the family's commonest count. */
static double usual_calls(const kg_graph *graph, const uint32_t *ids, size_t count) {
    double usual = 1;
    for (size_t i = 0, lead = 0; i < count; i++) { /* a majority vote */
        double calls = graph->nodes.items[ids[i]].calls;
        if (!lead)
            usual = calls;
        lead = calls == usual ? lead + 1 : lead - 1;
    }
    return usual;
}

static void match_by_fingerprint(const kg_graph *graph, const kg_ids *family, uint32_t *partners,
                                 bool needs_shape) {
    kg_buckets alike = {0};
    KG_EACH (id, *family) {
        const kg_node *node = &graph->nodes.items[*id];
        uint64_t print[] = {node->shapes, node->op,
                            needs_shape ? 0
                                        : (uint64_t)(node->calls / (double)graph->run_counts[node->side])};
        if (partners[*id] == KG_NO_ID && (node->shapes || !needs_shape))
            kg_buckets_add(&alike, 0, KG_BYTES_OF(print), *id);
    }
    KG_EACH (ids, alike)
        if (ids->count == 2 && kg_count_baseline(graph, ids) == 1) {
            partners[ids->items[0]] = ids->items[1];
            partners[ids->items[1]] = ids->items[0];
        }
    kg_buckets_free(&alike);
}

void kg_match_unique_siblings(const kg_graph *graph, const kg_ids *family, uint32_t *partners) {
    match_by_fingerprint(graph, family, partners, true);
    if (!kg_is_sampled(&graph->metric))
        match_by_fingerprint(graph, family, partners, false);
}

/* fusion, fusion_2, fusion_10 */
static int compare_numbered(const void *left, const void *right) {
    const sibling *x = left, *y = right;
    kg_str a = x->node->named.clean, b = y->node->named.clean;
    while (a.len && b.len) {
        if (kg_is_digit(a.data[0]) && kg_is_digit(b.data[0])) {
            kg_str m = kg_str_take_digits(&a), n = kg_str_take_digits(&b);
            if (!kg_str_equal(m, n))
                return m.len != n.len ? KG_ORDER(m.len, n.len) : kg_str_compare(m, n);
        } else if (a.data[0] != b.data[0]) {
            return KG_ORDER((unsigned char)a.data[0], (unsigned char)b.data[0]);
        } else {
            a = (kg_str){a.data + 1, a.len - 1};
            b = (kg_str){b.data + 1, b.len - 1};
        }
    }
    return a.len != b.len ? KG_ORDER(a.len, b.len) : KG_ORDER(x->id, y->id);
}

static double cost_of_pair(const sibling *a, const sibling *b) {
    int differences = (a->node->shapes && b->node->shapes && a->node->shapes != b->node->shapes) +
                      (a->node->op && b->node->op && a->node->op != b->node->op) +
                      (fabs(a->calls - b->calls) > 0.1 * a->calls);
    double time = fabs(a->log_time - b->log_time);
    return OTHER_FIGURE * differences + KG_MIN(time, OTHER_TIME) + (a->suggested == b->id ? 0 : NEW_NUMBER);
}

enum { PAIR, SKIP_SHORTER, SKIP_LONGER };

/* The cheapest pairing that keeps both orders. Cell `at` of row i stands for j = i + at - SLACK. */
static void align(const siblings *shorter, const siblings *longer, uint32_t *partners) {
    size_t band = longer->count - shorter->count + 2 * SLACK + 1;
    if (band > WIDEST_BAND || !shorter->count)
        return;
    unsigned char *moves = KG_NEW(unsigned char, (shorter->count + 1) * band);
    double *costs = KG_NEW(double, band + 1);
    for (size_t at = 0; at <= band; at++)
        costs[at] = at < SLACK || at == band ? INFINITY : (double)(at - SLACK);
    for (size_t i = 1; i <= shorter->count; i++)
        for (size_t at = i < SLACK ? SLACK - i : 0; at < band && i + at - SLACK <= longer->count; at++) {
            size_t j = i + at - SLACK;
            double options[] = {j ? costs[at] + cost_of_pair(&shorter->items[i - 1], &longer->items[j - 1])
                                  : INFINITY,
                                costs[at + 1] + 1, at && j ? costs[at - 1] + 1 : INFINITY};
            unsigned char best = options[SKIP_SHORTER] < options[PAIR] ? SKIP_SHORTER : PAIR;
            best = options[SKIP_LONGER] < options[best] ? SKIP_LONGER : best;
            costs[at] = options[best];
            moves[i * band + at] = best;
        }
    for (size_t i = shorter->count, j = longer->count; i && j;) {
        unsigned char move = moves[i * band + (j + SLACK - i)];
        i -= move != SKIP_LONGER;
        j -= move != SKIP_SHORTER;
        if (move == PAIR) {
            partners[shorter->items[i].id] = longer->items[j].id;
            partners[longer->items[j].id] = shorter->items[i].id;
        }
    }
    free(costs);
    free(moves);
}

void kg_realign_siblings(const kg_graph *graph, const kg_ids *family, uint32_t *partners) {
    size_t split = kg_count_baseline(graph, family);
    double usual[KG_SIDES] = {usual_calls(graph, family->items, split),
                              usual_calls(graph, family->items + split, family->count - split)};
    uint32_t *suggested = KG_NEW(uint32_t, family->count);
    for (size_t i = 0; i < family->count; i++) {
        suggested[i] = partners[family->items[i]];
        partners[family->items[i]] = KG_NO_ID;
    }
    match_by_fingerprint(graph, family, partners, true);

    bool sampled = kg_is_sampled(&graph->metric);
    siblings sides[KG_SIDES] = {{0}};
    for (size_t i = 0; i < family->count; i++) {
        uint32_t id = family->items[i];
        const kg_node *node = &graph->nodes.items[id];
        double time = node->time / (sampled ? (double)graph->run_counts[node->side] : node->calls);
        if (partners[id] == KG_NO_ID)
            KG_PUSH(sides[node->side], (sibling){node, id, suggested[i], log1p(time),
                                                 sampled ? 1 : node->calls / usual[node->side]});
    }
    KG_SORT(sides[KG_BASELINE], compare_numbered);
    KG_SORT(sides[KG_CANDIDATE], compare_numbered);
    int longer = sides[KG_CANDIDATE].count > sides[KG_BASELINE].count;
    align(&sides[!longer], &sides[longer], partners);

    KG_EACH (left, sides[KG_BASELINE])
        if (partners[left->id] == KG_NO_ID && left->suggested != KG_NO_ID &&
            partners[left->suggested] == KG_NO_ID) {
            partners[left->id] = left->suggested;
            partners[left->suggested] = left->id;
        }
    KG_FREE(sides[KG_BASELINE]);
    KG_FREE(sides[KG_CANDIDATE]);
    free(suggested);
}
