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

kg_prior kg_prior_of(const kg_study *study, const kg_item *item) {
    const kg_texture *texture = &item->texture;
    double launches = texture->launches, few_launches = 0, measured = 0;
    kg_prior prior = device;
    if (kg_on_host(study, item)) {
        prior = host;
        /* Load comes in spells longer than a step, so more steps do not average it out. */
        measured = hypot(texture->tail, texture->unrest);
        if (study->measurement == KG_MEASURED_SAMPLES)
            measured = 1 / sqrt(launches);
    } else if (kg_is_benchmark(study) || item == &study->step) {
        prior = harness;
        measured = item == &study->step ? hypot(texture->tail, texture->unrest) : texture->error;
    } else {
        double jitter = texture->duration > 0 ? fmin(LAUNCH_NS / texture->duration, 1) : 0;
        measured = texture->error;
        few_launches = hypot(LAUNCH_SHARE, jitter) / sqrt(launches);
    }
    prior.own = hypot(prior.own, hypot(few_launches, measured));
    /* A calibrated figure already holds all of that, unless this run shows worse. */
    if (!isnan(item->rule.noise))
        prior = (kg_prior){0, fmax(item->rule.noise / 100, hypot(few_launches, measured))};
    return prior;
}
