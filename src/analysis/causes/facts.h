/* What the files say about one row, gathered for its causes and its bounds. */
#ifndef KG_ANALYSIS_CAUSES_FACTS_H
#define KG_ANALYSIS_CAUSES_FACTS_H

#include "analysis/causes/causes.h"
#include "model/counters.h"
#include "model/sizes.h"

typedef struct {
    double calls, time; /* in a step, or in a run */
} kg_load;

/* The row's launches with one grid, block and copy size. */
typedef struct {
    const kg_shape *shape;
    kg_load sides[KG_SIDES];
} kg_shape_load;

/* The row's launches of one kernel. */
typedef struct {
    kg_str name; /* raw */
    kg_load sides[KG_SIDES];
} kg_member_load;

/* The row's launches from one module, with one operator and its inputs. The text is borrowed from the runs.
 */
typedef struct {
    kg_str phase, module, op, inputs, site;
    kg_load sides[KG_SIDES];
    double flops[KG_SIDES], flops_time[KG_SIDES]; /* of those launches that have a count */
} kg_place_load;

/* An absent figure is NAN. */
typedef struct {
    kg_load load;
    double registers, accumulator_registers, scalar_registers, shared_bytes, scratch_bytes; /* the most */
    double occupancy, simd_width;                                                           /* by time */
    bool has_listing;
    kg_mix mix;
} kg_side_facts;

typedef struct {
    const kg_origin *origin; /* the baseline's */
    const char *per;         /* "step" or "run" */
    bool same_length;        /* every run has as many steps */
    bool as_judged;          /* `per` is also what the row's judged times are of */
    bool same_format;
    kg_side_facts sides[KG_SIDES];
    KG_VEC(kg_shape_load) shapes;
    KG_VEC(kg_member_load) members;
    KG_VEC(kg_place_load) places;
    kg_str op; /* borrowed from the runs */
} kg_facts;

kg_facts kg_facts_of(const kg_evidence *evidence, const kg_row *row);
void kg_facts_free(kg_facts *facts);
kg_readings kg_row_counters(const kg_evidence *evidence, const kg_row *row, int side);

/* Where causes go. */
typedef struct {
    kg_row *row;
    kg_arena *arena;
} kg_cause_list;

void kg_add_cause(kg_cause_list *list, const char *kind, const char *format, ...) KG_PRINTF(3, 4);
/* "nearly doubled", "rose 35%", "fell 48%" */
kg_shown kg_show_movement(double before, double after);
/* "eight times", "2.5 times" */
kg_shown kg_show_times(double ratio);

/* Which kernels of a replaced row gave way to which. Returns false when there are none to name. */
bool kg_explain_replacement(kg_cause_list *list, const kg_facts *facts);
/* Where in the model the change is: the module, the operator with its inputs, and the line of Python. */
void kg_explain_place(kg_cause_list *list, const kg_facts *facts);
void kg_explain_grid(kg_cause_list *list, const kg_facts *facts);
void kg_explain_scratch(kg_cause_list *list, const kg_facts *facts);
void kg_explain_resources(kg_cause_list *list, const kg_facts *facts);
void kg_explain_instructions(kg_cause_list *list, const kg_facts *facts);
/* The counters that moved most come first. */
void kg_explain_counters(kg_cause_list *list, const kg_evidence *evidence, const kg_facts *facts);
bool kg_is_vectorised(const kg_mix *mix);

#endif
