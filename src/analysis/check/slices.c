/* The verdict on one layer or one phase of a row that passes as a whole. */
#include "analysis/check/judge.h"

/* Of the candidate. With fewer, a slow launch may be a stall. */
#define LEAST_LAUNCHES 3
/* A row with this many times as many launches shows what is usual. */
#define MANY_OTHERS 8

static bool recurs(const kg_matrix *matrix, const kg_slice *slice) {
    double steps = matrix->marked ? KG_LAST(matrix->runs).judged_steps : 1;
    return matrix->columns.candidate > 1 || slice->row.calls[KG_CANDIDATE] * steps >= LEAST_LAUNCHES;
}

kg_finding kg_judge_slices(const kg_hearing *hearing, size_t whole, double limit) {
    const kg_matrix *matrix = &hearing->table->matrix;
    kg_finding worst = {KG_PASS};
    double worst_gain = 0;
    for (size_t index = kg_first_slice(matrix, whole);
         index < matrix->slices.count && matrix->slices.items[index].whole == whole; index++) {
        const kg_slice *slice = &matrix->slices.items[index];
        const kg_estimate *estimate = &hearing->weighing->slices[index];
        kg_change change = {estimate, matrix->columns, limit, hearing->weighing->floor,
                            .weighed = hearing->table->settings->noise};
        double gain = estimate->after - estimate->before;
        if (isnan(estimate->change) || isnan(limit) || slice->row.impossible || gain <= worst_gain ||
            kg_decide(&change).verdict != KG_FAIL)
            continue;
        bool sure = !change.weighed || recurs(matrix, slice);
        if (!sure && worst.verdict == KG_FAIL)
            continue;
        worst_gain = gain;
        worst = (kg_finding){sure ? KG_FAIL : KG_INCONCLUSIVE,
                             {KG_REASON_SLOWER_SLICE, 100 * expm1(estimate->change),
                              .subject = kg_arena_copy(&hearing->result->arena, slice->name)},
                             sure ? 0 : 2};
    }
    return worst;
}

bool kg_rests_on_a_lone_launch(const kg_hearing *hearing, size_t whole, double limit) {
    const kg_matrix *matrix = &hearing->table->matrix;
    const kg_estimate *row = &hearing->weighing->rows[whole];
    for (size_t index = kg_first_slice(matrix, whole);
         index < matrix->slices.count && matrix->slices.items[index].whole == whole; index++) {
        const kg_slice *slice = &matrix->slices.items[index];
        const kg_estimate *own = &hearing->weighing->slices[index];
        if (!recurs(matrix, slice) &&
            matrix->rows.items[whole].calls[KG_CANDIDATE] >= MANY_OTHERS * slice->row.calls[KG_CANDIDATE] &&
            row->after - (own->after - own->before) <= row->before * (1 + limit / 100))
            return true;
    }
    return false;
}
