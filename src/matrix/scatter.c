/* What the steps and launches inside the compared runs say about the error of a row's value. */
#include "base/select.h"
#include "matrix/stages.h"

/* Repetitions share a process, so however many there are, they weigh no more than this. */
#define MOST_REPETITION_FREEDOM 8.0
#define PAIRING_GAIN 0.25
#define STRETCHES 5

/* Pieces that differ by design differ alike in both runs, so comparing them one by one leaves only noise. */
static kg_errors paired_errors(const kg_reading *before, const kg_reading *after) {
    size_t count = 0;
    if (before->pieces.count != after->pieces.count || before->by_step != after->by_step ||
        before->summary != after->summary || (before->summary && before->steady.calls != after->steady.calls))
        return (kg_errors){INFINITY, INFINITY};
    const double *had = before->pieces.items, *has = after->pieces.items;
    double *values = KG_NEW(double, before->pieces.count), sum = 0;
    for (size_t i = 0; i < before->pieces.count; i++)
        if (had[i] > 0 && has[i] > 0)
            values[count++] = log(has[i] / had[i]);
    kg_errors errors = {INFINITY, INFINITY};
    if (count > 1 && before->summary) {
        errors.robust = errors.plain = kg_deviation(values, count);
    } else if (count > 1) {
        double ratio = exp(kg_median(values, count));
        errors.robust = kg_robust_deviation(values, count) / sqrt(2 * (double)count);
        for (size_t i = 0; i < before->pieces.count; i++) {
            values[i] = has[i] - ratio * had[i];
            sum += has[i];
        }
        errors.plain = kg_deviation(values, before->pieces.count) * sqrt((double)before->pieces.count) / sum;
    }
    free(values);
    return errors;
}

/* A paired error that is only a little smaller is so by chance. */
static double better_error(double unpaired, double paired) {
    return paired < PAIRING_GAIN * unpaired ? paired : unpaired;
}

/* How much long stretches of the run differ. Steps that are disturbed one by one average out within them. */
static double stretch_deviation(const kg_doubles *steps) {
    double means[STRETCHES], mean = kg_mean(steps->items, steps->count);
    if (steps->count < 2 * STRETCHES || mean <= 0)
        return INFINITY;
    for (size_t i = 0; i < STRETCHES; i++) {
        size_t begin = i * steps->count / STRETCHES, end = (i + 1) * steps->count / STRETCHES;
        means[i] = kg_mean(steps->items + begin, end - begin);
    }
    return kg_deviation(means, STRETCHES) / mean;
}

/* The run of the other side that has the same place there. */
static size_t partner_of(kg_columns columns, size_t at) {
    size_t start = kg_candidate_start(columns);
    if (at < start)
        return start + (at - columns.history) % columns.candidate;
    return columns.history + (at - start) % columns.baseline;
}

static kg_errors errors_of(const kg_matrix *matrix, const kg_reading *readings, size_t at) {
    if (!matrix->columns.baseline)
        return readings[at].errors;
    size_t partner = partner_of(matrix->columns, at);
    kg_errors paired = paired_errors(&readings[KG_MIN(at, partner)], &readings[KG_MAX(at, partner)]);
    return (kg_errors){better_error(readings[at].errors.robust, paired.robust),
                       better_error(readings[at].errors.plain, paired.plain)};
}

void kg_find_scatter(const kg_matrix *matrix, const kg_reading *readings, kg_matrix_row *row) {
    double runs = (double)(matrix->runs.count - matrix->columns.history);
    double variance = 0, slow_variance = 0, outlier_variances[KG_SIDES] = {0, 0};
    kg_variance repetitions = {0, 0};
    KG_EACH_COMPARED (at, matrix) {
        const kg_reading *reading = &readings[at];
        kg_errors errors = errors_of(matrix, readings, at);
        double steps = reading->by_step ? (double)reading->pieces.count : 0;
        double error = reading->by_step && steps < KG_LEAST_FOR_QUARTILES ? errors.plain : errors.robust;
        int side = kg_side_of(matrix, at);
        variance += error * error / runs;
        outlier_variances[side] += errors.plain * errors.plain / (double)kg_runs_on(matrix, side);
        slow_variance += pow(fmin(error * sqrt(steps), stretch_deviation(&reading->pieces)), 2) / runs;
        row->scatter.steps += steps / runs;
        repetitions.squares += reading->repetitions.squares;
        repetitions.freedom += reading->repetitions.freedom;
    }
    /* Slow outliers only add time, so only those of the slower side can have made the difference. */
    int slower = kg_side_mean(matrix, row, KG_CANDIDATE) >= kg_side_mean(matrix, row, KG_BASELINE);
    double weight = fmin(1, MOST_REPETITION_FREEDOM / fmax(repetitions.freedom, 1));
    row->scatter.error = sqrt(variance);
    row->scatter.outlier_error = sqrt(outlier_variances[slower]);
    row->scatter.slow_variation = sqrt(slow_variance);
    row->scatter.repetitions = (kg_variance){repetitions.squares * weight, repetitions.freedom * weight};
}
