/* Both sides' time by phase, then by module, then by kernel. */
#ifndef KG_ANALYSIS_MODULE_TREE_H
#define KG_ANALYSIS_MODULE_TREE_H

#include "model/result.h"

typedef enum { KG_TREE_ROOT, KG_TREE_PHASE, KG_TREE_MODULE, KG_TREE_KERNEL } kg_tree_level;

typedef struct {
    kg_tree_level level;
    kg_str name, raw_name; /* only a kernel has the second: one of its spellings in the files */
    uint32_t parent;
    double times[KG_SIDES]; /* in a mean step of its phase, or in a mean run */
    kg_ids children;        /* the largest change first */
} kg_tree_node;

typedef struct {
    KG_VEC(kg_tree_node) nodes; /* the root first; none when the runs name no phase or module */
    bool by_step;
    kg_arena arena;
} kg_module_tree;

static inline double kg_node_change(const kg_tree_node *node) {
    return node->times[KG_CANDIDATE] - node->times[KG_BASELINE];
}

/* It borrows names from the runs. */
kg_module_tree kg_build_module_tree(const kg_runs *const sides[KG_SIDES]);
void kg_module_tree_free(kg_module_tree *tree);

#endif
