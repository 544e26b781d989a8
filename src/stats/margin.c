#include "stats/margin.h"

#include <math.h>

#include "stats/priors.h"

/* The prior gives way to runs that it could hardly have produced: readily upward, and down to half at most.
 */
#define MOST_OVER_PRIOR 1.5
#define MOST_UNDER_PRIOR 6.0
#define LEAST_FREEDOM_TO_LOWER 4

double kg_normal_bound(double chance) {
    double low = 0, high = 40;
    for (int round = 0; round < 50; round++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) / 2 > chance ? &low : &high) = middle;
    }
    return high;
}

/* Wallace's approximation, inverted. */
double kg_student_bound(double z, double freedom) {
    freedom = fmax(freedom, 2);
    return isinf(freedom) ? z : sqrt(freedom * expm1(z * z / (freedom - 0.5)));
}

static double credible_prior(const kg_noise *noise) {
    double freedom = noise->repeats.freedom + noise->history.freedom;
    double seen = freedom > 0 ? sqrt((noise->repeats.squares + noise->history.squares) / freedom) : 0;
    double prior = fmax(noise->prior, seen / MOST_OVER_PRIOR);
    return freedom < LEAST_FREEDOM_TO_LOWER ? prior : fmin(prior, fmax(MOST_UNDER_PRIOR * seen, prior / 2));
}

static double weighted_squares(const kg_noise *noise) {
    return kg_model()->prior_runs * pow(credible_prior(noise), 2) + noise->repeats.squares +
           noise->history.squares;
}

double kg_noise_deviation(const kg_noise *noise) {
    return sqrt(weighted_squares(noise) /
                (kg_model()->prior_runs + noise->repeats.freedom + noise->history.freedom));
}

/* What history shows beyond the repeats lies between jobs, and more runs in one job do not average it out. */
static double between_jobs(const kg_noise *noise) {
    if (noise->history.freedom < 2 || noise->repeats.freedom < 1)
        return 0;
    return fmax(
        noise->history.squares / noise->history.freedom - noise->repeats.squares / noise->repeats.freedom, 0);
}

double kg_noise_bound(const kg_noise *noise, double z) {
    double measured =
        weighted_squares(noise) - kg_model()->prior_runs * pow(fmin(noise->prior, credible_prior(noise)), 2);
    /* Satterthwaite: only the measured part of the variance is an uncertain estimate. */
    double share = measured > 0 && noise->repeats.freedom + noise->history.freedom > 0
                       ? measured / weighted_squares(noise)
                       : 0;
    double freedom =
        share > 0 ? (noise->repeats.freedom + noise->history.freedom) / (share * share) : INFINITY;
    /* With history, z allows for heavy tails already, and a short one must not make that count twice. */
    return kg_student_bound(z, noise->history.freedom > 0 ? fmax(freedom, kg_model()->prior_runs) : freedom);
}

double kg_noise_weight(const kg_noise *noise, double baseline_runs, double candidate_runs) {
    double variance = pow(kg_noise_deviation(noise), 2);
    double jobs = variance > 0 ? between_jobs(noise) / variance : 0;
    return sqrt(fmax(1 / baseline_runs + 1 / candidate_runs, jobs * (1 + 1 / (1 + noise->older_jobs))));
}

double kg_noise_margin(const kg_noise *noise, double baseline_runs, double candidate_runs, double z) {
    return kg_noise_bound(noise, z) * kg_noise_deviation(noise) *
           kg_noise_weight(noise, baseline_runs, candidate_runs);
}

unsigned kg_runs_to_resolve(const kg_noise *noise, double change, double z, unsigned least, unsigned most) {
    double deviation = kg_noise_deviation(noise);
    unsigned runs = least;
    for (; runs < most; runs++) {
        double freedom = 2.0 * (runs - 1);
        kg_noise then = {noise->prior, {deviation * deviation * freedom, freedom}};
        if (kg_noise_margin(&then, runs, runs, z) < change)
            break;
    }
    return runs;
}
