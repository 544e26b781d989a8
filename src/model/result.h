/* What a comparison found. Everything is settled here; kg_word_workload adds the words, and writers only lay
 * it out. An absent figure is NAN. */
#ifndef KG_MODEL_RESULT_H
#define KG_MODEL_RESULT_H

#include "model/code_change.h"
#include "model/margin_parts.h"
#include "model/profile.h"
#include "model/reason.h"
#include "model/set_aside.h"
#include "model/waiver_list.h"

typedef enum { KG_PASS, KG_FAIL, KG_INCONCLUSIVE, KG_ERROR, KG_IMPROVED, KG_IGNORED, KG_WAIVED } kg_verdict;
typedef enum {
    KG_MATCH_EXACT,
    KG_MATCH_RENAMED,
    KG_MATCH_REPLACED,
    KG_MATCH_ADDED,
    KG_MATCH_REMOVED
} kg_match;
enum { KG_BASELINE, KG_CANDIDATE, KG_SIDES };

typedef struct {
    const char *kind; /* slower, calls, launch-shape, registers, shared-memory, scratch, counter... */
    const char *message;
} kg_cause;

typedef struct {
    kg_strs names;  /* as the files spell them; look them up with kg_catalog_find_kernel */
    uint64_t calls; /* plain sums over the side's runs */
    int64_t total;
    double judged;        /* a step's or a run's time, after warm-up, scaling and stalls */
    double share_percent; /* of the side's judged total */
    size_t rank;          /* 1 for the hottest gated row; 0 when absent or not gated */
} kg_row_side;

/* The change that a waiver of a row would record. */
typedef struct {
    kg_str kernel;   /* the cleaned name of the one at fault */
    const char *sum; /* or else "total", "step" or "memory" */
    double from, to;
    kg_str metric; /* of those two, where it is not the row's */
    kg_str arch;   /* in place of them and the kernel: this architecture is no longer built at all */
} kg_waivable;

typedef struct {
    kg_str name; /* cleaned, and unique among the workload's rows of its kind and metric */
    kg_kind kind;
    kg_match match;
    const char *match_reason;
    kg_verdict verdict;
    kg_why why;
    const char *reason; /* that, in words; NULL for a plain pass */
    kg_metric metric;
    bool gated; /* it has a limit */
    bool in_total;
    kg_row_side sides[KG_SIDES];
    double change_percent, low_percent, high_percent, limit_percent;
    kg_margin_parts noise; /* where it has an interval */
    unsigned runs_needed;  /* a side, to settle an inconclusive row; else 0 */
    kg_str op;             /* the operator or range that launched most of it */
    kg_code_change code;
    kg_str swap;             /* "old -> new", in short names, where its main kernel was replaced */
    KG_VEC(kg_cause) causes; /* the weightiest first */
    double waiver_percent; /* the least `up_to` that waives this failing row; NAN when it needs none, or none
                              helps */
    kg_waivable waivable;
} kg_row;

#define KG_MOST_RUNS_NEEDED 100

/* How a verdict was reached. */
typedef struct {
    bool weighed;  /* against noise */
    bool levelled; /* history shares in the baseline's level */
    bool stepped, marked;
    double lengths[2]; /* in steps: the baseline's capture, and one that differs from it */
    int64_t tick_ns;
    size_t contenders; /* rows that noise could make fail */
    size_t overlapped; /* rows that were judged by runs of like speed, and not by their means */
    size_t controls;
    bool has_controls;    /* enough of them */
    double shift_percent; /* their common change */
    bool shift_is_drift, shift_is_removed;
    bool controls_same_code;    /* the binaries show that theirs did not change */
    kg_str compilers[KG_SIDES]; /* where they differ */
    kg_set_aside set_aside;
} kg_method;

/* A row that crept past its limit before the baseline, and is still there. */
typedef struct {
    kg_str name, metric;
    double change_percent;
    kg_str commit; /* where it began; may be empty, and the date 0 */
    int64_t date;
    size_t runs; /* since then */
} kg_earlier_creep;

typedef struct {
    kg_str name, unit;
    kg_str phase;         /* of a server's steps, or empty */
    kg_str whole_name;    /* as the policy knows it, where `name` tells phases apart; else empty */
    const char *row_noun; /* what a row is, where it is no kernel */
    const char *per;      /* "step" or "run": what `judged` is the time of */
    kg_verdict verdict;
    bool inconclusive_fails;
    const char *advice; /* what to do next, or NULL */
    kg_row total;
    bool has_step;
    kg_row step;                   /* wall time of a step */
    KG_VEC(kg_row) rows;           /* worst first */
    const kg_runs *runs[KG_SIDES]; /* borrowed */
    size_t history_count;
    KG_VEC(kg_earlier_creep) creep; /* the largest first */
    size_t top;                     /* hotspots to show */
    kg_method how;
    KG_VEC(const char *) method; /* that, in sentences */
} kg_workload;

/* Zeroed means empty. */
typedef struct kg_result {
    kg_verdict verdict;
    bool inconclusive_fails;
    kg_error error; /* under KG_ERROR */
    KG_VEC(kg_workload) workloads;
    KG_VEC(kg_profile *) parts_of_runs; /* phases and regroupings, which workloads borrow */
    kg_notes warnings;
    kg_str policy_path; /* empty for the built-in policy */
    kg_waiver_list waiver_list;
    kg_arena arena;
} kg_result;

static inline bool kg_compares_builds(const kg_workload *workload) {
    return workload->total.metric.varies == KG_VARIES_NEVER;
}

static inline bool kg_is_named_workload(kg_str name) {
    return name.len && !kg_str_is(name, "default");
}

const char *kg_verdict_name(kg_verdict verdict);
const char *kg_match_name(kg_match match);
/* Frees the content, and leaves it zeroed. */
void kg_result_clear(kg_result *result);

#endif
