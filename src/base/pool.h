/* Runs numbered jobs on several threads. */
#ifndef KG_BASE_POOL_H
#define KG_BASE_POOL_H

#include "base/error.h"

typedef kg_status (*kg_job)(void *context, size_t index, kg_error *err);

/* Runs jobs 0 to count - 1 on up to `threads` threads, the caller's among them. Jobs start in order, none
 * starts after a failure, and the error is that of the lowest failed job, whatever the timing was. */
kg_status kg_run_jobs(size_t count, unsigned threads, kg_job job, void *context, kg_error *err);

#endif
