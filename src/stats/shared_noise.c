#include "stats/shared_noise.h"

#include <math.h>

#include "base/pool.h"
#include "base/select.h"

#define PANEL_ROWS 64 /* peers are sought among these, so that time is linear in the rows */
#define MOST_PEERS 7
#define SURE_PEERS 3 /* further ones must be nearly as alike as the best */
#define PEER_Z 3.0
#define UNCLIPPED 0.9 /* of the runs */
#define LEAST_RUNS 12
#define ROUNDS 2 /* the second knows the steps that the first uncovered */

typedef struct {
    size_t rows, runs, panel_rows;
    const double *measured;
    double *values;
    kg_levels *levels;
    double *residuals, *shapes; /* of the panel's rows */
} table;

typedef struct {
    const double *residuals;
    double likeness, scale;
} peer;

static size_t panel_row(const table *all, size_t at) {
    return at * all->rows / all->panel_rows;
}

/* NAN where the row has no value. */
static void find_residuals(const double *values, const kg_levels *levels, size_t runs, double *residuals) {
    for (size_t run = 0; run < runs; run++)
        residuals[run] = NAN;
    KG_EACH (stretch, levels->stretches)
        for (size_t run = stretch->from; run < stretch->to; run++)
            residuals[run] = values[run] - kg_level_at(stretch, run);
}

/* Clipped, centred and of length 1, so that the product of two is a robust correlation. */
static void find_shape(const double *residuals, size_t runs, double *shape) {
    size_t known = 0;
    for (size_t run = 0; run < runs; run++)
        if (!isnan(residuals[run]))
            shape[known++] = fabs(residuals[run]);
    double most = kg_quantile(shape, known, UNCLIPPED), sum = 0, squares = 0;
    for (size_t run = 0; run < runs; run++)
        sum += shape[run] = isnan(residuals[run]) ? 0 : KG_MAX(KG_MIN(residuals[run], most), -most);
    for (size_t run = 0; run < runs; run++) {
        shape[run] -= isnan(residuals[run]) ? 0 : sum / (double)known;
        squares += shape[run] * shape[run];
    }
    double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t run = 0; run < runs; run++)
        shape[run] *= scale;
}

static double product(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The factor that leaves the least absolute error, by reweighting. */
static double robust_factor(const double *of, const double *by, size_t runs) {
    double factor = 0, least_error = 0;
    for (int round = 0; round < 5; round++) {
        double above = 0, below = 0, errors = 0;
        for (size_t run = 0; run < runs; run++) {
            double error = fabs(of[run] - factor * by[run]);
            if (isnan(error))
                continue;
            double weight = round ? 1 / KG_MAX(error, least_error) : 1;
            above += weight * of[run] * by[run];
            below += weight * by[run] * by[run];
            errors += error;
        }
        factor = below > 0 ? above / below : 0;
        least_error = errors / (double)runs / 8 + 1e-9;
    }
    return factor;
}

static int by_likeness(const void *left, const void *right) {
    const peer *a = left, *b = right;
    return a->likeness != b->likeness ? KG_ORDER(b->likeness, a->likeness)
                                      : KG_ORDER(a->residuals, b->residuals);
}

static size_t find_peers(const table *all, size_t row, const double *residuals, double *shape, peer *peers) {
    size_t count = 0;
    find_shape(residuals, all->runs, shape);
    for (size_t at = 0; at < all->panel_rows; at++) {
        double likeness = fabs(product(shape, all->shapes + at * all->runs, all->runs));
        if (panel_row(all, at) != row && likeness * sqrt((double)all->runs) > PEER_Z)
            peers[count++] = (peer){all->residuals + at * all->runs, likeness, 0};
    }
    kg_sort(peers, count, sizeof *peers, by_likeness);
    count = KG_MIN(count, MOST_PEERS);
    while (count > SURE_PEERS && 1 - peers[count - 1].likeness > 2 * (1 - peers[0].likeness))
        count--;
    for (size_t i = 0; i < count; i++)
        peers[i].scale = robust_factor(residuals, peers[i].residuals, all->runs);
    return count;
}

static void predict(const peer *peers, size_t count, size_t runs, double *shared) {
    for (size_t run = 0; run < runs; run++) {
        double votes[MOST_PEERS];
        size_t known = 0;
        for (size_t i = 0; i < count; i++)
            if (!isnan(peers[i].residuals[run]))
                votes[known++] = peers[i].scale * peers[i].residuals[run];
        shared[run] = known ? kg_median(votes, known) : NAN;
    }
}

static kg_status fit_row(void *context, size_t row, kg_error *err) {
    const table *all = context;
    (void)err;
    KG_FREE(all->levels[row].stretches);
    all->levels[row] = kg_fit_levels(all->values + row * all->runs, all->runs);
    return KG_OK;
}

static kg_status steady_row(void *context, size_t row, kg_error *err) {
    const table *all = context;
    size_t runs = all->runs;
    const double *measured = all->measured + row * runs;
    double *own = KG_NEW(double, 3 * runs), *shared = own + runs, *passing = shared + runs;
    peer peers[PANEL_ROWS];
    find_residuals(measured, &all->levels[row], runs, own);
    size_t count = find_peers(all, row, own, shared, peers);
    if (count) {
        predict(peers, count, runs, shared);
        /* What lasts among the peers is no noise: it may be a change that they all missed. */
        kg_levels lasting = kg_fit_levels(shared, runs);
        find_residuals(shared, &lasting, runs, passing);
        KG_FREE(lasting.stretches);
        double factor = robust_factor(own, passing, runs);
        for (size_t run = 0; run < runs; run++)
            all->values[row * runs + run] = measured[run] - (isnan(passing[run]) ? 0 : factor * passing[run]);
        fit_row(context, row, err);
    }
    free(own);
    return KG_OK;
}

kg_status kg_fit_together(double *values, size_t rows, size_t runs, unsigned threads, kg_levels *levels,
                          kg_error *err) {
    table all = {rows, runs, KG_MIN(rows, PANEL_ROWS), .values = values, .levels = levels};
    KG_TRY(kg_run_jobs(rows, threads, fit_row, &all, err));
    if (runs < LEAST_RUNS)
        return KG_OK;
    double *measured = memcpy(KG_NEW(double, rows *runs), values, rows * runs * sizeof *values);
    all.measured = measured;
    all.residuals = KG_NEW(double, all.panel_rows *runs);
    all.shapes = KG_NEW(double, all.panel_rows *runs);
    kg_status status = KG_OK;
    for (int round = 0; round < ROUNDS && !status; round++) {
        for (size_t at = 0; at < all.panel_rows; at++) {
            size_t row = panel_row(&all, at);
            find_residuals(measured + row * runs, &levels[row], runs, all.residuals + at * runs);
            find_shape(all.residuals + at * runs, runs, all.shapes + at * runs);
        }
        status = kg_run_jobs(rows, threads, steady_row, &all, err);
    }
    free(measured);
    free(all.residuals);
    free(all.shapes);
    return status;
}
