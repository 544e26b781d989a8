/* The working state of one comparison, and its stages in the order that they run. Private to src/compare.
 * Changes, errors and margins are natural logarithms of ratios, so 0.05 is about 5%. */
#ifndef KG_COMPARE_STUDY_H
#define KG_COMPARE_STUDY_H

#include <math.h>

#include "compare/compare.h"
#include "match/pairing.h"
#include "stats/margin.h"

#define KG_STALL_WITNESSES 3
#define KG_MOST_RUNS_NEEDED 100
#define KG_STRAY_SAMPLES 10

/* One run, with its kernels sorted into items. */
typedef struct {
    const kg_profile *profile;
    uint32_t *first_series;               /* by kernel, and one past the last */
    uint32_t *first_kernel, *next_kernel; /* each item's kernels, as lists that end in KG_NO_ID */
    bool *unchanged;                      /* by series: a part is judged on it */
    uint32_t first_step, last_step;       /* those that are judged, from 1 */
    double judged_steps, all_steps;       /* without steps, both are its length against the first run's */
} kg_run;

/* What the launches of an item say about its noise. */
typedef struct {
    double launches;         /* of one run */
    double duration;         /* of one launch */
    double error;            /* standard error of one run's figure, from its steps or launches */
    double tail;             /* the same, with slow outliers counted in full */
    double steps;            /* of one run, where `error` is from them; else 0 */
    double unrest;           /* deviation from step to step */
    double doubt;            /* how much of the change may be due to where the captures were cut */
    double rounding;         /* the share of its time that the clock's ticks may have added or taken */
    kg_variance repetitions; /* of a benchmark */
} kg_texture;

/* A row while it is being judged. The total and the step have no pair. */
typedef struct kg_item {
    kg_row row;
    const kg_pair *pair;
    struct kg_item *whole;  /* of a part: the row that it belongs to, */
    const kg_named *member; /* and its kernel */
    const struct kg_item *failing_part;
    kg_rule rule;
    const kg_waiver *waiver;
    bool ignored, missing; /* by a rule; though a rule requires it */
    bool warmup_only, impossible;
    bool same_launches;
    bool unanswered;        /* the files cannot answer one of its bounds */
    double *values;         /* by run: the judged time */
    double calls[KG_SIDES]; /* in that time */
    uint64_t stalls;
    kg_texture texture;
    kg_noise noise;
    double change; /* NAN when a side has no time */
    double margin;
    double z;
    bool drifted; /* its margin includes the machine's shift */
} kg_item;

typedef struct {
    const kg_comparison *comparison;
    const kg_settings *settings;
    kg_result *result;
    kg_workload *workload;
    kg_metric metric;
    int64_t tick_ns;

    KG_VEC(kg_run) runs; /* the baseline's, the candidate's, then history */
    size_t counts[KG_SIDES];
    KG_VEC(kg_item) items, parts;
    kg_item total, step;

    bool stepped, marked, lengths_differ;
    double scale; /* steps that a judged time stands for */
    uint64_t warmup_steps, partial_steps, stalls, cold_launches, stray_launches, stalled_runs;

    /* The longest stalls, one for each row and run, as judged time. The last is a size that recurs. */
    double stall_sizes[KG_STALL_WITNESSES];

    double launch_calm; /* from 0 to 1: how much of the launch prior the control group rules out */
    size_t controls;    /* kernels in the control group */
    double shift;       /* their common change */
    bool drift;         /* it is put down to the machine */
    bool past_drift;    /* it is more than limits.drift lets the machine explain */
    size_t contenders;  /* rows that noise could make fail */
    size_t overlapped;  /* rows that were judged by runs of like speed, and not by their means */
    double floor;
    kg_arena scratch;
} kg_study;

/* Fails when the runs cannot be compared. Fills in the runs, without the history that does not fit. */
kg_status kg_admit_runs(kg_study *study, kg_error *err);
/* Pairs the kernels, and gives each item its rule, waiver and limit. */
void kg_make_items(kg_study *study, kg_pairs *pairs);
/* Fails when the candidate did not run what the baseline benchmarked. */
kg_status kg_check_benchmarks(const kg_study *study, kg_error *err);
/* Chooses the steps of each run that are judged. */
kg_status kg_choose_steps(kg_study *study, kg_error *err);
/* Finds the launches that stayed the same inside rows of swapped kernels. */
void kg_find_parts(kg_study *study);
/* Sets values, calls and texture. */
void kg_measure_items(kg_study *study);
/* Fails, or warns, when the sides seem to be recordings of two programs. */
kg_status kg_check_same_program(const kg_study *study, kg_error *err);
/* Sets the total and the floor. */
void kg_add_up_total(kg_study *study);
/* Sets the judged times, the total, and each change and margin. */
void kg_weigh_noise(kg_study *study);
/* For runs that were taken in turns: narrows the margins that a machine of changing speed made wide. */
void kg_compare_like_runs(kg_study *study);
void kg_judge_items(kg_study *study);
/* Writes the workload's method and advice. */
void kg_describe_method(kg_study *study);

/* Raises the item's margin to what no agreement between runs can go under. */
void kg_apply_least_margins(const kg_study *study, kg_item *item);

/* kg_compare_workload up to kg_measure_items. Close the study also after a failure. */
kg_status kg_study_open(kg_study *study, const kg_comparison *comparison, kg_result *result,
                        kg_workload *workload, kg_pairs *pairs, kg_error *err);
void kg_study_close(kg_study *study);

/* Loops over the kernel ids of an item in a run, and over the series of a kernel. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator */
#define KG_EACH_KERNEL(id, run, item_index) \
    for (uint32_t id = (run)->first_kernel[item_index]; id != KG_NO_ID; id = (run)->next_kernel[id])
#define KG_EACH_SERIES(one, run, kernel)                                  \
    for (const kg_series *one = kg_first_series(run, kernel),             \
                         *one##_end = kg_first_series(run, (kernel) + 1); \
         one != one##_end; one++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const kg_series *kg_first_series(const kg_run *run, uint32_t kernel) {
    return run->profile->series.count ? run->profile->series.items + run->first_series[kernel] : NULL;
}

/* Call counts within 2% of each other are the same work. */
static inline bool kg_same_calls(double a, double b) {
    return fabs(a - b) <= 0.02 * a;
}

static inline size_t kg_judged_runs(const kg_study *study) {
    return study->counts[KG_BASELINE] + study->counts[KG_CANDIDATE];
}

/* The index of a side's first run. */
static inline size_t kg_side_start(const kg_study *study, int side) {
    return side == KG_BASELINE ? 0 : study->counts[KG_BASELINE];
}

/* What no number of runs averages out. */
static inline double kg_blind_margin(const kg_item *item) {
    return item->texture.doubt + log1p(item->texture.rounding);
}

static inline bool kg_has_launch_times(const kg_study *study) {
    return kg_times_launches(&study->metric);
}

static inline bool kg_is_benchmark(const kg_study *study) {
    return study->metric.of_suite;
}

/* Whether the item's time was taken on a processor that it shares with everything else on the machine. */
static inline bool kg_on_host(const kg_study *study, const kg_item *item) {
    return kg_is_host_time(&study->metric) || kg_counts_samples(&study->metric) ||
           item->row.kind == KG_KIND_API;
}

#endif
