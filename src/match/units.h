/* The pairs that names gave, and how each one's launches changed from run to run. */
#ifndef KG_MATCH_UNITS_H
#define KG_MATCH_UNITS_H

#include "match/graph.h"

typedef struct {
    uint32_t node; /* its set's root when the units were made */
    uint32_t class;
    bool free;  /* the policy lets it join others */
    bool gains; /* some run launches it more often than the baseline's first does, for its length */
    bool loses;
    bool reshaped; /* its grids or blocks differ between the sides */
    bool in_order;
    bool linked; /* it has joined another */
} kg_unit;

typedef struct {
    kg_graph *graph;
    kg_unit *items;
    size_t count, capacity;
    uint32_t *of_node;
    double *calls;   /* by run, then unit */
    double *lengths; /* by run, against the first */
    bool *broad_ops; /* by operator: a range around most of the program, which singles nothing out */
} kg_units;

kg_units kg_units_of(kg_graph *graph);
void kg_units_free(kg_units *units);

static inline bool kg_unit_changed(const kg_unit *unit) {
    return unit->gains || unit->loses;
}

/* KG_NO_ID for a series whose kernel was never called. */
uint32_t kg_unit_of_series(const kg_units *units, const kg_graph_run *run, const kg_series *series);
/* Joins the units, and marks those that are then with another. */
void kg_link_units(kg_units *units, const uint32_t *ids, size_t count, const char *reason);
/* The reason for a pairing by this operator. */
const char *kg_launched_by(const kg_units *units, uint32_t op);

void kg_pair_by_place(kg_units *units);

#endif
