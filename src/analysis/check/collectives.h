/* A collective's time is its cost and its wait for other ranks. Only all ranks together tell them apart. */
#ifndef KG_ANALYSIS_CHECK_COLLECTIVES_H
#define KG_ANALYSIS_CHECK_COLLECTIVES_H

#include "analysis/check/decide.h"
#include "analysis/check/table.h"

/* INFINITY where the times may hold waits, unless the policy sets it. */
double kg_communication_limit(const kg_limits *limits, const kg_matrix *matrix);
/* Whether the row is a collective that is ungated only because it may hold waits. */
bool kg_may_hold_waits(const kg_check_table *table, const kg_matrix_row *row);
/* Names the rank that the others wait for, if there is one. */
void kg_warn_of_late_rank(const kg_comparison *comparison, kg_notes *warnings);

#endif
