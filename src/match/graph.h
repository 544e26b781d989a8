/* The kernels of both sides, and the sets that the stages of pairing join them into. */
#ifndef KG_MATCH_GRAPH_H
#define KG_MATCH_GRAPH_H

#include "match/pairing.h"

/* One spelling on one side. A side's spellings of one kernel are joined from the start, and the first of
 * them, the lead, holds the figures of all. */
typedef struct {
    kg_named named;
    uint32_t name; /* the same for equal cleaned names of one kind, on either side */
    uint32_t lead;
    uint32_t group; /* its label in the policy, or KG_NO_ID */
    int side;
    bool alone;

    double calls, time; /* sums over the side's runs */
    uint64_t shapes;    /* a hash of its set of grids and blocks; 0: unknown */
    uint32_t op;        /* the one that launched most of it; 0: unknown */
    double op_time;     /* of the series that gave `op` */
    bool in_order;      /* it has a place in some run's launch order */

    uint32_t parent, next; /* a set is a tree, and a ring */
    uint32_t counts[KG_SIDES];
    kg_match match; /* these three hold at a set's root; `match` is the loosest rule that made it */
    const char *reason;
} kg_node;

typedef struct {
    const kg_profile *profile;
    int side;
    uint32_t *leads; /* by kernel id; KG_NO_ID for one that was never called */
    uint32_t *ops;   /* by text id: the graph's id of that operator */
} kg_graph_run;

typedef struct {
    KG_VEC(kg_node) nodes; /* the baseline's first */
    KG_VEC(kg_graph_run) runs;
    size_t run_counts[KG_SIDES];
    kg_intern names, groups, ops;
    kg_metric metric;
    kg_pairing_rules rules;
    kg_arena *arena; /* for text that outlives the graph */
    kg_arena scratch;
} kg_graph;

void kg_graph_build(kg_graph *graph, const kg_runs *const runs[KG_SIDES], const kg_pairing_rules *rules,
                    kg_arena *arena);
void kg_graph_free(kg_graph *graph);

static inline uint32_t kg_set_size(const kg_node *root) {
    return root->counts[KG_BASELINE] + root->counts[KG_CANDIDATE];
}

uint32_t kg_root(kg_graph *graph, uint32_t node);
/* Returns false, and changes nothing, when the policy forbids it. */
bool kg_join(kg_graph *graph, uint32_t a, uint32_t b, kg_match match, const char *reason);
void kg_join_all(kg_graph *graph, const uint32_t *nodes, size_t count, kg_match match, const char *reason);
/* Whether its set has both sides. */
bool kg_is_paired(kg_graph *graph, uint32_t node);
/* A lead that the policy leaves to us, of a kind whose names are functions. */
bool kg_is_free(const kg_graph *graph, uint32_t node);
/* Equal for kernels that may stand in for each other: kinds never mix, nor communication with compute. */
uint32_t kg_node_class(const kg_node *node);

/* Ids gathered under keys, both in order of arrival. Zeroed means empty. */
typedef struct {
    kg_ids *items;
    size_t count, capacity;
    kg_intern keys;
} kg_buckets;

/* Keys with different tags stay apart. Returns the bucket's index. */
uint32_t kg_buckets_add(kg_buckets *buckets, uint64_t tag, kg_str key, uint32_t id);
void kg_buckets_free(kg_buckets *buckets);
/* Nodes in order of id are in order of side. Returns how many of them are the baseline's. */
size_t kg_count_baseline(const kg_graph *graph, const kg_ids *nodes);

/* The stages. */
void kg_pair_equal_names(kg_graph *graph);
void kg_pair_drifted_names(kg_graph *graph);
void kg_pair_by_work(kg_graph *graph);
void kg_pair_sampled(kg_graph *graph);

#endif
