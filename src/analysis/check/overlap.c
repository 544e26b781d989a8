/* Kernels that run side by side slow each other down, and each is charged the shared time. Their sum can then
 * grow while the device finishes sooner. */
#include "analysis/check/judge.h"

/* Of the baseline's compute time. */
#define NOTABLE_OVERLAP 0.03

typedef struct {
    double compute, overlap;
} step_times;

static step_times mean_step(const kg_matrix *matrix, int side) {
    step_times sum = {0, 0};
    KG_EACH_COMPARED (at, matrix) {
        const kg_run *run = &matrix->runs.items[at];
        if (kg_side_of(matrix, at) != side)
            continue;
        double share = 1 / run->judged_steps / (double)kg_runs_on(matrix, side);
        size_t first = matrix->stepped ? run->first_step : 0, last = matrix->stepped ? run->last_step : 0;
        for (size_t number = first; number <= last; number++) {
            const kg_step *step = number ? &run->profile->steps.items[number - 1] : &run->profile->whole;
            sum.compute += share * (double)step->compute;
            sum.overlap += share * (double)step->kernel_overlap;
        }
    }
    return sum;
}

bool kg_overlap_explains_the_rise(const kg_hearing *hearing) {
    const kg_matrix *matrix = &hearing->table->matrix;
    step_times before = mean_step(matrix, KG_BASELINE), after = mean_step(matrix, KG_CANDIDATE);
    const kg_estimate *total = &hearing->weighing->total;
    return before.compute > 0 && after.compute <= before.compute &&
           after.overlap - before.overlap > NOTABLE_OVERLAP * before.compute &&
           total->after / total->before - after.compute / before.compute > NOTABLE_OVERLAP;
}
