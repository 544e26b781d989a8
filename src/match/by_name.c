/* Pairs by name, masking ever more of it. A masked name pairs only where it leaves one kernel a side.
 *
 * The masks, in order: the demangler's dialect ((int)128, 128ul); marks of the build (ABI namespaces,
 * .isra.0, hashes, OpenMP file ids); numbering (Inductor, XLA, lambdas); the signature. When a numbered
 * family gains or loses a name, equal numbers are not trusted: members with a grid and an operator of
 * their own pair first, and siblings.c aligns the rest, unless the family's size changed by more than 479. */
#include "match/keys.h"
#include "match/siblings.h"
#include "match/words.h"

typedef struct {
    kg_graph *graph;
    uint32_t *partners; /* by node; they stay open to change until the families are settled */
    kg_key keys[KG_SIDES];
} matcher;

static uint32_t *partners_by_name(const kg_graph *graph) {
    uint32_t *partners = KG_NEW(uint32_t, graph->nodes.count);
    uint32_t *in_baseline = KG_NEW(uint32_t, graph->names.keys.count); /* 1 + the node */
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const kg_node *node = &graph->nodes.items[id];
        partners[id] = KG_NO_ID;
        if (node->lead != id || node->group != KG_NO_ID)
            continue;
        if (node->side == KG_BASELINE) {
            in_baseline[node->name] = id + 1;
        } else if (in_baseline[node->name]) {
            partners[id] = in_baseline[node->name] - 1;
            partners[partners[id]] = id;
            in_baseline[node->name] = 0;
        }
    }
    free(in_baseline);
    return partners;
}

static kg_str shown_version(kg_str version) {
    return version.len ? kg_str_slice(version, 0, 40) : KG_STR("none");
}

static const char *why_renamed(matcher *m, uint32_t baseline, uint32_t candidate) {
    static const char *const reasons[KG_PART_COUNT] = {
        [KG_PART_COUNTER] = "the compiler's counter moved",
        [KG_PART_OPERATOR_ORDER] = "the fused operators are listed in another order",
        [KG_PART_ORDINAL] = "a lambda was renumbered",
        [KG_PART_LINE] = "the OpenMP region's line moved",
        [KG_PART_CLONE] = "the compiler cloned the function",
        [KG_PART_HASH] = "a hash or file id in the name changed",
        [KG_PART_VERSION] = "an ABI tag changed",
        [KG_PART_FILE] = "the anonymous namespace is spelled differently",
        [KG_PART_HELPER_TYPE] = "a library's helper type changed",
        [KG_PART_LAUNCHER] = "Kokkos chose another launcher",
    };
    kg_key *a = &m->keys[KG_BASELINE], *b = &m->keys[KG_CANDIDATE];
    kg_str first = kg_make_key(a, m->graph->nodes.items[baseline].named.clean, KG_MASK_NUMBERING);
    kg_str second = kg_make_key(b, m->graph->nodes.items[candidate].named.clean, KG_MASK_NUMBERING);
    if (!kg_str_equal(a->version, b->version))
        return kg_arena_printf(m->graph->arena, "the ABI namespace changed from %.*s to %.*s",
                               KG_FMT(shown_version(a->version)), KG_FMT(shown_version(b->version)));
    for (size_t part = 0; part < KG_PART_COUNT; part++)
        if (a->masked[part] != b->masked[part])
            return reasons[part];
    return kg_str_equal(first, second) ? "the same name, spelled differently" : "the parameter list differs";
}

static void join_partners(matcher *m) {
    const kg_node *nodes = m->graph->nodes.items;
    for (uint32_t id = 0; id < m->graph->nodes.count && nodes[id].side == KG_BASELINE; id++) {
        uint32_t partner = m->partners[id];
        if (partner == KG_NO_ID || kg_is_paired(m->graph, id) || kg_is_paired(m->graph, partner))
            continue;
        if (nodes[id].name == nodes[partner].name)
            kg_join(m->graph, id, partner, KG_MATCH_EXACT, "same name");
        else
            kg_join(m->graph, id, partner, KG_MATCH_RENAMED, why_renamed(m, id, partner));
    }
}

void kg_pair_equal_names(kg_graph *graph) {
    matcher m = {graph, partners_by_name(graph)};
    join_partners(&m);
    free(m.partners);
}

static bool is_left(const matcher *m, uint32_t id) {
    return m->partners[id] == KG_NO_ID && kg_is_free(m->graph, id);
}

static void gather(matcher *m, kg_buckets *buckets, uint32_t id, kg_mask_level level) {
    const kg_named *named = &m->graph->nodes.items[id].named;
    kg_buckets_add(buckets, named->kind, kg_make_key(m->keys, named->clean, level), id);
}

static void match_leftovers(matcher *m, kg_mask_level level) {
    kg_buckets buckets = {0};
    for (uint32_t id = 0; id < m->graph->nodes.count; id++)
        if (is_left(m, id))
            gather(m, &buckets, id, level);
    KG_EACH (ids, buckets)
        if (ids->count == 2 && kg_count_baseline(m->graph, ids) == 1) {
            m->partners[ids->items[0]] = ids->items[1];
            m->partners[ids->items[1]] = ids->items[0];
        } else if (level == KG_MASK_BUILD && ids->count > 2) {
            kg_match_unique_siblings(m->graph, ids, m->partners);
        }
    kg_buckets_free(&buckets);
}

/* The families that hold a leftover, with all their members. */
static kg_buckets unsettled_families(matcher *m, kg_mask_level level, bool (*applies)(const kg_key *)) {
    kg_buckets families = {0};
    kg_intern stems = {0};
    for (uint32_t id = 0; id < m->graph->nodes.count; id++) {
        kg_str clean = m->graph->nodes.items[id].named.clean;
        if (is_left(m, id) && (kg_make_key(m->keys, clean, level), applies(m->keys)))
            kg_intern_add(&stems, kg_buf_str(&m->keys->text));
    }
    for (uint32_t id = 0; stems.keys.count && id < m->graph->nodes.count; id++) {
        const kg_named *named = &m->graph->nodes.items[id].named;
        if (kg_is_free(m->graph, id) &&
            kg_intern_find(&stems, kg_make_key(m->keys, named->clean, level)) != KG_NO_ID)
            kg_buckets_add(&families, named->kind, kg_buf_str(&m->keys->text), id);
    }
    kg_intern_free(&stems);
    return families;
}

static bool is_numbered(const kg_key *key) {
    return key->numbered;
}

static void realign_numbered_families(matcher *m) {
    kg_buckets families = unsettled_families(m, KG_MASK_NUMBERING, is_numbered);
    KG_EACH (family, families) {
        kg_ids open = {0};
        KG_EACH (id, *family) /* one whose namesake the policy set apart stays with it */
            if (m->partners[*id] == KG_NO_ID || kg_is_free(m->graph, m->partners[*id]))
                KG_PUSH(open, *id);
        if (open.count > 2)
            kg_realign_siblings(m->graph, &open, m->partners);
        KG_FREE(open);
    }
    kg_buckets_free(&families);
}

static bool is_instance(const kg_key *key) {
    return key->masked[KG_PART_CLONE] || key->masked[KG_PART_HASH];
}

/* Clones and hashed instances that nothing singles out are judged by their sum. One that is new on its side
 * took its time from the function's busiest version. */
static void pool_instances(matcher *m, const kg_ids *family) {
    static const char reason[] = "the compiler's versions of one function";
    kg_graph *graph = m->graph;
    kg_ids left = {0};
    uint32_t busiest = KG_NO_ID;
    KG_EACH (id, *family)
        if (!kg_is_paired(graph, *id))
            KG_PUSH(left, *id);
        else if (busiest == KG_NO_ID || graph->nodes.items[*id].time > graph->nodes.items[busiest].time)
            busiest = *id;
    kg_join_all(graph, left.items, left.count, KG_MATCH_RENAMED, reason);
    KG_EACH (id, left) {
        kg_make_key(m->keys, graph->nodes.items[*id].named.clean, KG_MASK_BUILD);
        if (busiest != KG_NO_ID && !kg_is_paired(graph, *id) && !m->keys->masked[KG_PART_HASH])
            kg_join(graph, *id, busiest, KG_MATCH_RENAMED, reason);
    }
    KG_FREE(left);
}

static bool ends_in_scope(kg_str whole, kg_str part) {
    return whole.len > part.len && kg_str_equal(kg_after(whole, whole.len - part.len), part) &&
           whole.data[whole.len - part.len - 1] == ':';
}

/* A function that moved into or out of a namespace, or one side recorded with bare names. */
static void pair_by_bare_name(matcher *m, const kg_ids *ids) {
    const kg_node *nodes = m->graph->nodes.items;
    size_t in_baseline = kg_count_baseline(m->graph, ids);
    if (!in_baseline || in_baseline == ids->count)
        return;
    kg_str first = nodes[ids->items[0]].named.clean, last = nodes[KG_LAST(*ids)].named.clean;
    kg_str a = kg_make_key(&m->keys[0], first, KG_MASK_PARAMETERS);
    kg_str b = kg_make_key(&m->keys[1], last, KG_MASK_PARAMETERS);
    if (ids->count == 2 && (ends_in_scope(a, b) || ends_in_scope(b, a)))
        kg_join(m->graph, ids->items[0], ids->items[1], KG_MATCH_RENAMED, "the namespace changed");
    else if ((in_baseline == 1 && kg_bare_name(first).len == first.len) ||
             (in_baseline == ids->count - 1 && kg_bare_name(last).len == last.len))
        kg_join_all(m->graph, ids->items, ids->count, KG_MATCH_RENAMED, "one side has only the bare name");
}

static void pair_by_bare_names(matcher *m) {
    kg_buckets buckets = {0};
    for (uint32_t id = 0; id < m->graph->nodes.count; id++) {
        const kg_named *named = &m->graph->nodes.items[id].named;
        if (kg_is_free(m->graph, id) && !kg_is_paired(m->graph, id) && kg_bare_name(named->clean).len)
            kg_buckets_add(&buckets, named->kind, kg_bare_name(named->clean), id);
    }
    KG_EACH (ids, buckets)
        pair_by_bare_name(m, ids);
    kg_buckets_free(&buckets);
}

void kg_pair_drifted_names(kg_graph *graph) {
    matcher m = {graph, partners_by_name(graph)};
    match_leftovers(&m, KG_MASK_SPELLING);
    match_leftovers(&m, KG_MASK_BUILD);
    realign_numbered_families(&m);
    match_leftovers(&m, KG_MASK_NUMBERING);
    match_leftovers(&m, KG_MASK_PARAMETERS);
    join_partners(&m);
    kg_pair_equal_names(graph); /* those whose new partners the policy forbade */

    kg_buckets families = unsettled_families(&m, KG_MASK_BUILD, is_instance);
    KG_EACH (family, families)
        pool_instances(&m, family);
    kg_buckets_free(&families);
    pair_by_bare_names(&m);

    free(m.partners);
    kg_buf_free(&m.keys[KG_BASELINE].text);
    kg_buf_free(&m.keys[KG_CANDIDATE].text);
}
