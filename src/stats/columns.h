/* How a row's values are laid out: older runs, oldest first, then the baseline's, then the candidate's. */
#ifndef KG_STATS_COLUMNS_H
#define KG_STATS_COLUMNS_H

#include <stddef.h>

typedef struct {
    size_t history, baseline, candidate;
} kg_columns;

static inline size_t kg_candidate_start(kg_columns columns) {
    return columns.history + columns.baseline;
}

static inline size_t kg_column_count(kg_columns columns) {
    return columns.history + columns.baseline + columns.candidate;
}

#endif
