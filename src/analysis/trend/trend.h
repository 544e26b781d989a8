/* What moved over many runs, and when. Everything is settled here; an absent figure is NAN. */
#ifndef KG_ANALYSIS_TREND_TREND_H
#define KG_ANALYSIS_TREND_TREND_H

#include "model/result.h"
#include "policy/policy.h"
#include "stats/levels.h"

/* What a change came from. All but the code are parts of a point's set-up. */
typedef enum {
    KG_FROM_MACHINE,
    KG_FROM_DRIVER,
    KG_FROM_PROFILER,
    KG_FROM_COMPILER,
    KG_FROM_CODE
} kg_source_of_change;
#define KG_SETUP_PARTS KG_FROM_CODE

/* One job: a run, or the repeat runs of one commit. */
typedef struct {
    kg_str path, commit;
    int64_t date;                 /* 0 when unknown */
    kg_str setup[KG_SETUP_PARTS]; /* empty where the files do not say */
    size_t first_run, runs;
} kg_point;

/* How the policy weighs a step or a creep. Each is graver than those before it. */
typedef enum {
    KG_MOVE_SMALL,      /* within the limit or under the floor */
    KG_MOVE_NOT_JUDGED, /* the row has no limit, or no better direction */
    KG_MOVE_BETTER,
    KG_MOVE_NOT_CODE,
    KG_MOVE_UNDONE,
    KG_MOVE_OLD,
    KG_MOVE_WAIVED,
    KG_MOVE_UNSURE, /* among so many rows, noise may make one like it */
    KG_MOVE_PROVISIONAL,
    KG_MOVE_FAILS,
} kg_move_standing;

/* A step, whose `from` is the point before `to`, or a creep. */
typedef struct {
    size_t from, to; /* the last point at the old level, and the first at the new */
    double before, after, change_percent;
    bool is_creep, provisional;
    kg_move_standing standing;
    kg_source_of_change source;
    kg_str setup_before, setup_after; /* of that source */
    KG_VEC(kg_cause) causes;
} kg_move;

typedef enum { KG_ROW_OF_KERNEL, KG_ROW_OF_TOTAL, KG_ROW_OF_STEP, KG_ROW_OF_RUN } kg_trend_subject;

typedef struct {
    kg_str name;
    kg_strs raw_names; /* every spelling that it has had */
    kg_trend_subject subject;
    kg_kind kind;
    double *values;   /* by point */
    double *steadied; /* the same, without the noise that it shares with other rows */
    kg_levels levels; /* in the metric's unit, but for the noise, which is a share */
    double limit_percent;
    KG_VEC(kg_move) moves; /* steps, then creep; each oldest first */
} kg_trend_row;

typedef struct {
    kg_metric metric; /* with the policy's direction */
    KG_VEC(kg_trend_row) rows;
} kg_trend_metric;

typedef struct {
    kg_str name;
    KG_VEC(kg_point) points;
    size_t first_recent;
    KG_VEC(kg_trend_metric) metrics; /* the first is the runs' own */
    kg_verdict verdict;              /* inconclusive with too few points, or no limits */
} kg_trend_workload;

/* With fewer, no step has enough runs on both sides of it. */
static inline size_t kg_least_points(const kg_trend_workload *workload) {
    return workload->metrics.items[0].metric.varies == KG_VARIES_NEVER ? 2
                                                                       : KG_LEAST_STRETCH + KG_LASTING_RUNS;
}

/* Zeroed means empty. It borrows nothing. */
typedef struct {
    KG_VEC(kg_trend_workload) workloads;
    kg_verdict verdict;
    bool inconclusive_fails;
    kg_notes warnings;
    kg_arena arena;
} kg_trend;

typedef struct {
    kg_str name;
    const kg_runs *runs; /* oldest first */
    const kg_settings *settings;
    size_t recent; /* points; 0 for the default */
    int today;     /* as 20270301, for waivers */
    unsigned threads;
} kg_trend_question;

/* Adds one workload. */
kg_status kg_find_trend(const kg_trend_question *question, kg_trend *trend, kg_error *err);
void kg_trend_free(kg_trend *trend);

#endif
