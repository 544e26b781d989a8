/* Evidence, from the repository alone, that a job has been storing snapshots.
 *
 * The services keep none that lasts: GitHub deletes runs when their artifacts expire, and GitLab gives a job
 * token one answer for an expired artifact and for one that never was. */
#ifndef KG_FORGE_PIPELINE_H
#define KG_FORGE_PIPELINE_H

#include "forge/baseline.h"

/* Sets *since to the date of an ancestor of the request's base, over a day old, whose pipeline files run
 * kerngate and name their snapshots as the change's do. Else it is 0: the job may be new. */
kg_status kg_job_in_place_since(kg_forge *forge, kg_commits *known, const kg_change *change,
                                const kg_baseline_request *request, int64_t *since, kg_error *err);

#endif
