/* Which commit to measure next, and when to stop. */
#ifndef KG_ANALYSIS_BISECT_SEARCH_H
#define KG_ANALYSIS_BISECT_SEARCH_H

#include "analysis/bisect/bisection.h"

typedef struct {
    /* Adds a value to the commit, or makes it KG_COMMIT_SKIPPED. About `left` commits are still in question.
     */
    kg_status (*measure)(void *context, kg_suspect *commit, size_t left, kg_error *err);
    void *context;
    size_t most_runs;   /* of one commit, for one decision */
    double step, noise; /* in the unit of the values; kg_search_line sets them */
} kg_search;

/* The slowdown lies after one place of a line, and at or before another. */
typedef struct {
    kg_bisect_outcome outcome;
    size_t before, after;
    size_t rounds; /* that these two took in turns at the end */
} kg_bracket;

/* The ends of the line have values, and differ. Gives a verdict to each commit that it measured. */
kg_status kg_search_line(kg_search *search, const kg_suspects *line, kg_bracket *bracket, kg_error *err);
/* Measures two commits in turns until it is clear whether the step lies between them. False if one is
 * skipped. */
kg_status kg_test_for_step(const kg_search *search, kg_suspect *before, kg_suspect *after, bool *has_step,
                           size_t *rounds, kg_error *err);

#endif
