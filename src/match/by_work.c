/* Pairs what names left over, and what changed its call count, by the work that it does.
 *
 * In order: by place; by the operator or range under which launches were traded, unless it spans most of
 * the program; by family, where tile, architecture or template numbers differ but types, transposition and
 * booleans agree; without an order, by shared words and then equal call counts. Communication never pairs
 * with compute, and copies pair by direction. Under a `forbid`, a row stops growing at 256 kernels. */
#include <math.h>

#include "match/keys.h"
#include "match/likeness.h"
#include "match/units.h"

static bool is_open(const kg_unit *unit) {
    return unit->free && kg_unit_changed(unit) && !unit->linked;
}

/* Launches must have moved from one of them to another. */
static bool traded_launches(const kg_units *units, const kg_ids *ids) {
    bool gains = false, loses = false;
    KG_EACH (id, *ids) {
        gains |= units->items[*id].gains;
        loses |= units->items[*id].loses;
    }
    return ids->count > 1 && gains && loses;
}

static void link_traders(kg_units *units, kg_buckets *buckets, const char *reason) {
    KG_EACH (ids, *buckets)
        if (traded_launches(units, ids))
            kg_link_units(units, ids->items, ids->count, reason);
    kg_buckets_free(buckets);
}

/* A unit's operator is the one under which its call count moved most. */
static uint32_t *changed_operators(const kg_units *units) {
    const kg_graph *graph = units->graph;
    kg_intern uses = {0};
    kg_doubles changes = {0};
    for (size_t i = 0; i < graph->runs.count; i++) {
        const kg_graph_run *run = &graph->runs.items[i];
        double weight = (run->side ? 1 : -1) / units->lengths[i] / (double)graph->run_counts[run->side];
        KG_EACH (series, run->profile->series) {
            uint32_t use[] = {kg_unit_of_series(units, run, series), run->ops[series->op]};
            if (use[0] == KG_NO_ID || !is_open(&units->items[use[0]]))
                continue;
            uint32_t id = kg_intern_add(&uses, KG_BYTES_OF(use));
            if (id >= changes.count)
                KG_PUSH(changes, 0);
            changes.items[id] += weight * (double)series->calls;
        }
    }
    uint32_t *ops = KG_NEW(uint32_t, units->count);
    double *largest = KG_NEW(double, units->count);
    for (size_t id = 0; id < changes.count; id++) {
        const uint32_t *use = (const void *)uses.keys.items[id].data;
        if (fabs(changes.items[id]) >= largest[use[0]]) {
            largest[use[0]] = fabs(changes.items[id]);
            ops[use[0]] = use[1];
        }
    }
    free(largest);
    KG_FREE(changes);
    kg_intern_free(&uses);
    return ops;
}

static void pair_by_operator(kg_units *units) {
    uint32_t *ops = changed_operators(units);
    kg_buckets buckets = {0};
    for (uint32_t id = 0; id < units->count; id++)
        if (!units->broad_ops[ops[id]])
            kg_buckets_add(&buckets, units->items[id].class, KG_BYTES_OF(ops[id]), id);
    KG_EACH (ids, buckets)
        if (traded_launches(units, ids))
            kg_link_units(units, ids->items, ids->count, kg_launched_by(units, ops[ids->items[0]]));
    kg_buckets_free(&buckets);
    free(ops);
}

/* An autotuner picks each layer's convolution anew in every process, winning here and losing there, so all
 * of those swaps are one pair. Other families only take up what has no pair yet. */
static void pair_by_family(kg_units *units) {
    kg_buckets families = {0}, convolutions = {0};
    kg_key key = {0};
    for (uint32_t id = 0; id < units->count; id++) {
        const kg_unit *unit = &units->items[id];
        if (!unit->free || !kg_unit_changed(unit))
            continue;
        kg_str family = kg_make_family_key(&key, units->graph->nodes.items[unit->node].named.clean);
        if (kg_str_is(family, KG_CONVOLUTIONS))
            kg_buckets_add(&convolutions, unit->class, family, id);
        else if (family.len && !unit->linked)
            kg_buckets_add(&families, unit->class, family, id);
    }
    kg_buf_free(&key.text);
    link_traders(units, &convolutions, "the library chose other convolution kernels");
    link_traders(units, &families, "variants of one kernel that differ in their tuning");
}

/* Pageable memory became pinned, or another profiler named the copy. */
static void pair_copies(kg_units *units) {
    kg_buckets buckets = {0};
    for (uint32_t id = 0; id < units->count; id++) {
        const kg_node *node = &units->graph->nodes.items[units->items[id].node];
        if (node->named.kind != KG_KIND_COPY || node->alone || node->group != KG_NO_ID ||
            !kg_unit_changed(&units->items[id]))
            continue;
        kg_direction direction = kg_copy_direction(node->named.clean);
        if (direction != KG_COPY_OTHER)
            kg_buckets_add(&buckets, direction, KG_STR(""), id);
    }
    link_traders(units, &buckets, "copies in the same direction");
}

/* Summaries have no order, and a step's order lacks the kernels of the other steps. */
static void pair_unplaced(kg_units *units) {
    kg_graph *graph = units->graph;
    bool ordered = true;
    KG_EACH (run, graph->runs)
        ordered &= run->profile->order.count > 0;
    kg_ids left = {0};
    KG_EACH (unit, *units)
        if (unit->free && !kg_is_paired(graph, unit->node) && !(ordered && unit->in_order))
            KG_PUSH(left, unit->node);
    kg_pair_alike(graph, &left, KG_MATCH_REPLACED);

    kg_buckets by_calls = {0};
    KG_EACH (node, left) {
        uint32_t id = units->of_node[*node];
        size_t run = graph->nodes.items[*node].side == KG_BASELINE ? 0 : graph->run_counts[KG_BASELINE];
        double calls = round(units->calls[run * units->count + id] / units->lengths[run]);
        if (!kg_is_paired(graph, *node))
            kg_buckets_add(&by_calls, units->items[id].class, KG_BYTES_OF(calls), id);
    }
    link_traders(units, &by_calls, "the same call count, on one side only");
    KG_FREE(left);
}

/* A compiler that fuses anew also moves kernels, so a renamed one can miss its place. It still has a similar
 * name and as many calls as a kernel that only the other side has, which may be part of a swap by now. */
static void pair_moved(kg_units *units) {
    kg_graph *graph = units->graph;
    kg_buckets by_calls = {0};
    for (uint32_t id = 0; id < units->count; id++) {
        size_t first_candidate = graph->run_counts[KG_BASELINE];
        double before = units->calls[id], after = units->calls[first_candidate * units->count + id];
        double calls = round(before + after / units->lengths[first_candidate]);
        if (units->items[id].free && (before > 0) != (after > 0))
            kg_buckets_add(&by_calls, units->items[id].class, KG_BYTES_OF(calls), units->items[id].node);
    }
    KG_EACH (nodes, by_calls)
        kg_pair_alike(graph, nodes, KG_MATCH_REPLACED);
    kg_buckets_free(&by_calls);
}

void kg_pair_by_work(kg_graph *graph) {
    kg_units units = kg_units_of(graph);
    bool changed = false;
    KG_EACH (unit, units)
        changed |= kg_unit_changed(unit);
    if (changed) {
        kg_pair_by_place(&units);
        pair_by_operator(&units);
        pair_by_family(&units);
        pair_copies(&units);
        pair_unplaced(&units);
        pair_moved(&units);
    }
    kg_units_free(&units);
}
