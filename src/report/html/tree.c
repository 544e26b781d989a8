/* The tree by phase and module. It is plain markup, so it opens where scripts are blocked. */
#include <math.h>

#include "analysis/module_tree.h"
#include "report/html/sheet.h"

enum { MOST_NODES = 3000, UNFOLDED_CHILDREN = 8, NAME_LETTERS = 100 };

extern const char kg_asset_report_node_html[];

typedef struct {
    kg_sheet *sheet;
    kg_module_tree tree;
    double least_weight;               /* of a node that is shown */
    kg_intern kernels;                 /* by raw name */
    KG_VEC(const kg_sheet_row *) rows; /* by id in `kernels` */
} drawing;

/* A change is worth more room than time that stayed the same. */
static double weight_of(const kg_tree_node *node) {
    return fmax(node->times[KG_BASELINE], node->times[KG_CANDIDATE]) + 10 * fabs(kg_node_change(node));
}

static int heaviest_first(const void *left, const void *right) {
    return KG_ORDER(*(const double *)right, *(const double *)left);
}

static double find_least_weight(const kg_module_tree *tree) {
    kg_doubles weights = {0};
    KG_EACH (node, tree->nodes)
        KG_PUSH(weights, weight_of(node));
    KG_SORT(weights, heaviest_first);
    double least = weights.count > MOST_NODES ? weights.items[MOST_NODES] : -1;
    KG_FREE(weights);
    return least;
}

static void index_rows(drawing *d) {
    KG_EACH (entry, d->sheet->rows)
        for (int side = 0; side < KG_SIDES; side++)
            KG_EACH (name, entry->row->sides[side].names)
                if (kg_intern_add(&d->kernels, *name) == d->rows.count)
                    KG_PUSH(d->rows, entry);
}

static void set_figures(json_object *data, const drawing *d, const kg_tree_node *node) {
    double change = kg_node_change(node), percent = 100 * change / node->times[KG_BASELINE];
    kg_set_shown(data, "before", d->sheet->unit, node->times[KG_BASELINE]);
    kg_set_shown(data, "after", d->sheet->unit, node->times[KG_CANDIDATE]);
    kg_set_shown_change(data, "difference", d->sheet->unit, change);
    kg_set_shown_change(data, "change", KG_FIELD_PERCENT, isfinite(percent) ? percent : NAN);
    kg_set_word(data, "direction", percent > 1 ? "slower" : percent < -1 ? "faster" : "soft");
}

static void set_children(json_object *data, drawing *d, const kg_tree_node *parent, int depth, bool open);

/* A module that holds only one other shares its line. */
static void write_node(drawing *d, const kg_tree_node *node, int depth, bool open, kg_buf *out) {
    const kg_tree_node *nodes = d->tree.nodes.items;
    kg_arena *arena = &d->sheet->arena;
    kg_str name = node->name;
    while (node->level == KG_TREE_MODULE && node->children.count == 1 &&
           nodes[node->children.items[0]].level == KG_TREE_MODULE) {
        node = &nodes[node->children.items[0]];
        name = kg_str_of(kg_arena_printf(arena, "%.*s.%.*s", KG_FMT(name), KG_FMT(node->name)));
    }
    json_object *data = kg_new_object();
    uint32_t kernel = node->level == KG_TREE_KERNEL ? kg_intern_find(&d->kernels, node->raw_name) : KG_NO_ID;
    kg_set_text(data, "name", kg_abridge(arena, name, NAME_LETTERS));
    if (kernel != KG_NO_ID && kernel < d->rows.count)
        kg_set_row_link(data, d->sheet, d->rows.items[kernel], kg_abridge(arena, name, NAME_LETTERS));
    kg_set_number(data, "depth", depth);
    kg_set_flag(data, "open", open);
    set_figures(data, d, node);
    set_children(data, d, node, depth + 1, open);
    kg_fill(kg_asset_report_node_html, data, out);
}

/* The way down stays open while one child holds most of the slowdown. */
static void set_children(json_object *data, drawing *d, const kg_tree_node *parent, int depth, bool open) {
    kg_buf first = {0}, folded = {0};
    size_t shown = 0;
    KG_EACH (id, parent->children) {
        const kg_tree_node *child = &d->tree.nodes.items[*id];
        bool leads = !shown && kg_node_change(child) > fmax(0, kg_node_change(parent) / 2);
        if (weight_of(child) > d->least_weight)
            write_node(d, child, depth, open && leads, shown++ < UNFOLDED_CHILDREN ? &first : &folded);
    }
    kg_set_markup(data, "children", &first);
    kg_set_markup(data, "folded", &folded);
    kg_set_number(data, "folded_count", (double)shown - UNFOLDED_CHILDREN);
    kg_set_number(data, "more", (double)(parent->children.count - shown));
}

void kg_set_tree(json_object *part, kg_sheet *sheet) {
    drawing d = {sheet, kg_build_module_tree(sheet->workload->runs)};
    if (!d.tree.nodes.count)
        return;
    d.least_weight = find_least_weight(&d.tree);
    index_rows(&d);
    json_object *data = kg_add_object(part, "tree");
    set_children(data, &d, d.tree.nodes.items, 0, true);
    kg_set_word(data, "per", d.tree.by_step ? "step" : "run");
    kg_set_flag(data, "is_alone", sheet->is_alone);
    kg_intern_free(&d.kernels);
    KG_FREE(d.rows);
    kg_module_tree_free(&d.tree);
}
