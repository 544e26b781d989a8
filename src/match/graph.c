#include "match/graph.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "match/keys.h"
#include "match/names.h"
#include "match/words.h"
#include "model/sizes.h"
#include "model/suite.h"

/* A policy that forbids pairs is asked about every two kernels of a set, so under one, sets stop growing. */
enum { LARGEST_CHECKED_SET = 256 };

static uint32_t id_of(kg_intern *table, uint64_t tag, kg_str text) {
    kg_buf key = {0};
    kg_buf_reserve(&key, sizeof tag + text.len);
    kg_buf_add(&key, KG_BYTES_OF(tag));
    kg_buf_add(&key, text);
    uint32_t id = kg_intern_add(table, kg_buf_str(&key));
    kg_buf_free(&key);
    return id;
}

uint32_t kg_buckets_add(kg_buckets *buckets, uint64_t tag, kg_str key, uint32_t id) {
    uint32_t bucket = id_of(&buckets->keys, tag, key);
    if (bucket >= buckets->count)
        KG_PUSH(*buckets, (kg_ids){0});
    KG_PUSH(buckets->items[bucket], id);
    return bucket;
}

void kg_buckets_free(kg_buckets *buckets) {
    KG_EACH (bucket, *buckets)
        KG_FREE(*bucket);
    KG_FREE(*buckets);
    kg_intern_free(&buckets->keys);
}

size_t kg_count_baseline(const kg_graph *graph, const kg_ids *nodes) {
    size_t count = 0;
    while (count < nodes->count && graph->nodes.items[nodes->items[count]].side == KG_BASELINE)
        count++;
    return count;
}

uint32_t kg_root(kg_graph *graph, uint32_t node) {
    kg_node *nodes = graph->nodes.items;
    while (nodes[node].parent != node)
        node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

static bool is_forbidden(const kg_graph *graph, uint32_t a, uint32_t b) {
    const kg_node *nodes = graph->nodes.items;
    if (!graph->rules.forbidden || !nodes[a].counts[KG_BASELINE] || !nodes[b].counts[KG_CANDIDATE])
        return false;
    if (kg_set_size(&nodes[a]) + kg_set_size(&nodes[b]) > LARGEST_CHECKED_SET)
        return true;
    uint32_t i = a, j = b;
    do {
        if (nodes[i].side == KG_BASELINE)
            do {
                if (nodes[j].side == KG_CANDIDATE && nodes[i].name != nodes[j].name &&
                    graph->rules.forbidden(graph->rules.context, &nodes[i].named, &nodes[j].named))
                    return true;
            } while ((j = nodes[j].next) != b);
    } while ((i = nodes[i].next) != a);
    return false;
}

static void unite(kg_graph *graph, uint32_t a, uint32_t b, kg_match match, const char *reason) {
    kg_node *root = &graph->nodes.items[KG_MIN(a, b)], *other = &graph->nodes.items[KG_MAX(a, b)];
    uint32_t after_root = root->next;
    root->next = other->next;
    other->next = after_root;
    other->parent = root->parent;
    for (int side = 0; side < KG_SIDES; side++)
        root->counts[side] += other->counts[side];
    if (other->reason && (!root->reason || other->match > root->match)) {
        root->match = other->match;
        root->reason = other->reason;
    }
    if (reason && (!root->reason || match >= root->match)) {
        root->match = match;
        root->reason = reason;
    }
}

bool kg_join(kg_graph *graph, uint32_t a, uint32_t b, kg_match match, const char *reason) {
    a = kg_root(graph, a);
    b = kg_root(graph, b);
    if (a == b)
        return true;
    if (is_forbidden(graph, a, b) || is_forbidden(graph, b, a))
        return false;
    unite(graph, a, b, match, reason);
    return true;
}

void kg_join_all(kg_graph *graph, const uint32_t *nodes, size_t count, kg_match match, const char *reason) {
    /* Each joins the other side's first, so that a refusal leaves no side joined up with only itself. */
    uint32_t first[KG_SIDES] = {KG_NO_ID, KG_NO_ID};
    for (size_t i = count; i--;)
        for (int side = 0; side < KG_SIDES; side++)
            if (graph->nodes.items[kg_root(graph, nodes[i])].counts[side])
                first[side] = nodes[i];
    if (first[KG_BASELINE] == KG_NO_ID || first[KG_CANDIDATE] == KG_NO_ID)
        return;
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < KG_SIDES; side++)
            if (graph->nodes.items[kg_root(graph, nodes[i])].counts[!side])
                kg_join(graph, nodes[i], first[side], match, reason);
}

bool kg_is_paired(kg_graph *graph, uint32_t node) {
    const kg_node *root = &graph->nodes.items[kg_root(graph, node)];
    return root->counts[KG_BASELINE] && root->counts[KG_CANDIDATE];
}

bool kg_is_free(const kg_graph *graph, uint32_t node) {
    const kg_node *self = &graph->nodes.items[node];
    return self->lead == node && self->group == KG_NO_ID && !self->alone && self->named.kind != KG_KIND_API &&
           self->named.kind != KG_KIND_COPY;
}

uint32_t kg_node_class(const kg_node *node) {
    return node->named.kind * 2 + kg_is_communication(node->named.raw);
}

/* A function's split-off parts are that function. */
static kg_str without_split_marks(kg_str name) {
    for (kg_str rest = name; kg_is_one_of(kg_take_clone_mark(&rest), "cold|part");)
        name = rest;
    return name;
}

typedef struct {
    kg_str clean;
    uint32_t name, nodes[KG_SIDES];
} spelling;

typedef struct {
    kg_graph *graph;
    kg_intern raw_names, kernels, launches, labels, op_keys;
    kg_ids first_ops; /* by key */
    kg_key key;
    KG_VEC(spelling) spellings; /* by raw name */
    kg_ids leads;               /* by side, name and wishes */
    kg_ids group_heads;         /* by kind and label */
} builder;

/* The first id that came with this key. */
static uint32_t first_with(kg_intern *table, kg_ids *firsts, kg_str key, uint32_t offered) {
    uint32_t id = kg_intern_add(table, key);
    if (id >= firsts->count)
        KG_PUSH(*firsts, offered);
    return firsts->items[id];
}

static uint32_t add_node(builder *b, int side, const kg_kernel *kernel, const spelling *spelled) {
    kg_graph *graph = b->graph;
    uint32_t id = (uint32_t)graph->nodes.count;
    kg_node node = {.named = {kernel->name, spelled->clean, kernel->kind},
                    .name = spelled->name,
                    .side = side,
                    .parent = id,
                    .next = id};
    kg_pairing_hint hint = {0};
    if (graph->rules.hint)
        hint = graph->rules.hint(graph->rules.context, side, &node.named);
    node.group = hint.group.len ? kg_intern_add(&graph->groups, hint.group) : KG_NO_ID;
    node.alone = hint.alone;
    node.counts[side] = 1;
    uint32_t identity[] = {(uint32_t)side, node.name, node.group, node.alone};
    node.lead = first_with(&b->kernels, &b->leads, KG_BYTES_OF(identity), id);
    KG_PUSH(graph->nodes, node);

    uint32_t label[] = {kernel->kind, node.group};
    uint32_t head =
        hint.group.len ? first_with(&b->labels, &b->group_heads, KG_BYTES_OF(label), id) : node.lead;
    if (head != id)
        unite(graph, kg_root(graph, head), id, KG_MATCH_EXACT, NULL);
    return id;
}

static uint32_t lead_of(builder *b, int side, const kg_kernel *kernel) {
    uint32_t raw = id_of(&b->raw_names, kernel->kind, kernel->name);
    if (raw >= b->spellings.count) {
        bool as_written = b->graph->metric.of_suite; /* a person chose it */
        kg_str clean = as_written ? kg_arena_copy(b->graph->arena, kernel->name)
                                  : kg_clean_name(b->graph->arena, kernel->name);
        uint32_t name =
            id_of(&b->graph->names, kernel->kind, as_written ? clean : without_split_marks(clean));
        KG_PUSH(b->spellings, (spelling){clean, name, {KG_NO_ID, KG_NO_ID}});
    }
    spelling *spelled = &b->spellings.items[raw];
    if (spelled->nodes[side] == KG_NO_ID)
        spelled->nodes[side] = add_node(b, side, kernel, spelled);
    return b->graph->nodes.items[spelled->nodes[side]].lead;
}

/* Profilers differ in whether they give three sizes or their product. */
static uint64_t hash_of_grid(const kg_shape *shape) {
    return kg_hash_number(kg_size_product(shape->grid)) + kg_size_product(shape->block);
}

/* Compilers name an operator after its kernel, so its counter shifts too, and must not count. */
static uint32_t op_of(builder *b, kg_str name) {
    uint32_t op = 1 + kg_intern_add(&b->graph->ops, name);
    if (kg_is_sampled(&b->graph->metric))
        return op;
    return first_with(&b->op_keys, &b->first_ops, kg_make_key(&b->key, name, KG_MASK_NUMBERING), op);
}

static void add_series(builder *b, const kg_graph_run *run, const kg_series *series) {
    const kg_catalog *catalog = &run->profile->catalog;
    uint32_t lead = run->leads[series->kernel];
    if (lead == KG_NO_ID)
        return;
    kg_node *node = &b->graph->nodes.items[lead];
    if (series->op && !run->ops[series->op])
        run->ops[series->op] = op_of(b, kg_text_at(catalog, series->op));
    if (series->op && series->total >= node->op_time) {
        node->op_time = series->total;
        node->op = run->ops[series->op];
    }
    const kg_shape *shape = kg_shape_at(catalog, series->shape);
    if (!(shape->known & KG_HAS_GRID))
        return;
    uint64_t launch[] = {lead, hash_of_grid(shape)};
    size_t known = b->launches.keys.count;
    if (kg_intern_add(&b->launches, KG_BYTES_OF(launch)) == known)
        node->shapes += kg_hash_number(launch[1]);
}

static void add_run(builder *b, int side, const kg_profile *profile) {
    kg_graph *graph = b->graph;
    const kg_catalog *catalog = &profile->catalog;
    kg_graph_run run = {profile, side, KG_ARENA_NEW(&graph->scratch, uint32_t, catalog->kernels.count),
                        KG_ARENA_NEW(&graph->scratch, uint32_t, catalog->texts.keys.count + 1)};
    graph->metric = profile->origin.metric;
    bool *ran = kg_find_kernels_that_ran(profile);
    for (size_t i = 0; i < catalog->kernels.count; i++) {
        const kg_kernel *kernel = &catalog->kernels.items[i];
        run.leads[i] = ran[i] ? lead_of(b, side, kernel) : KG_NO_ID;
        if (kernel->calls) {
            graph->nodes.items[run.leads[i]].calls += (double)kernel->calls;
            graph->nodes.items[run.leads[i]].time += (double)kernel->total;
        }
    }
    free(ran);
    KG_EACH (series, profile->series)
        add_series(b, &run, series);
    KG_EACH (id, profile->order) {
        uint32_t lead = run.leads[profile->series.items[*id].kernel];
        if (lead != KG_NO_ID)
            graph->nodes.items[lead].in_order = true;
    }
    KG_PUSH(graph->runs, run);
    graph->run_counts[side]++;
}

void kg_graph_build(kg_graph *graph, const kg_runs *const runs[KG_SIDES], const kg_pairing_rules *rules,
                    kg_arena *arena) {
    *graph = (kg_graph){.rules = rules ? *rules : (kg_pairing_rules){0}, .arena = arena};
    builder b = {graph};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (profile, runs[side]->profiles)
            add_run(&b, side, *profile);
    kg_intern_free(&b.raw_names);
    kg_intern_free(&b.kernels);
    kg_intern_free(&b.launches);
    kg_intern_free(&b.labels);
    kg_intern_free(&b.op_keys);
    kg_buf_free(&b.key.text);
    KG_FREE(b.first_ops);
    KG_FREE(b.spellings);
    KG_FREE(b.leads);
    KG_FREE(b.group_heads);
}

void kg_graph_free(kg_graph *graph) {
    KG_FREE(graph->nodes);
    KG_FREE(graph->runs);
    kg_intern_free(&graph->names);
    kg_intern_free(&graph->groups);
    kg_intern_free(&graph->ops);
    kg_arena_free(&graph->scratch);
}
