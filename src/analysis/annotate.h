/* The hottest sampled functions, instruction by instruction. */
#ifndef KG_ANALYSIS_ANNOTATE_H
#define KG_ANALYSIS_ANNOTATE_H

#include "analysis/hotspots.h"

typedef struct {
    const kg_hotspot *row; /* NULL: this version has no such function */
    kg_listing listing;
    kg_mix mix;
} kg_coded_function;

typedef struct {
    kg_runs runs;
    kg_hotspots hotspots;
    KG_VEC(kg_coded_function) functions; /* those that the query asks for, hottest first */
} kg_coded_profile;

typedef struct {
    kg_coded_function sides[2];
} kg_coded_pair;

/* Zeroed means empty. */
typedef struct {
    KG_VEC(kg_coded_profile *) profiles;
    KG_VEC(kg_coded_pair) pairs; /* when two versions go side by side */
    kg_notes warnings;
} kg_annotations;

/* Takes over *runs, also when it fails. */
kg_status kg_annotate(kg_annotations *all, kg_runs *runs, const kg_hotspot_query *query, kg_error *err);
/* Pairs the functions of the two profiles, as a comparison does. */
void kg_pair_annotations(kg_annotations *all);
void kg_annotations_free(kg_annotations *all);

#endif
