/* Finding the place in a sequence where a level changed, from noisy values. Errors follow Student's t, whose
 * heavy tails bound the harm of one wild value. */
#ifndef KG_STATS_NOISY_SEARCH_H
#define KG_STATS_NOISY_SEARCH_H

#include <stddef.h>

/* The values that were taken at one place. There may be none. */
typedef struct {
    const double *values;
    size_t count;
} kg_readings;

/* The deviation of values at the same place; at least a tenth of the step, since other changes move the
 * level. */
double kg_reading_noise(const kg_readings *places, size_t count, double step);
/* The robust mean of all their values. */
double kg_level_of(const kg_readings *places, size_t count, double noise);
/* Sets each `changed_by[i]` to the chance that place i has the later level. The first place has the earlier
 * one and the last the later one, and both have values. */
void kg_weigh_places(const kg_readings *places, size_t count, double noise, double *changed_by);
/* The log likelihood ratio of `step` against none, from the difference of two values. */
double kg_step_evidence(double difference, double step, double noise);

#endif
