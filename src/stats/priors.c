#include "stats/priors.h"

/* Alone in its file, so that tests/bench/ablation.py can link other values in its place. */
const kg_noise_model *kg_model(void) {
    static const kg_noise_model model = {
        .device = {0.03, 0.025},  /* clocks move all kernels, and where its buffers land moves one */
        .harness = {0.03, 0.035}, /* it warms up and repeats, but may run on any processor */
        .host = {0.10, 0.08},     /* other processes take cores, caches and bandwidth */
        .copy = {0.05, 0.10},     /* the host's memory and the bus take part */
        .counts = {0, 0.005},     /* interrupts and start-up add a few instructions */
        .launch_share = 0.02,
        .launch_ns = 600,
        .host_wander = 0.02,
        .host_stalls = 2,
        .host_load = 1,
        .prior_runs = 8,
        .most_scaling = 4,
        .least_launch_scaling = 0.25,
        .false_alarm = 0.008,
        .false_alarm_history = 0.0005,
        .unusual = 0.03,
        .stalled_run = 4,
        .lone_slow_run = 1,
        .jump = 9,
        .level_runs = 5,
        .spike_factor = 3,
        .most_spike = 0.08,
        .slow_baseline = 0.5,
        .loading = 0.02,
        .drift_runs = 8,
    };
    return &model;
}
