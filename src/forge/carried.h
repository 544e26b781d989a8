/* The earlier runs that a stored artifact carries, so that one download brings a whole history. They are one
 * zip beside the snapshots, with a folder NUMBER-COMMIT for each run, oldest first. */
#ifndef KG_FORGE_CARRIED_H
#define KG_FORGE_CARRIED_H

#include "base/vec.h"

#define KG_CARRIED_FILE "earlier-runs.zip"
/* An entry that says that no older run was to be had. */
#define KG_CARRIED_ALL "complete"
#define KG_MAX_CARRIED_BYTES (64u << 20)

typedef struct {
    const char *commit, *folder;
} kg_stored_run;

typedef KG_VEC(kg_stored_run) kg_stored_runs;

/* `runs` are newest first. The oldest are left out where they would pass an artifact's limits. */
kg_status kg_write_carried(const kg_stored_runs *runs, bool complete, const char *path, kg_error *err);

#endif
