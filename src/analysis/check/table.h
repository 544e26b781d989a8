/* A comparison's runs as a matrix, with the policy bound to its rows. Nothing changes it once it is open. */
#ifndef KG_ANALYSIS_CHECK_TABLE_H
#define KG_ANALYSIS_CHECK_TABLE_H

#include "analysis/check/check.h"
#include "analysis/check/rules.h"

typedef struct {
    const kg_comparison *comparison;
    const kg_settings *settings;
    kg_matrix matrix;
    kg_bindings bindings;
    kg_code_change *code; /* by pair; NULL without builds */
} kg_check_table;

/* Fails when the runs cannot be compared. History that does not fit is left out with a warning. Close the
 * table also after a failure. */
kg_status kg_open_table(kg_check_table *table, const kg_comparison *comparison, kg_result *result,
                        kg_error *err);
void kg_close_table(kg_check_table *table);

/* Fails, or warns, when the sides seem to be recordings of two programs. */
kg_status kg_check_same_program(const kg_check_table *table, kg_notes *warnings, kg_error *err);
/* Why a fall in the total may be a broken capture; KG_REASON_NONE when nothing says so. */
kg_why kg_find_missing_work(const kg_check_table *table);
kg_why kg_find_uneven_loss(const kg_check_table *table);

static inline const kg_binding *kg_binding_of(const kg_check_table *table, const kg_matrix_row *row) {
    return &table->bindings.rows.items[row - table->matrix.rows.items];
}

static inline bool kg_is_of_builds(const kg_check_table *table) {
    return table->matrix.metric->varies == KG_VARIES_NEVER;
}

/* For the rows of further metrics it is unknown. */
static inline const kg_code_change *kg_code_of(const kg_check_table *table, const kg_matrix_row *row) {
    static const kg_code_change unknown = {KG_CODE_UNKNOWN};
    bool known = table->code && row->pair && row->metric == table->matrix.metric;
    return known ? &table->code[row->pair - table->matrix.pairs.items] : &unknown;
}

#endif
