/* Creep: slopes and small steps that add up in one direction. */
#ifndef KG_STATS_CREEP_H
#define KG_STATS_CREEP_H

#include "stats/levels.h"

/* Less is the wander of a quiet machine. It is also how far a level must turn back to end a creep. */
#define KG_LEAST_CREEP 0.03

typedef struct {
    size_t from, to; /* the last run at the old level, and the first at the new */
    double change;   /* a logarithm */
} kg_creep;

typedef KG_VEC(kg_creep) kg_creeps;

/* What the step into a stretch is to a creep. */
typedef enum {
    KG_STEP_ADDS,
    KG_STEP_ALONE,   /* an event of its own; those that go the other way end the creep */
    KG_STEP_FOREIGN, /* as if it had not been */
} kg_step_role;

/* `roles` is by stretch. Free the result. */
kg_creeps kg_find_creep(const kg_stretches *stretches, const kg_step_role *roles);

#endif
