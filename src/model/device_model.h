/* Whether two devices are of one model, however drivers and profilers spell it. */
#ifndef KG_MODEL_DEVICE_MODEL_H
#define KG_MODEL_DEVICE_MODEL_H

#include "model/catalog.h"

/* A reader ends a model's name with this where its profiler cut the name short. */
#define KG_CUT_MODEL "..."

/* False only when what is known of the two shows that they differ. */
bool kg_may_be_same_model(const kg_device *a, const kg_device *b);

#endif
