/* A Chrome trace as popcorn sees it: events of every phase, added up by their exact name. */
#ifndef KG_ANALYSIS_POPCORN_TALLY_H
#define KG_ANALYSIS_POPCORN_TALLY_H

#include "analysis/popcorn/decimal.h"
#include "base/intern.h"
#include "io/source.h"

/* One event, or those of one name; then the texts are the first one's. */
typedef struct {
    kg_decimal duration;
    uint64_t calls;
    kg_str phase, pid, name, category, start;
    bool mixes_categories; /* its time comes from several */
    kg_str timed_category;
} kg_pop;

typedef KG_VEC(kg_pop) kg_pops;

/* Set the first two fields, and zero the rest. */
typedef struct {
    kg_str category;  /* only events of this one; empty: all */
    bool keep_events; /* fills `events` */
    bool is_trace;    /* it has a list of events, even if an empty one */
    kg_pops by_name;  /* by id in `names` */
    kg_pops events;
    kg_intern names;
    kg_arena arena;
    const char *path;
} kg_tally;

/* Free the tally in either case. */
kg_status kg_read_tally(const char *path, const kg_source_options *options, kg_tally *tally, kg_error *err);
void kg_tally_free(kg_tally *tally);

#endif
