/* An optimisation takes the same launches from every step. Lost records take them from only some. */
#include "analysis/check/table.h"

/* Work that is now done once and kept is still there in the first step. */
enum { LEAST_WHOLE_STEPS = 2 };

/* Of one pair in one run, for a single step. */
typedef struct {
    double most, mean;
    size_t steps_with_most;
} launches;

static launches launches_by_step(const kg_run *run, size_t pair) {
    double calls[KG_MAX_STEPS + 1] = {0};
    launches found = {0};
    KG_EACH_KERNEL(kernel, run, pair) {
        KG_EACH_SERIES(series, run, kernel) {
            KG_EACH (cell, series->cells)
                calls[cell->step] += (double)cell->calls;
        }
    }
    for (uint32_t step = run->first_step; step <= run->last_step; step++) {
        double each = calls[step] / (double)run->profile->steps.items[step - 1].count;
        found.steps_with_most = each > found.most ? 1 : found.steps_with_most + (each == found.most);
        found.most = fmax(found.most, each);
        found.mean += each / (run->last_step - run->first_step + 1);
    }
    return found;
}

/* The launches that each step of every baseline run has; 0 when they vary. */
static double steady_launches(const kg_matrix *matrix, size_t pair) {
    double steady = launches_by_step(kg_reference_run(matrix), pair).most;
    for (size_t at = matrix->columns.history; at < kg_candidate_start(matrix->columns); at++) {
        const kg_run *run = &matrix->runs.items[at];
        launches own = launches_by_step(run, pair);
        if (own.most != steady || own.steps_with_most != run->last_step - run->first_step + 1)
            return 0;
    }
    return steady;
}

static double lost_percent(const kg_matrix *matrix, const kg_run *run) {
    double before = 0, lost = 0;
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        const kg_matrix_row *row = &matrix->rows.items[pair];
        if (!row->is_work)
            continue;
        double had = kg_side_mean(matrix, row, KG_BASELINE), steady = steady_launches(matrix, pair);
        launches own = launches_by_step(run, pair);
        if (row->pair->match == KG_MATCH_ADDED || (steady > 0 && own.most > steady))
            return 0; /* something took their place */
        before += had;
        if (steady > 0 && own.most == steady && own.steps_with_most >= LEAST_WHOLE_STEPS)
            lost += had * (1 - own.mean / steady);
    }
    return before > 0 ? 100 * lost / before : 0;
}

kg_why kg_find_uneven_loss(const kg_check_table *table) {
    const kg_matrix *matrix = &table->matrix;
    if (!matrix->stepped || !matrix->marked || !kg_times_launches(matrix->metric))
        return (kg_why){0};
    for (size_t at = kg_candidate_start(matrix->columns); at < matrix->runs.count; at++) {
        double percent = lost_percent(matrix, &matrix->runs.items[at]);
        if (percent > table->settings->limits.total)
            return (kg_why){KG_REASON_WORK_VANISHED, percent};
    }
    return (kg_why){0};
}
