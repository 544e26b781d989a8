#include "forge/baseline.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "forge/artifacts.h"
#include "forge/own_folder.h"
#include "forge/unpack.h"
#include "ingest/load.h"
#include "io/folder.h"
#include "io/interrupt.h"
#include "io/output.h"

typedef struct {
    kg_forge *forge;
    const kg_baseline_request *request;
    const char *staging;
    kg_artifacts artifacts;
    kg_baseline *result;
} search;

/* Unpacks the last download. *kept is false when it holds none of the wanted files. */
static kg_status keep_download(search *s, const char *folder, bool *kept, kg_error *err) {
    kg_artifact artifact = {s->request->artifact, s->request->within, kg_buf_str(&s->forge->reply.body)};
    size_t count;
    KG_TRY(kg_unpack_artifact(&artifact, folder, &count, err));
    *kept = count > 0;
    return KG_OK;
}

static kg_status try_commit(search *s, const char *commit, size_t distance, kg_error *err) {
    kg_baseline *result = s->result;
    bool found;
    KG_TRY(kg_artifact_of_commit(s->forge, &s->artifacts, commit, &found, err));
    if (!found)
        return KG_OK;
    const char *folder = s->staging;
    if (result->found)
        folder = kg_arena_printf(&s->forge->arena, "%s/" KG_BASELINE_HISTORY_FOLDER "/%03zu-%.12s",
                                 s->staging, result->history_count + 1, commit);
    kg_error problem;
    if (keep_download(s, folder, &found, &problem)) {
        if (!result->found || problem.code == KG_ERR_OUTPUT) {
            *err = problem;
            return problem.code;
        }
        kg_remove_folder(folder);
        result->damaged_commit = commit;
        return KG_OK;
    }
    if (found && result->found)
        result->history_count++;
    else if (found)
        *result = (kg_baseline){.found = true, .commit = commit, .distance = distance};
    return KG_OK;
}

/* Only first parents were ever the branch's tip; the others are pull requests' own commits. */
static kg_status walk_ancestors(search *s, kg_commits *known, kg_error *err) {
    const char *id = s->request->base.commit;
    for (size_t distance = 0; *id && distance < s->request->most_commits; distance++) {
        KG_TRY(try_commit(s, id, distance, err));
        if ((s->result->found && s->result->history_count == s->request->history_count) ||
            kg_artifacts_are_none(&s->artifacts))
            break;
        kg_commit commit;
        KG_TRY(kg_commit_look_up(s->forge, known, id, &commit, err));
        id = commit.parents[0];
    }
    return KG_OK;
}

/* Empty when it cannot be read; `check` then says why. */
static const char *recorded_commit(search *s) {
    kg_str path = kg_str_of(s->staging);
    kg_runs runs = {0};
    kg_error ignored;
    kg_str commit = KG_STR("");
    if (!kg_load_runs(&path, 1, &(kg_load_options){0}, &runs, &ignored) && runs.profiles.count)
        commit = runs.profiles.items[0]->origin.commit;
    const char *copy = kg_arena_copy(&s->forge->arena, commit).data;
    kg_runs_free(&runs);
    return copy;
}

static kg_status take_newest(search *s, kg_error *err) {
    kg_baseline *result = s->result;
    result->only_newest = true;
    KG_TRY(kg_newest_artifact(s->forge, &s->artifacts, &result->found, err));
    if (result->found)
        KG_TRY(keep_download(s, s->staging, &result->found, err));
    if (result->found)
        result->commit = recorded_commit(s);
    return KG_OK;
}

static kg_status publish(search *s, const char *folder, bool replaces, kg_error *err) {
    if (s->result->found)
        KG_TRY(kg_write_file(kg_arena_printf(&s->forge->arena, "%s/" KG_BASELINE_COMMIT_FILE, s->staging),
                             kg_str_of(kg_arena_printf(&s->forge->arena, "%s\n", s->result->commit)), err));
    if (replaces && (s->result->found || s->request->optional))
        kg_remove_folder(folder);
    if (s->result->found && rename(s->staging, folder))
        return kg_fail(err, KG_ERR_OUTPUT, folder, KG_NOWHERE, "give --output-dir a new folder",
                       "the baseline cannot be moved here: %s", strerror(errno));
    return KG_OK;
}

kg_status kg_baseline_fetch(kg_forge *forge, kg_commits *known, const kg_baseline_request *request,
                            kg_baseline *out, kg_error *err) {
    *out = (kg_baseline){.commit = ""};
    kg_str name = kg_str_of(request->folder);
    while (name.len > 1 && kg_str_take_suffix(&name, "/"))
        continue;
    const char *folder = kg_arena_copy(&forge->arena, name).data;
    search s = {.forge = forge,
                .request = request,
                .result = out,
                .staging = kg_arena_printf(&forge->arena, "%s.partial-%ld", folder, (long)getpid()),
                .artifacts = {.name = request->artifact, .branch = request->branch}};

    /* Whatever else lay in the folder would be read as repeat runs of the baseline. */
    bool replaces;
    KG_TRY(kg_check_own_folder(folder, KG_BASELINE_COMMIT_FILE, &replaces, err));
    kg_remove_on_interrupt(s.staging);
    kg_status status = forge->job_token ? take_newest(&s, err) : walk_ancestors(&s, known, err);
    if (!status)
        status = publish(&s, folder, replaces, err);
    kg_remove_folder(s.staging);
    KG_FREE(s.artifacts.builds);
    return status;
}
