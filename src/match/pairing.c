#include "match/pairing.h"

#include "base/buffer.h"
#include "match/by_arch.h"
#include "match/graph.h"

static void run_stages(kg_graph *graph) {
    /* People chose a benchmark's name, and its numbers are the input's size. */
    if (graph->metric.of_suite) {
        kg_pair_equal_names(graph);
        return;
    }
    kg_pair_drifted_names(graph);
    if (graph->metric.varies == KG_VARIES_NEVER) /* nothing ran, so only names can tell */
        return;
    if (kg_is_sampled(&graph->metric))
        kg_pair_sampled(graph);
    else
        kg_pair_by_work(graph);
}

static int compare_members(const void *a, const void *b) {
    return kg_str_compare(((const kg_named *)a)->raw, ((const kg_named *)b)->raw);
}

static bool same_members(const kg_pair *pair) {
    size_t count = pair->members[KG_BASELINE].count;
    for (size_t i = 0; i < count && count == pair->members[KG_CANDIDATE].count; i++)
        if (compare_members(&pair->members[KG_BASELINE].items[i], &pair->members[KG_CANDIDATE].items[i]))
            return false;
    return count == pair->members[KG_CANDIDATE].count;
}

static void settle_match(kg_pair *pair, const kg_node *root, kg_arena *arena) {
    size_t before = pair->members[KG_BASELINE].count, after = pair->members[KG_CANDIDATE].count;
    pair->match = root->match;
    pair->reason = root->reason;
    if (!before || !after) {
        pair->match = before ? KG_MATCH_REMOVED : KG_MATCH_ADDED;
        pair->reason = before ? "only in the baseline" : "only in the candidate";
    } else if (root->group != KG_NO_ID) {
        pair->match = same_members(pair)    ? KG_MATCH_EXACT
                      : before + after == 2 ? KG_MATCH_RENAMED
                                            : KG_MATCH_REPLACED;
        pair->reason = "the policy pairs them";
    } else if (root->match == KG_MATCH_EXACT && !same_members(pair)) {
        pair->match = KG_MATCH_RENAMED;
        pair->reason =
            before == after ? "the same name, spelled differently" : "parts or spellings of one function";
    } else if (root->match == KG_MATCH_REPLACED && before + after > 2) {
        pair->reason = kg_arena_printf(arena, "%s (%zu before, %zu after)", root->reason, before, after);
    }
}

/* The baseline names a pair, since that is what every pull request shares. A kernel that went says more
 * about the pair than one that stays. `stays` is by name. */
static bool names_it_better(const kg_node *nodes, const bool *stays, const kg_node *node,
                            const kg_node *than) {
    if (node->side != than->side)
        return node->side == KG_BASELINE;
    if (stays[node->name] != stays[than->name])
        return stays[than->name];
    if (node->lead == than->lead) /* the function before its cold part */
        return node->named.clean.len < than->named.clean.len;
    return nodes[node->lead].time > nodes[than->lead].time;
}

static kg_pair pair_of(kg_graph *graph, const bool *stays, uint32_t root) {
    const kg_node *nodes = graph->nodes.items, *namer = &nodes[root];
    kg_pair pair = {.kind = nodes[root].named.kind};
    uint32_t id = root;
    do {
        KG_PUSH(pair.members[nodes[id].side], nodes[id].named);
        if (names_it_better(nodes, stays, &nodes[id], namer))
            namer = &nodes[id];
    } while ((id = nodes[id].next) != root);
    for (int side = 0; side < KG_SIDES; side++)
        KG_SORT(pair.members[side], compare_members);
    pair.name = nodes[root].group == KG_NO_ID
                    ? namer->named.clean
                    : kg_arena_copy(graph->arena, graph->groups.keys.items[nodes[root].group]);
    settle_match(&pair, &nodes[root], graph->arena);
    return pair;
}

static void make_name_unique(kg_pair *pair, kg_intern *taken, kg_arena *arena) {
    kg_buf name = {0};
    kg_buf_add(&name, pair->name);
    size_t known = taken->keys.count;
    for (unsigned copy = 1; kg_intern_add(taken, kg_buf_str(&name)) < known; copy++) {
        kg_buf_set_len(&name, pair->name.len);
        if (copy == 1 && pair->match == KG_MATCH_ADDED)
            kg_buf_lit(&name, " (new)");
        else
            kg_buf_printf(&name, " (%u)", copy + 1);
    }
    if (name.len != pair->name.len)
        pair->name = kg_arena_copy(arena, kg_buf_str(&name));
    kg_buf_free(&name);
}

void kg_pair_kernels(const kg_runs *baseline, const kg_runs *candidate, const kg_pairing_rules *rules,
                     kg_arena *arena, kg_pairs *pairs) {
    if (baseline->profiles.count && kg_is_compiled(baseline->profiles.items[0])) {
        kg_pair_by_arch((const kg_runs *[]){baseline, candidate}, rules, arena, pairs);
        return;
    }
    kg_graph graph;
    kg_graph_build(&graph, (const kg_runs *[]){baseline, candidate}, rules, arena);
    if (graph.run_counts[KG_BASELINE] && graph.run_counts[KG_CANDIDATE])
        run_stages(&graph);
    bool *stays = KG_ARENA_NEW(&graph.scratch, bool, graph.names.keys.count);
    KG_EACH (node, graph.nodes)
        stays[node->name] |= node->side == KG_CANDIDATE;
    kg_intern taken[KG_KIND_COUNT] = {0};
    for (int grouped = 1; grouped >= 0; grouped--) /* the policy's labels have the first claim on a name */
        for (uint32_t id = 0; id < graph.nodes.count; id++)
            if (kg_root(&graph, id) == id && (graph.nodes.items[id].group != KG_NO_ID) == grouped) {
                kg_pair pair = pair_of(&graph, stays, id);
                make_name_unique(&pair, &taken[pair.kind], arena);
                KG_PUSH(*pairs, pair);
            }
    for (size_t kind = 0; kind < KG_KIND_COUNT; kind++)
        kg_intern_free(&taken[kind]);
    kg_graph_free(&graph);
}

void kg_pairs_free(kg_pairs *pairs) {
    KG_EACH (pair, *pairs) {
        KG_FREE(pair->members[KG_BASELINE]);
        KG_FREE(pair->members[KG_CANDIDATE]);
    }
    KG_FREE(*pairs);
}
