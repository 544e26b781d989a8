/* From recordings to snapshot files. */
#ifndef KG_LIBRARY_SNAPSHOT_H
#define KG_LIBRARY_SNAPSHOT_H

#include "library/gate.h"
#include "library/listener.h"

typedef struct {
    const kg_settings *settings;
    kg_load_options reading;
    const char *commit;         /* or NULL */
    const char *default_commit; /* for runs that name none; or NULL */
    bool of_binary;             /* the paths are the build that was traced; no settings apply */
    bool has_rank;
    int64_t rank;
} kg_snapshot_request;

kg_status kg_make_snapshot(const kg_snapshot_request *request, const kg_strs *paths, const char *output,
                           const kg_listener *listener, kg_error *err);
/* Makes `folder` with one snapshot, or with one for each workload: those of `pair_by_name`, or with no paths,
 * those of the policy, which also gives the settings. A failure leaves no folder. */
kg_status kg_make_snapshots(const kg_snapshot_request *request, const kg_policy *policy, const kg_strs *paths,
                            bool pair_by_name, const char *folder, const kg_listener *listener,
                            kg_error *err);

#endif
