/* The noise that is expected before any repeat run is seen. docs/verdict.md gives each figure's source. */
#ifndef KG_COMPARE_PRIOR_H
#define KG_COMPARE_PRIOR_H

#include "compare/study.h"

/* Deviations of one run's figure. */
typedef struct {
    double machine; /* what all kernels of a run share */
    double own;     /* what one kernel does alone */

} kg_prior;

kg_prior kg_prior_of(const kg_study *study, const kg_item *item);
/* The part of `own` that grows as a device's launches get fewer and shorter; 0 for other measurements. */
double kg_launch_prior(const kg_study *study, const kg_item *item);

#endif
