/* Sampled functions have no launch order, and their call counts are only samples.
 *
 * They pair by shared words, helped by a shared caller; then by caller alone; then with a caller that
 * gained their time, as after inlining. Those that still came and went are one row, with all that have
 * under three samples a run. */
#include "match/likeness.h"

/* Any recording catches a few functions of the loader or the system once or twice, and the next one others.
 */
#define LEAST_SAMPLES 3

static kg_ids leftovers(kg_graph *graph, double least_samples) {
    kg_ids ids = {0};
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const kg_node *node = &graph->nodes.items[id];
        if (kg_is_free(graph, id) && !kg_is_paired(graph, id) &&
            node->calls >= least_samples * (double)graph->run_counts[node->side])
            KG_PUSH(ids, id);
    }
    return ids;
}

static void pair_by_caller(kg_graph *graph, const kg_ids *left) {
    kg_buckets by_caller = {0};
    KG_EACH (id, *left)
        if (graph->nodes.items[*id].op && !kg_is_paired(graph, *id))
            kg_buckets_add(&by_caller, graph->nodes.items[*id].op, KG_STR(""), *id);
    KG_EACH (ids, by_caller)
        kg_join_all(graph, ids->items, ids->count, KG_MATCH_REPLACED, "the same caller");
    kg_buckets_free(&by_caller);
}

static double time_in_a_run(const kg_graph *graph, uint32_t id) {
    if (id == KG_NO_ID)
        return 0;
    const kg_node *node = &graph->nodes.items[id];
    return node->time / (double)graph->run_counts[node->side];
}

/* A function that is missing on one side, where its caller took about as much more time. */
static void pair_inlined(kg_graph *graph, const kg_ids *left) {
    uint32_t(*callers)[KG_SIDES] = kg_alloc(graph->ops.keys.count + 1, sizeof *callers);
    memset(callers, 0xFF, (graph->ops.keys.count + 1) * sizeof *callers);
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        uint32_t op = kg_intern_find(&graph->ops, graph->nodes.items[id].named.raw);
        if (op != KG_NO_ID && kg_is_free(graph, graph->nodes.items[id].lead))
            callers[op + 1][graph->nodes.items[id].side] = graph->nodes.items[id].lead;
    }
    KG_EACH (id, *left) {
        const kg_node *node = &graph->nodes.items[*id];
        const uint32_t *caller = callers[node->op];
        double own = time_in_a_run(graph, *id);
        double gain = time_in_a_run(graph, caller[!node->side]) - time_in_a_run(graph, caller[node->side]);
        if (!kg_is_paired(graph, *id) && gain > own / 2 && gain < own * 2)
            kg_join(graph, *id, caller[!node->side], KG_MATCH_REPLACED,
                    "a function's time moved between it and its caller");
    }
    free(callers);
}

void kg_pair_sampled(kg_graph *graph) {
    kg_ids left = leftovers(graph, kg_counts_samples(&graph->metric) ? LEAST_SAMPLES : 0);
    kg_pair_alike(graph, &left, KG_MATCH_RENAMED);
    pair_by_caller(graph, &left);
    pair_inlined(graph, &left);
    KG_FREE(left);
    left = leftovers(graph, 0);
    kg_join_all(graph, left.items, left.count, KG_MATCH_REPLACED,
                "the functions that came and went, judged by their net");
    KG_FREE(left);
}
