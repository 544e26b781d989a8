/* Why a row has its verdict. report/check/reasons.c has the words. */
#ifndef KG_MODEL_REASON_H
#define KG_MODEL_REASON_H

#include "base/str.h"

/* A comment names what the reason's `figure`, `bound` and `subject` hold. */
typedef enum {
    KG_REASON_NONE,

    /* The change, against its limit and its noise. */
    KG_REASON_OVER_LIMIT,
    KG_REASON_OVER_LIMIT_UNWEIGHED,
    KG_REASON_PAST_DRIFT,
    KG_REASON_SLOWER_PART,  /* percent, -, the kernel */
    KG_REASON_SLOWER_SLICE, /* percent, -, the module or phase */
    KG_REASON_GRAPHS_LOST,
    KG_REASON_MAY_BE_WAITING,
    KG_REASON_RUNS_BESIDE_OTHERS,
    KG_REASON_WITHIN_NOISE,
    KG_REASON_MACHINE_DRIFT,
    KG_REASON_CAPTURE_ENDS,
    KG_REASON_CLOCK_TICK,
    KG_REASON_UNUSUAL_BASELINE,
    KG_REASON_STALL_MAY_RECUR, /* percent with the stalls */
    KG_REASON_IMPOSSIBLE_TIMES,
    KG_REASON_USUAL_NOISE,
    KG_REASON_UNDER_FLOOR,
    KG_REASON_STALLS_SET_ASIDE,
    KG_REASON_STEADY_WITNESS, /* its percent, -, its metric */
    KG_REASON_TIME_BOXED,     /* percent, had the work been fixed */
    KG_REASON_PINNED_TOTAL,
    KG_REASON_FEWER_ITERATIONS,
    KG_REASON_ROSE_FROM_ZERO,

    /* Work that one side lacks. */
    KG_REASON_NEW_WORK, /* percent of the total */
    KG_REASON_NEW_IRREGULAR,
    KG_REASON_NEW_FOR_REMOVED,
    KG_REASON_NEW_BENCHMARK,
    KG_REASON_EMPTY_BASELINE,
    KG_REASON_MISSING_BENCHMARK,
    KG_REASON_NOW_IGNORED,   /* -, -, the new kernel */
    KG_REASON_WORK_VANISHED, /* percent of the total */
    KG_REASON_UNLIKE_STEPS,  /* -, -, the phase */
    KG_REASON_ENDS_EARLY,    /* percent of the launches */

    /* Compiled kernels: the percentage that a waiver is held against, -, the architecture. */
    KG_REASON_NEW_SPILL,
    KG_REASON_LARGER_SPILL,
    KG_REASON_LOWER_OCCUPANCY,
    KG_REASON_ARCH_DROPPED,
    KG_REASON_ARCH_ADDED,
    KG_REASON_LEFT_UNCOMPILED,
    KG_REASON_KERNELS_VANISHED, /* percent of the kernels */

    /* A rule's bounds: the candidate's figure, and the bound. */
    KG_REASON_REQUIRED,
    KG_REASON_MAX_SHARE,
    KG_REASON_BUDGET,
    KG_REASON_CALL_BUDGET,
    KG_REASON_MAX_CALLS,
    KG_REASON_MAX_REGISTERS,
    KG_REASON_MAX_SCRATCH,
    KG_REASON_MIN_OCCUPANCY,
    KG_REASON_NO_VECTOR_CODE,
    KG_REASON_VECTOR_CODE_IDLE,
    KG_REASON_COUNTER, /* percent, percent, how the counter moved */
    KG_REASON_UNANSWERED_BOUND,

    /* Waivers: -, its `up_to`, its reason. */
    KG_REASON_WAIVED,
    KG_REASON_OVER_WAIVER,
    KG_REASON_WAIVED_ROWS,

    /* It was not judged. */
    KG_REASON_IGNORED,
    KG_REASON_OUTSIDE_STEPS,
    KG_REASON_SHARES_ONLY,
    KG_REASON_LIMIT_OFF, /* -, -, the key under `limits`, if that is what is off */
    KG_REASON_NO_STEPS,
    KG_REASON_NO_TIMESTAMPS,
    KG_REASON_NOTHING_JUDGED,

    KG_REASON_COUNT
} kg_reason;

typedef struct {
    kg_reason reason;
    double figure, bound;
    kg_str subject;
} kg_why;

static inline bool kg_is_broken_bound(kg_reason reason) {
    return reason >= KG_REASON_REQUIRED && reason <= KG_REASON_COUNTER;
}

static inline bool kg_is_missing_work(kg_reason reason) {
    return reason == KG_REASON_WORK_VANISHED || reason == KG_REASON_ENDS_EARLY;
}

#endif
