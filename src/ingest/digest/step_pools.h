/* From a trace's steps to a profile's, of which there are at most KG_MAX_STEPS. */
#ifndef KG_INGEST_DIGEST_STEP_POOLS_H
#define KG_INGEST_DIGEST_STEP_POOLS_H

#include "ingest/launches/step_work.h"
#include "model/profile.h"

/* Of the step with this number, from 1. */
kg_step_work kg_work_of_step(const kg_trace *trace, uint32_t step);
/* For each step's number, its number in the profile; 0 stays 0. Neighbours that did like work are pooled.
 * Release with free(). */
uint32_t *kg_pool_steps(const kg_trace *trace);

#endif
