/* kerngate with other constants in its noise model: KERNGATE_MODEL="jump=3 host.own=0.1". For ablation.py. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stats/priors.h"

const kg_noise_model *released_model(void);

/* NOLINTBEGIN(bugprone-suspicious-include): the program's own entry point, and its own constants */
#define kg_model released_model
#include "stats/priors.c"
#undef kg_model
#include "cli/main.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define CONSTANT(field) \
    { #field "=", offsetof(kg_noise_model, field) }

static const struct {
    const char *name;
    size_t offset;
} constants[] = {
    CONSTANT(launch_share),  CONSTANT(launch_ns),
    CONSTANT(host_wander),   CONSTANT(host_stalls),
    CONSTANT(host_load),     CONSTANT(prior_runs),
    CONSTANT(most_scaling),  CONSTANT(least_launch_scaling),
    CONSTANT(false_alarm),   CONSTANT(false_alarm_history),
    CONSTANT(unusual),       CONSTANT(stalled_run),
    CONSTANT(lone_slow_run), CONSTANT(jump),
    CONSTANT(level_runs),    CONSTANT(spike_factor),
    CONSTANT(most_spike),    CONSTANT(slow_baseline),
    CONSTANT(loading),       CONSTANT(drift_runs),
};

static kg_noise_model tuned;

__attribute__((constructor)) static void tune(void) {
    tuned = *released_model();
    const char *given = getenv("KERNGATE_MODEL");
    while (given && *(given += strspn(given, " "))) {
        size_t known = 0;
        while (known < KG_COUNT(constants) &&
               strncmp(given, constants[known].name, strlen(constants[known].name)) != 0)
            known++;
        if (known == KG_COUNT(constants)) {
            fprintf(stderr, "no such constant: %s\n", given);
            exit(2);
        }
        char *end = NULL;
        *(double *)((char *)&tuned + constants[known].offset) =
            strtod(given + strlen(constants[known].name), &end);
        given = end;
    }
}

const kg_noise_model *kg_model(void) {
    return &tuned;
}
