/* How far values scatter. Each result is a standard deviation, or its robust stand-in. */
#ifndef KG_STATS_SPREAD_H
#define KG_STATS_SPREAD_H

#include <stddef.h>

double kg_mean(const double *values, size_t count);
/* The sum of squared distances from the mean. */
double kg_squares(const double *values, size_t count);
double kg_deviation(const double *values, size_t count);
/* Of the sum of two independent values. */
double kg_joint_deviation(double a, double b);
/* From the quartiles, so a quarter of the values may be anything. Reorders them. */
double kg_robust_deviation(double *values, size_t count);
/* From the nearer quartile about `centre`: noise goes both ways, and a real change mostly one. Reorders. */
double kg_two_sided_deviation(double *values, size_t count, double centre);

/* Evidence for a variance: it is estimated by squares / freedom. */
typedef struct {
    double squares, freedom;
} kg_variance;

#endif
