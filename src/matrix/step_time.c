/* The wall time of a step, or of the whole run where there are none. */
#include "matrix/stages.h"

/* Communication that overlaps nothing is mostly waiting for other ranks, and has a limit of its own. */
static double wall_of(const kg_step *step) {
    int64_t waiting = KG_MAX(step->communication - step->communication_overlap, 0);
    return (double)(waiting < step->wall ? step->wall - waiting : step->wall);
}

typedef struct {
    double wall, idle;
} step_sums;

static void add_step(step_sums *sums, const kg_step *step) {
    sums->wall += wall_of(step);
    sums->idle += (double)KG_MAX(step->wall - step->busy, 0);
}

/* Leaves each judged step's time in the reading's pieces. The one longest may be a stall. */
static step_sums read_steps(const kg_matrix *matrix, kg_reduction how, const kg_run *run,
                            kg_reading *reading) {
    *reading = (kg_reading){.by_step = true, .pieces = {reading->pieces.items, 0, reading->pieces.capacity}};
    step_sums sums = {0, 0};
    if (!matrix->stepped) {
        add_step(&sums, &run->profile->whole);
        return sums;
    }
    double walls[KG_MAX_STEPS], longest = 0, next = 0;
    size_t count = 0;
    for (uint32_t number = run->first_step; number && number <= run->last_step; number++) {
        const kg_step *step = &run->profile->steps.items[number - 1];
        double wall = walls[count++] = wall_of(step) / (double)step->count;
        next = fmax(next, fmin(wall, longest));
        longest = fmax(longest, wall);
        add_step(&sums, step);
    }
    for (size_t i = 0; i < count; i++) {
        walls[i] = how.robust && count > 2 ? fmin(walls[i], next) : walls[i];
        KG_PUSH(reading->pieces, walls[i]);
    }
    reading->errors = kg_errors_of_sum(walls, count);
    return sums;
}

void kg_measure_step(kg_matrix *matrix, kg_reduction how, kg_reading *readings) {
    kg_matrix_row *row = &matrix->step;
    row->metric = matrix->metric;
    row->values = KG_ARENA_NEW(&matrix->arena, double, matrix->runs.count);
    for (size_t at = 0; at < matrix->runs.count; at++) {
        const kg_run *run = &matrix->runs.items[at];
        const kg_doubles *steps = &readings[at].pieces;
        step_sums sums = read_steps(matrix, how, run, &readings[at]);
        row->values[at] = matrix->stepped ? kg_mean(steps->items, steps->count) : sums.wall / run->all_steps;
        if (at < matrix->columns.history)
            continue;
        int side = kg_side_of(matrix, at);
        kg_kernel_add(&row->sums[side], matrix->stepped ? (uint64_t)run->judged_steps : 1,
                      (int64_t)fmin(sums.wall, 9e18));
        if (side == KG_BASELINE && sums.wall > 0)
            matrix->idle_share += fmin(sums.idle / sums.wall, 1) / (double)matrix->columns.baseline;
    }
    kg_find_scatter(matrix, readings, row);
    row->scatter.launches = kg_reference_run(matrix)->judged_steps;
}
