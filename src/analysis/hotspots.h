/* Where one side's time goes. */
#ifndef KG_ANALYSIS_HOTSPOTS_H
#define KG_ANALYSIS_HOTSPOTS_H

#include "analysis/benchmarks.h"
#include "matrix/regroup.h"

typedef struct {
    kg_kind kind;
    size_t top;          /* rows shown; 0: all */
    double min_share;    /* percent, of the rows shown */
    const char *pattern; /* only these kernels, in depth; or NULL */
    bool launches;       /* needs the runs' traces */
    bool steps;
    kg_row_key by; /* what the runs were regrouped by */
} kg_hotspot_query;

/* The kernels that share a cleaned name. Figures are plain sums over the runs. */
typedef struct {
    kg_str name;
    kg_strs raw_names;
    uint64_t calls;
    int64_t total;
    double exact_total, share_percent;
    double flops, flops_time; /* of its launches whose operations can be counted */
} kg_hotspot;

typedef struct {
    const kg_runs *runs; /* borrowed */
    kg_hotspot_query query;
    uint64_t calls; /* these two cover the whole kind, whatever the pattern */
    int64_t total;
    KG_VEC(kg_hotspot) rows; /* hottest first */
    kg_metrics metrics;      /* of a suite */
    kg_intern raw_names;
    kg_ids row_of_name; /* by id in raw_names */
    kg_notes warnings;
    kg_arena arena;
} kg_hotspots;

/* Fails when the runs have nothing that the query asks for. Free *found in either case. */
kg_status kg_find_hotspots(const kg_runs *runs, const kg_hotspot_query *query, kg_hotspots *found,
                           kg_error *err);
/* KG_NO_ID when the kernel is in no row. */
uint32_t kg_hotspot_of(const kg_hotspots *found, const kg_kernel *kernel);
void kg_hotspots_free(kg_hotspots *found);

#endif
