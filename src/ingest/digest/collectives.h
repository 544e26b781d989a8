/* A collective lasts until the last rank has joined it. That rank does not wait, so the shortest time over
 * the ranks is what the collective costs. */
#ifndef KG_INGEST_DIGEST_COLLECTIVES_H
#define KG_INGEST_DIGEST_COLLECTIVES_H

#include "model/profile.h"

/* By kernel id. Release with free(). */
bool *kg_collective_kernels(const kg_catalog *catalog);
/* For one process that drives several devices; devices[i] is that of collective i. */
void kg_remove_waits_among_devices(kg_profile *profile, const uint32_t *devices);
/* For the processes of one run, before they are merged. Sets `awaited` and `waits_removed`. */
void kg_remove_waits(kg_profile *const *processes, size_t count);

#endif
