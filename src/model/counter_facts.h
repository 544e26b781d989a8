/* What the vendors' counter names mean. Only counters.c needs this. */
#ifndef KG_MODEL_COUNTER_FACTS_H
#define KG_MODEL_COUNTER_FACTS_H

#include "model/counters.h"

/* A raw counter with its block and unit, and no value. */
kg_counter_value kg_describe_counter(kg_str name);
kg_counter_value kg_describe_derived(kg_derived which);
/* Fills in `derived` from the raw readings, and marks those that it used. */
void kg_derive_counters(kg_readings *raw);

#endif
