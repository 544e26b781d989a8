#include "compare/prior.h"

#include <math.h>

/* A GPU's clocks move all kernels, and where its buffers land moves one. */
static const kg_prior device = {0.03, 0.025};
/* A harness warms up and repeats by itself, but may run on any processor. */
static const kg_prior harness = {0.03, 0.035};
/* Other processes take a host's cores, caches and memory bandwidth. */
static const kg_prior host = {0.10, 0.08};

/* One launch on a device varies by this share and by this time. Both average out over launches. */
#define LAUNCH_SHARE 0.02
#define LAUNCH_NS 600.0

static bool is_harness(const kg_study *study, const kg_item *item) {
    return kg_is_benchmark(study) || item == &study->step;
}

double kg_launch_prior(const kg_study *study, const kg_item *item) {
    if (kg_on_host(study, item) || is_harness(study, item))
        return 0;
    double jitter = item->texture.duration > 0 ? fmin(LAUNCH_NS / item->texture.duration, 1) : 0;
    return (1 - study->launch_calm) * kg_joint_deviation(LAUNCH_SHARE, jitter) /
           sqrt(fmax(item->texture.launches, 1));
}

/* What this run's own steps, launches or samples show. */
static double measured_error(const kg_study *study, const kg_item *item) {
    if (kg_counts_samples(&study->metric))
        return 1 / sqrt(fmax(item->texture.launches, 1));
    /* Load on a host comes in spells longer than a step, so more steps do not average it out. */
    if (kg_on_host(study, item) || item == &study->step)
        return kg_joint_deviation(item->texture.tail, item->texture.unrest);
    return item->texture.error;
}

kg_prior kg_prior_of(const kg_study *study, const kg_item *item) {
    kg_prior prior = kg_on_host(study, item) ? host : is_harness(study, item) ? harness : device;
    double sampling = kg_joint_deviation(kg_launch_prior(study, item), measured_error(study, item));
    /* A calibrated figure already holds the sampling error, unless this run shows worse. */
    if (!isnan(item->rule.noise))
        return (kg_prior){0, fmax(item->rule.noise / 100, sampling)};
    return (kg_prior){prior.machine, kg_joint_deviation(prior.own, sampling)};
}
