/* The artifacts that the target branch's own builds left, by commit. */
#ifndef KG_FORGE_ARTIFACTS_H
#define KG_FORGE_ARTIFACTS_H

#include "base/vec.h"
#include "forge/pages.h"

typedef struct {
    const char *commit;
    int64_t id;     /* of the artifact; on GitLab, of the pipeline */
    int64_t run_id; /* of its workflow run */
    bool expired;
} kg_build;

typedef struct {
    const char *name; /* of the artifact; on GitLab, of the job */
    const char *branch;
    const char *own_commit; /* its builds are passed over; may be empty */
    bool of_child_pipelines;

    bool saw_expired;
    kg_pages pages;
    KG_VEC(kg_build) builds; /* those listed so far; release with KG_FREE */
} kg_artifacts;

/* Sets *found, and then leaves the commit's artifact in forge->reply.body. */
kg_status kg_artifact_of_commit(kg_forge *forge, kg_artifacts *artifacts, const char *commit, bool *found,
                                kg_error *err);
/* The same for the branch's newest, which is all that GitLab's job token can ask for. */
kg_status kg_newest_artifact(kg_forge *forge, kg_artifacts *artifacts, bool *found, kg_error *err);
/* After a search that found none: whether the branch has one that is still there, of another commit. */
kg_status kg_artifacts_elsewhere(kg_forge *forge, kg_artifacts *artifacts, bool *found, kg_error *err);
/* Whether that GitHub workflow run has an artifact of that name. False also when it cannot be asked. */
bool kg_run_has_artifact(kg_forge *forge, size_t run_id, const char *name);
/* Whether GitHub still has an artifact of the branch whose name starts so; true also if there are too many to
 * see. */
kg_status kg_any_artifact_like(kg_forge *forge, const char *prefix, const char *branch, bool *found,
                               kg_error *err);
/* Whether every build was listed, and none can give a baseline. */
bool kg_artifacts_are_none(const kg_artifacts *artifacts);

#endif
