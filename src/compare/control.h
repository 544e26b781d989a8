/* The other kernels as a control group: their common change is the machine's, and their scatter its noise. */
#ifndef KG_COMPARE_CONTROL_H
#define KG_COMPARE_CONTROL_H

#include "compare/study.h"

#define KG_MOST_CONTROLS 64
#define KG_LEAST_CONTROLS 5

typedef struct {
    const kg_item *members[KG_MOST_CONTROLS]; /* the hottest rows whose work is the same on both sides */
    size_t count;
    double shift;
    double widening; /* of each kernel's own prior; at least 1 */
    double unrest;   /* their deviation from step to step */
    bool together;   /* they moved as one, and nothing substantial stayed behind or changed its launches */
    double *levels;  /* by judged run: see kg_control_levels */
} kg_control;

void kg_control_find(kg_study *study, kg_control *control);
/* For each judged run, how far the members other than `item` lie from their side's mean. Returns their
 * shift. `levels` has room for the runs. */
double kg_control_levels(const kg_study *study, const kg_control *control, const kg_item *item,
                         double *levels);

#endif
