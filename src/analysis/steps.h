/* What kernel sums miss: the device's busy and idle time, copies, and overlap. */
#ifndef KG_ANALYSIS_STEPS_H
#define KG_ANALYSIS_STEPS_H

#include "analysis/runs.h"

enum { KG_STEP_DIRECTIONS = KG_COPY_FILL + 1 };
enum {
    KG_STEP_WALL,
    KG_STEP_BUSY,
    KG_STEP_IDLE,
    KG_STEP_COMPUTE,
    KG_STEP_COMMUNICATION,
    KG_STEP_COMMUNICATION_OVERLAP,
    KG_STEP_COPY,
    KG_STEP_COPY_OVERLAP,
    KG_STEP_FIRST_DIRECTION, /* then a time and a size for each: to the device, to the host, on it, fills,
                                others */
    KG_STEP_FIGURES = KG_STEP_FIRST_DIRECTION + 2 * KG_STEP_DIRECTIONS
};

/* For one step; NAN where the files cannot say. */
typedef struct {
    double of[KG_STEP_FIGURES];
} kg_step_figures;

/* Whether the files had timestamps or copies to work the figures out from. */
bool kg_has_step_figures(const kg_runs *runs);
/* `step` is one of the profile's steps, or its whole. */
kg_step_figures kg_figures_of_step(const kg_profile *profile, const kg_step *step);
/* The mean over the middle half of the steps by wall time, so warm-up stays out and the parts still add up.
 * Without `by_step`, the mean over whole runs. */
kg_step_figures kg_typical_step(const kg_runs *runs, bool by_step);

#endif
