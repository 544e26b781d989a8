/* The call trees that Omnitrace and rocprofiler-systems write, as text or as JSON, one metric a file. */
#ifndef KG_READERS_AMD_CALL_TREE_H
#define KG_READERS_AMD_CALL_TREE_H

#include "model/trace.h"

typedef enum { KG_TREE_WALL_CLOCK, KG_TREE_ROCTRACER, KG_TREE_COUNTER, KG_TREE_OTHER } kg_tree_metric;

typedef struct {
    kg_str label; /* "|0>>>   |_name": the thread, the indentation and the name */
    uint64_t depth, calls;
    int64_t total; /* with the children's */
    double least, most, deviation;
} kg_tree_row;

/* Zeroed means empty. */
typedef struct {
    KG_VEC(struct kg_tree_node) nodes;
    kg_ids path; /* from a root to the last node */
    kg_arena text;
} kg_call_tree;

kg_tree_metric kg_tree_metric_named(kg_str metric);
/* Rows come in the file's order, each after its parent. */
void kg_tree_add(kg_call_tree *tree, const kg_tree_row *row);
void kg_tree_add_counter(kg_trace *to, kg_str label, kg_str counter, double sum, uint64_t calls);
/* Adds the kernels, copies, API calls and host functions to the trace, and sets its origin. */
void kg_tree_finish(const kg_call_tree *tree, kg_tree_metric metric, kg_trace *to);
void kg_tree_free(kg_call_tree *tree);

#endif
