/* One baseline beside any number of candidates. It judges nothing. */
#ifndef KG_ANALYSIS_DIFF_H
#define KG_ANALYSIS_DIFF_H

#include "matrix/regroup.h"
#include "model/result.h"

/* A row in one input. */
typedef struct {
    kg_strs names;  /* as the files spell them; none when the input lacks the row */
    uint64_t calls; /* plain sums over its runs */
    int64_t total;
    double per_run;
    kg_match match; /* with the baseline */
    const char *match_reason;
} kg_diff_cell;

typedef struct {
    kg_str name;
    kg_kind kind;
    kg_diff_cell *cells;   /* by input */
    double largest_change; /* in a suite, as a ratio */
    const kg_metric *metric;
} kg_diff_row;

typedef struct {
    const kg_runs *inputs; /* borrowed; the first is the baseline */
    size_t input_count, top;
    kg_row_key by; /* what the inputs were regrouped by */
    kg_kind kind;
    KG_VEC(kg_diff_row) rows; /* the largest change first */
    kg_diff_row total;
    kg_notes warnings;
    kg_arena arena;
} kg_diff;

/* Set `inputs`, `input_count`, `top` and `kind` first. Kernels come with graph launches. Fails when an input
 * lacks the kind, or measures something else. Free the diff in either case. */
kg_status kg_find_differences(kg_diff *diff, kg_error *err);
void kg_diff_free(kg_diff *diff);

#endif
