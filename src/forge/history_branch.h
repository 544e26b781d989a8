/* Snapshots on a branch of the repository, as JOB/DATE-NUMBER-COMMIT/FILE. It is read and written through a
 * repository of its own, so the job's checkout is never touched. */
#ifndef KG_FORGE_HISTORY_BRANCH_H
#define KG_FORGE_HISTORY_BRANCH_H

#include "base/vec.h"
#include "forge/forge.h"

typedef struct {
    kg_forge *forge;
    const char *name, *job; /* the caller fills in these three */

    const char *folder, *tip; /* the tip is empty while there is no such branch */
    bool trusts_ca_file;
    kg_strs runs; /* the job's, oldest first */
} kg_history_branch;

/* One shallow fetch. Close the branch also after a failure. */
kg_status kg_history_fetch(kg_history_branch *branch, kg_error *err);
void kg_history_close(kg_history_branch *branch);

const char *kg_commit_of_run(kg_str run);
bool kg_runs_share_a_day(kg_str a, kg_str b);
/* Writes the run's files into `folder`. */
kg_status kg_history_extract(kg_history_branch *branch, kg_str run, const char *folder, kg_error *err);
/* Adds the files of `folder` as the commit's run, in place of any that it had, and removes the run `dropped`,
 * which may be empty. When another job was faster, it fetches again and adds to that. */
kg_status kg_history_store(kg_history_branch *branch, const char *commit, const char *folder, kg_str dropped,
                           kg_error *err);

#endif
