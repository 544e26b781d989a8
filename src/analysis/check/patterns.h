/* A policy's patterns, held against rows. */
#ifndef KG_ANALYSIS_CHECK_PATTERNS_H
#define KG_ANALYSIS_CHECK_PATTERNS_H

#include "matrix/matrix.h"
#include "policy/policy.h"

/* Some kernels speak for a whole row when they have this share of its time. */
#define KG_MOST_OF_A_ROW 0.5

bool kg_matches_kernel(const kg_pattern *pattern, const kg_named *kernel);
bool kg_matches_side(const kg_pattern *pattern, const kg_pair *pair, int side);
/* A kernel of either side, or the row's own name. */
bool kg_matches_pair(const kg_pattern *pattern, const kg_pair *pair);
/* As "*" does, so that it says nothing of any name. */
bool kg_matches_anything(const kg_pattern *pattern);

/* A kernel's plain total over the runs of a side. */
double kg_member_total(const kg_matrix *matrix, const kg_named *member, int side);
/* The share of a side's time, from 0 to 1, that the chosen kernels have. 0 where the side lacks the row. */
typedef bool kg_member_test(const void *context, const kg_named *member);
double kg_share_of_members(const kg_matrix *matrix, const kg_pair *pair, int side, kg_member_test *chosen,
                           const void *context);

/* " in NAME", or nothing for the only workload. */
const char *kg_in_workload(kg_arena *arena, kg_str workload);
/* `what` is "rule", "waiver" or "pair". */
void kg_warn_of_unmatched(const kg_matrix *matrix, kg_str workload, const char *what,
                          const kg_pattern *pattern, kg_notes *warnings);

#endif
