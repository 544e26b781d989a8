#include "analysis/module_tree.h"

#include <math.h>

#include "analysis/runs.h"
#include "base/buffer.h"
#include "match/names.h"

/* What lies deeper stays one name. */
enum { MOST_MODULE_LEVELS = 24 };

typedef struct {
    kg_module_tree tree;
    kg_intern keys; /* of the nodes, by id */
    kg_buf key;
    bool with_phases, with_modules;
} builder;

/* What one run adds to the tree. */
typedef struct {
    const kg_profile *profile;
    int side;
    double runs, steps;
    double *steps_by_phase; /* by text id */
    kg_str *clean_names;    /* by kernel, filled on first use */
} source;

typedef struct {
    double change, time;
    uint32_t id;
} ranked_node;

static uint32_t child_of(builder *b, uint32_t parent, kg_tree_level level, kg_str name) {
    kg_buf_set_len(&b->key, 0);
    kg_buf_add(&b->key, KG_BYTES_OF(parent));
    kg_buf_add(&b->key, KG_BYTES_OF(level));
    kg_buf_add(&b->key, name);
    uint32_t id = kg_intern_add(&b->keys, kg_buf_str(&b->key));
    if (id == b->tree.nodes.count)
        KG_PUSH(b->tree.nodes, (kg_tree_node){level, name, .parent = parent});
    return id;
}

static uint32_t leaf_of(builder *b, const source *from, const kg_series *series, uint32_t phase) {
    const kg_catalog *catalog = &from->profile->catalog;
    uint32_t node = phase && b->with_phases ? child_of(b, 0, KG_TREE_PHASE, kg_text_at(catalog, phase)) : 0;
    kg_str path = b->with_modules ? kg_text_at(catalog, series->module) : KG_STR("");
    for (int level = 1; path.len && level < MOST_MODULE_LEVELS; level++)
        node = child_of(b, node, KG_TREE_MODULE, kg_str_split(&path, '.'));
    if (path.len)
        node = child_of(b, node, KG_TREE_MODULE, path);
    kg_str raw = catalog->kernels.items[series->kernel].name, *clean = &from->clean_names[series->kernel];
    if (!clean->len)
        *clean = kg_clean_name(&b->tree.arena, raw);
    node = child_of(b, node, KG_TREE_KERNEL, *clean);
    b->tree.nodes.items[node].raw_name = raw;
    return node;
}

static void add_series(builder *b, const source *from, const kg_series *series) {
    uint32_t leaf = KG_NO_ID, leaf_phase = 0;
    if (!b->tree.by_step) {
        leaf = leaf_of(b, from, series, series->phase);
        b->tree.nodes.items[leaf].times[from->side] += series->total / from->runs;
        return;
    }
    KG_EACH (cell, series->cells) {
        if (!cell->step)
            continue;
        uint32_t phase = series->phase ? series->phase : from->profile->steps.items[cell->step - 1].phase;
        if (leaf == KG_NO_ID || phase != leaf_phase)
            leaf = leaf_of(b, from, series, leaf_phase = phase);
        double steps = series->phase || !b->with_phases ? from->steps : from->steps_by_phase[phase];
        b->tree.nodes.items[leaf].times[from->side] += (double)cell->total / steps / from->runs;
    }
}

static void add_run(builder *b, const kg_runs *runs, const kg_profile *profile, int side) {
    uint32_t last_phase = 0;
    KG_EACH (step, profile->steps)
        last_phase = KG_MAX(last_phase, step->phase);
    source from = {profile,
                   side,
                   (double)runs->profiles.count,
                   0,
                   KG_NEW(double, (size_t)last_phase + 1),
                   KG_NEW(kg_str, profile->catalog.kernels.count)};
    KG_EACH (step, profile->steps) {
        from.steps += (double)KG_MAX(step->count, 1);
        from.steps_by_phase[step->phase] += (double)KG_MAX(step->count, 1);
    }
    bool on_host = kg_main_kind(runs) == KG_KIND_HOST;
    KG_EACH (series, profile->series)
        if ((profile->catalog.kernels.items[series->kernel].kind == KG_KIND_HOST) == on_host)
            add_series(b, &from, series);
    free(from.steps_by_phase);
    free(from.clean_names);
}

static int largest_change_first(const void *left, const void *right) {
    const ranked_node *a = left, *b = right;
    if (a->change != b->change)
        return KG_ORDER(b->change, a->change);
    return a->time != b->time ? KG_ORDER(b->time, a->time) : KG_ORDER(a->id, b->id);
}

/* A child comes after its parent, so one pass from the end adds up every level. */
static void link_nodes(kg_module_tree *tree) {
    kg_tree_node *nodes = tree->nodes.items;
    KG_VEC(ranked_node) order = {0};
    for (uint32_t id = (uint32_t)tree->nodes.count - 1; id > 0; id--) {
        for (int side = 0; side < KG_SIDES; side++)
            nodes[nodes[id].parent].times[side] += nodes[id].times[side];
        KG_PUSH(order, (ranked_node){fabs(kg_node_change(&nodes[id])), nodes[id].times[KG_CANDIDATE], id});
    }
    KG_SORT(order, largest_change_first);
    KG_EACH (entry, order)
        KG_PUSH(nodes[nodes[entry->id].parent].children, entry->id);
    KG_FREE(order);
}

static void find_levels(const kg_runs *runs, bool *has_phases, bool *has_modules) {
    KG_EACH (profile, runs->profiles) {
        KG_EACH (step, (*profile)->steps)
            *has_phases |= step->phase != 0;
        KG_EACH (series, (*profile)->series) {
            *has_phases |= series->phase != 0;
            *has_modules |= series->module != 0;
        }
    }
}

kg_module_tree kg_build_module_tree(const kg_runs *const sides[KG_SIDES]) {
    builder b = {.tree.by_step = true, .with_phases = true, .with_modules = true};
    /* A level that only one side has would show everything as new. */
    for (int side = 0; side < KG_SIDES; side++) {
        bool has_phases = false, has_modules = false;
        find_levels(sides[side], &has_phases, &has_modules);
        b.with_phases &= has_phases;
        b.with_modules &= has_modules;
        KG_EACH (profile, sides[side]->profiles)
            b.tree.by_step &= (*profile)->steps.count > 0;
    }
    if (!b.with_phases && !b.with_modules)
        return b.tree;
    child_of(&b, 0, KG_TREE_ROOT, KG_STR(""));
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (profile, sides[side]->profiles)
            add_run(&b, sides[side], *profile, side);
    link_nodes(&b.tree);
    kg_intern_free(&b.keys);
    kg_buf_free(&b.key);
    return b.tree;
}

void kg_module_tree_free(kg_module_tree *tree) {
    KG_EACH (node, tree->nodes)
        KG_FREE(node->children);
    KG_FREE(tree->nodes);
    kg_arena_free(&tree->arena);
}
