#include "stats/noisy_search.h"

#include <math.h>

#include "base/select.h"
#include "base/vec.h"

#define FREEDOM 5.0
#define LEAST_NOISE_IN_STEPS 0.1
/* The median of |a - b| for two normal values, in deviations; and where a difference counts as wild. */
#define MEDIAN_DIFFERENCE 0.9539
#define WILD_DIFFERENCE 4.0
enum { FITTING_PASSES = 6 };

static double log_density(double error, double noise) {
    return -(FREEDOM + 1) / 2 * log1p(error * error / (noise * noise * FREEDOM));
}

double kg_reading_noise(const kg_readings *places, size_t count, double step) {
    kg_doubles gaps = {0};
    for (const kg_readings *place = places; place < places + count; place++)
        for (size_t i = 1; i < place->count; i++)
            KG_PUSH(gaps, fabs(place->values[i] - place->values[i - 1]));
    double wild = WILD_DIFFERENCE * kg_median(gaps.items, gaps.count) / MEDIAN_DIFFERENCE, variance = 0;
    KG_EACH (gap, gaps)
        variance += pow(fmin(*gap, wild), 2) / 2 / (double)gaps.count;
    KG_FREE(gaps);
    return fmax(sqrt(variance), LEAST_NOISE_IN_STEPS * fabs(step));
}

/* Reweighted means, from the median on. Adds the log likelihood of the values to *likelihood. */
static double fit_level(const kg_readings *places, size_t count, double noise, double *likelihood) {
    kg_doubles values = {0};
    for (const kg_readings *place = places; place < places + count; place++)
        for (size_t i = 0; i < place->count; i++)
            KG_PUSH(values, place->values[i]);
    double level = kg_median(values.items, values.count);
    for (int pass = 0; pass < FITTING_PASSES && values.count; pass++) {
        double sum = 0, weights = 0;
        KG_EACH (value, values) {
            double weight = 1 / (FREEDOM + pow((*value - level) / noise, 2));
            sum += weight * *value;
            weights += weight;
        }
        level = sum / weights;
    }
    KG_EACH (value, values)
        *likelihood += log_density(*value - level, noise);
    KG_FREE(values);
    return level;
}

double kg_level_of(const kg_readings *places, size_t count, double noise) {
    double likelihood = 0;
    return fit_level(places, count, noise, &likelihood);
}

void kg_weigh_places(const kg_readings *places, size_t count, double noise, double *changed_by) {
    /* First the log likelihood that the change is at each place. It moves only where there are values. */
    double best = -INFINITY;
    changed_by[0] = 0;
    for (size_t i = 1; i < count; i++) {
        changed_by[i] = places[i - 1].count ? 0 : changed_by[i - 1];
        if (places[i - 1].count) {
            fit_level(places, i, noise, &changed_by[i]);
            fit_level(places + i, count - i, noise, &changed_by[i]);
        }
        best = fmax(best, changed_by[i]);
    }
    changed_by[0] = 0;
    for (size_t i = 1; i < count; i++)
        changed_by[i] = changed_by[i - 1] + exp(changed_by[i] - best);
    for (size_t i = 1; i < count; i++)
        changed_by[i] /= changed_by[count - 1];
}

double kg_step_evidence(double difference, double step, double noise) {
    return log_density(difference - step, M_SQRT2 * noise) - log_density(difference, M_SQRT2 * noise);
}
