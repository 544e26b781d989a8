/* What a search for the commit behind a slowdown found. */
#ifndef KG_ANALYSIS_BISECT_BISECTION_H
#define KG_ANALYSIS_BISECT_BISECTION_H

#include "model/result.h"

typedef enum { KG_COMMIT_GOOD, KG_COMMIT_BAD, KG_COMMIT_SKIPPED } kg_commit_verdict;

/* A commit that the search may try. */
typedef struct {
    const char *id;
    const char *title; /* its short id and subject, once it was tried or is a candidate */
    kg_commit_verdict verdict;
    const char *skip_reason;
    KG_VEC(kg_runs) recordings;
    kg_doubles values; /* of the row that is followed, one for each recording */
    size_t outdated;   /* the first values date from before the machine changed its speed */
} kg_suspect;

typedef KG_VEC(kg_suspect *) kg_suspects;

typedef enum {
    KG_ENDS_ALIKE, /* the bad end was not shown to be slower */
    KG_NARROWED,   /* to one commit, or to several that could not be measured apart */
    KG_GRADUAL,    /* no commit has a third of the slowdown */
    KG_UNSTEADY,   /* measuring again did not bear it out */
} kg_bisect_outcome;

typedef struct {
    kg_bisect_outcome outcome;
    kg_suspect *good, *bad;
    kg_str row;             /* the name of what was followed */
    double ends_percent;    /* its change between the ends */
    kg_suspects tried;      /* in that order */
    kg_suspects candidates; /* oldest first */
    const kg_result *check; /* of the last two commits that were compared */
} kg_bisection;

/* It is then the one candidate. */
static inline bool kg_found_first_bad(const kg_bisection *bisection) {
    return bisection->outcome == KG_NARROWED && bisection->candidates.count == 1;
}

#endif
