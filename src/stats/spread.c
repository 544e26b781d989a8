#include "stats/spread.h"

#include <math.h>

#include "base/select.h"

#define QUARTILE_DEVIATIONS 0.6745 /* of a normal distribution */

double kg_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return count ? values[0] + sum / (double)count : 0;
}

double kg_squares(const double *values, size_t count) {
    double mean = kg_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return squares;
}

double kg_deviation(const double *values, size_t count) {
    return count > 1 ? sqrt(kg_squares(values, count) / (double)(count - 1)) : 0;
}

/* Not hypot, which would tie the program to glibc 2.35. */
double kg_joint_deviation(double a, double b) {
    return sqrt(a * a + b * b);
}

double kg_robust_deviation(double *values, size_t count) {
    double low = kg_quantile(values, count, 0.25), high = kg_quantile(values, count, 0.75);
    return (high - low) / (2 * QUARTILE_DEVIATIONS);
}

double kg_two_sided_deviation(double *values, size_t count, double centre) {
    double low = kg_quantile(values, count, 0.25), high = kg_quantile(values, count, 0.75);
    return fmax(fmin(centre - low, high - centre), 0) / QUARTILE_DEVIATIONS;
}
