#include "library/store.h"

#include <math.h>

#include "io/folder.h"
#include "library/thinning.h"

#define MOST_WAIT_SECONDS 10

void kg_carry_history(kg_forge *forge, const kg_change *change, kg_baseline_request request,
                      const char *snapshots, const kg_listener *listener) {
    if (!request.history_count || change->number || !*change->head_branch)
        return;
    request.history_count--; /* the search's baseline is an earlier run too */
    request.branch = change->head_branch;
    request.base.commit = request.own_commit = change->commit;
    request.of_child_pipelines = change->in_child_pipeline;
    request.most_commits = KG_SEARCHED_COMMITS;
    forge->most_wait_seconds = fmin(forge->most_wait_seconds, MOST_WAIT_SECONDS);
    kg_commits known = {0};
    kg_baseline earlier;
    kg_error problem;
    kg_status status = kg_baseline_fetch(forge, &known, &request, &earlier, &problem);
    if (!status && earlier.runs.count)
        status = kg_write_carried(&earlier.runs, earlier.complete,
                                  kg_arena_printf(&forge->arena, "%s/" KG_CARRIED_FILE, snapshots), &problem);
    if (status)
        listener->say("warning: the snapshot is stored without the runs before it: %s. Fix: %s",
                      problem.cause, problem.fix);
    kg_remove_folder(request.folder);
    KG_FREE(earlier.runs);
    KG_FREE(known);
}

kg_status kg_store_on_branch(kg_forge *forge, const kg_change *change, const kg_baseline_request *request,
                             const kg_policy *policy, const char *snapshots, const kg_listener *listener,
                             kg_error *err) {
    kg_history_branch branch = {forge, request->history_branch, request->artifact};
    kg_status status = kg_history_fetch(&branch, err);
    if (!status)
        status = kg_history_store(&branch, change->commit, snapshots,
                                  kg_run_to_drop(&branch, policy, listener), err);
    if (!status)
        listener->say("stored the snapshot of %.10s on the branch %s", change->commit, branch.name);
    kg_history_close(&branch);
    return status;
}
