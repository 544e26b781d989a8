#include "match/units.h"

#include <math.h>

#include "match/names.h"
#include "model/sizes.h"

/* Warm-up and a cut-off step keep counts from scaling exactly with the length of a capture. */
#define SCALING_ERROR 0.02
/* Set-up kernels run once or twice, however long the capture is. */
enum { FEWEST_REPEATS = 3, FEWEST_IN_BROAD_OP = 4, OP_WIDTH = 48 };

static int compare_doubles(const void *a, const void *b) {
    return KG_ORDER(*(const double *)a, *(const double *)b);
}

static bool scales(double calls, double first_calls, double length) {
    double expected = first_calls * length;
    double slack = length == 1 ? 0.5 : fmax(length, 1) / 2 + SCALING_ERROR * expected;
    return fabs(calls - expected) <= slack;
}

/* The ratio of call counts that most kernels share, or else that of the steps. */
static double length_of(const kg_units *units, size_t run) {
    const double *first = units->calls, *calls = units->calls + run * units->count;
    kg_doubles ratios = {0};
    for (size_t i = 0; i < units->count; i++)
        if (first[i] > 0 && calls[i] > 0 && fmax(first[i], calls[i]) >= FEWEST_REPEATS &&
            units->graph->nodes.items[units->items[i].node].named.kind != KG_KIND_API)
            KG_PUSH(ratios, calls[i] / first[i]);
    KG_SORT(ratios, compare_doubles);
    double median = ratios.count ? ratios.items[ratios.count / 2] : 1;
    size_t agreeing = 0;
    KG_EACH (ratio, ratios)
        agreeing += fabs(*ratio - median) <= SCALING_ERROR * median;
    bool agreed = agreeing >= 2 && 2 * agreeing > ratios.count;
    KG_FREE(ratios);
    double steps = kg_step_count(units->graph->runs.items[run].profile);
    double first_steps = kg_step_count(units->graph->runs.items[0].profile);
    return agreed ? median : steps > 0 && first_steps > 0 ? steps / first_steps : 1;
}

static void find_changes(kg_units *units) {
    const kg_graph *graph = units->graph;
    for (size_t run = 0; run < graph->runs.count; run++) {
        const kg_catalog *catalog = &graph->runs.items[run].profile->catalog;
        double *calls = units->calls + run * units->count;
        for (size_t i = 0; i < catalog->kernels.count; i++)
            if (catalog->kernels.items[i].calls)
                calls[units->of_node[graph->runs.items[run].leads[i]]] +=
                    (double)catalog->kernels.items[i].calls;
        double length = units->lengths[run] = length_of(units, run);
        for (size_t i = 0; i < units->count; i++) {
            double first = units->calls[i];
            if (calls[i] == first || (calls[i] > 0 && first > 0 && scales(calls[i], first, length)))
                continue;
            units->items[i].gains |= calls[i] > first * length;
            units->items[i].loses |= calls[i] < first * length;
        }
    }
}

static void find_broad_ops(kg_units *units) {
    const kg_graph *graph = units->graph;
    size_t *launched = KG_NEW(size_t, graph->ops.keys.count + 1), steady = 0;
    KG_EACH (unit, *units)
        if (unit->free && !kg_unit_changed(unit)) {
            launched[graph->nodes.items[unit->node].op]++;
            steady++;
        }
    for (size_t op = 0; op <= graph->ops.keys.count; op++)
        units->broad_ops[op] = !op || (launched[op] >= FEWEST_IN_BROAD_OP && 2 * launched[op] > steady);
    free(launched);
}

kg_units kg_units_of(kg_graph *graph) {
    kg_units units = {graph, .of_node = KG_ARENA_NEW(&graph->scratch, uint32_t, graph->nodes.count)};
    KG_RESERVE(units, graph->nodes.count);
    uint64_t(*shapes)[KG_SIDES] = kg_alloc(graph->nodes.count, sizeof *shapes);
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const kg_node *node = &graph->nodes.items[id];
        uint32_t root = kg_root(graph, id); /* never after `id` */
        units.of_node[id] = root == id ? (uint32_t)units.count : units.of_node[root];
        if (root == id)
            KG_PUSH(units, (kg_unit){id, kg_node_class(node), .free = true});
        kg_unit *unit = &units.items[units.of_node[id]];
        unit->free &= kg_is_free(graph, node->lead);
        unit->in_order |= node->in_order;
        shapes[root][node->side] += node->shapes;
        unit->reshaped = shapes[root][0] && shapes[root][1] && shapes[root][0] != shapes[root][1];
    }
    free(shapes);
    units.calls = KG_ARENA_NEW(&graph->scratch, double, graph->runs.count *units.count);
    units.lengths = KG_ARENA_NEW(&graph->scratch, double, graph->runs.count);
    units.broad_ops = KG_ARENA_NEW(&graph->scratch, bool, graph->ops.keys.count + 1);
    find_changes(&units);
    find_broad_ops(&units);
    return units;
}

void kg_units_free(kg_units *units) {
    KG_FREE(*units);
}

uint32_t kg_unit_of_series(const kg_units *units, const kg_graph_run *run, const kg_series *series) {
    uint32_t lead = run->leads[series->kernel];
    return lead == KG_NO_ID ? KG_NO_ID : units->of_node[lead];
}

void kg_link_units(kg_units *units, const uint32_t *ids, size_t count, const char *reason) {
    kg_graph *graph = units->graph;
    uint32_t *nodes = KG_NEW(uint32_t, count), *sizes = KG_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const kg_node *root = &graph->nodes.items[kg_root(graph, nodes[i] = units->items[ids[i]].node)];
        sizes[i] = kg_set_size(root);
    }
    kg_join_all(graph, nodes, count, KG_MATCH_REPLACED, reason);
    for (size_t i = 0; i < count; i++) {
        const kg_node *root = &graph->nodes.items[kg_root(graph, nodes[i])];
        units->items[ids[i]].linked |= kg_set_size(root) > sizes[i];
    }
    free(nodes);
    free(sizes);
}

const char *kg_launched_by(const kg_units *units, uint32_t op) {
    kg_str shown;
    kg_shorten_names(&units->graph->scratch, &units->graph->ops.keys.items[op - 1], 1, OP_WIDTH, &shown);
    return kg_arena_printf(units->graph->arena, "launched by the same operator, %.*s", KG_FMT(shown));
}
