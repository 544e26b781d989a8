#include "cli/bisect/lab.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/user_commands.h"
#include "ingest/snapshot/snapshot.h"
#include "io/folder.h"
#include "io/output.h"

#define TEXT(...) kg_arena_printf(&lab->arena, __VA_ARGS__)

kg_status kg_lab_open(kg_lab *lab, kg_error *err) {
    KG_TRY(kg_builds_open(&lab->builds, lab->build, &lab->arena, err));
    return kg_make_temporary_folder(&lab->arena, &lab->scratch, err);
}

kg_status kg_lab_resume(kg_lab *lab, bool restart, kg_error *err) {
    const char *search = TEXT("%s %s %s\n%s\n%s", lab->bisection.good->id, lab->bisection.bad->id,
                              lab->builds.repository.prefix, lab->build ? lab->build : "", lab->command);
    const char *searches = TEXT("%s/bisect", lab->builds.folder);
    lab->stored = TEXT("%s/%016" PRIx64, searches, kg_hash(kg_str_of(search)));
    if (restart || !kg_is_folder(lab->stored))
        kg_remove_folder(searches);
    return kg_make_folder(lab->stored, err);
}

kg_suspect *kg_lab_commit(kg_lab *lab, const char *id) {
    uint32_t number = kg_intern_add(&lab->ids, kg_str_of(id));
    if (number == lab->commits.count) {
        KG_PUSH(lab->commits, KG_ARENA_NEW(&lab->arena, kg_suspect, 1));
        KG_LAST(lab->commits)->id = lab->ids.keys.items[number].data;
    }
    return lab->commits.items[number];
}

void kg_lab_give_title(kg_lab *lab, kg_suspect *commit) {
    if (!commit->title)
        commit->title = kg_describe_commit(&lab->builds.repository, commit->id);
}

/* In the worktree that has it, or else in the one that was not used last. */
static kg_status build(kg_lab *lab, const kg_suspect *commit, kg_error *err) {
    size_t which = lab->built[lab->last_worktree] == commit ? lab->last_worktree : !lab->last_worktree;
    if (lab->built[which] != commit) {
        lab->built[which] = NULL;
        KG_TRY(kg_build_in(&lab->builds, which, commit->id, err));
        lab->built[which] = commit;
    }
    lab->last_worktree = which;
    return KG_OK;
}

static kg_status record_anew(kg_lab *lab, const kg_suspect *commit, const kg_load_options *options,
                             const char *snapshot, kg_runs *runs, kg_error *err) {
    kg_user_command command = {lab->command, "the command", TEXT("at %s", commit->title),
                               .timeout_seconds = lab->timeout_seconds};
    KG_TRY(build(lab, commit, err));
    const char *folder = TEXT("%s/run", lab->scratch);
    kg_str recording;
    kg_status status = kg_record_in(&lab->builds, lab->last_worktree, command, folder, &recording, err);
    status = status ? status : kg_load_runs(&recording, 1, options, runs, err);
    kg_remove_folder(folder);
    kg_buf bytes = {0};
    status = status ? status : kg_write_snapshot(runs, snapshot, &bytes, err);
    status = status ? status : kg_write_file(snapshot, kg_buf_str(&bytes), err);
    kg_buf_free(&bytes);
    return status;
}

kg_status kg_lab_record(kg_lab *lab, kg_suspect *commit, kg_error *err) {
    if (!commit->title) {
        kg_lab_give_title(lab, commit);
        KG_PUSH(lab->bisection.tried, commit);
    }
    kg_load_options options = kg_judge_load_options(lab->judge, &lab->judge->policy->settings);
    kg_str snapshot = kg_str_of(TEXT("%s/%s-%zu.kgs", lab->stored, commit->id, commit->recordings.count + 1));
    kg_runs runs = {0};
    kg_error unusable; /* as under another scope */
    bool resumed =
        access(snapshot.data, F_OK) == 0 && !kg_load_runs(&snapshot, 1, &options, &runs, &unusable);
    if (!resumed)
        kg_runs_free(&runs);
    kg_status status = resumed ? KG_OK : record_anew(lab, commit, &options, snapshot.data, &runs, err);
    if (status) {
        kg_runs_free(&runs);
        return status;
    }
    KG_EACH (profile, runs.profiles) {
        (*profile)->origin.commit = kg_str_of(commit->id);
        if (commit->recordings.count) /* the same warnings, with other paths */
            kg_notes_free(&(*profile)->notes);
    }
    KG_PUSH(commit->recordings, runs);
    lab->runs++;
    lab->resumed_runs += resumed;
    return KG_OK;
}

const kg_runs *kg_lab_side(kg_lab *lab, const kg_suspect *commit, size_t count) {
    kg_runs *side = KG_ARENA_NEW(&lab->arena, kg_runs, 1);
    KG_PUSH(lab->sides, side);
    for (size_t i = commit->recordings.count - count; i < commit->recordings.count; i++)
        KG_EACH (profile, commit->recordings.items[i].profiles)
            KG_PUSH(side->profiles, *profile);
    KG_PUSH(side->paths, kg_str_of(TEXT("%.*s", (int)strcspn(commit->title, " "), commit->title)));
    side->reading = count == 1 ? "one run" : TEXT("%zu repeat runs, taken in turns", side->profiles.count);
    return side;
}

void kg_lab_close(kg_lab *lab, bool ended) {
    if (ended)
        kg_remove_folder(lab->stored);
    kg_remove_folder(lab->scratch);
    kg_builds_close(&lab->builds);
    KG_EACH (side, lab->sides) {
        (*side)->profiles.count = 0; /* borrowed */
        kg_runs_free(*side);
    }
    KG_EACH (commit, lab->commits) {
        KG_EACH (runs, (*commit)->recordings)
            kg_runs_free(runs);
        KG_FREE((*commit)->recordings);
        KG_FREE((*commit)->values);
    }
    KG_FREE(lab->sides);
    KG_FREE(lab->commits);
    KG_FREE(lab->bisection.tried);
    KG_FREE(lab->bisection.candidates);
    kg_intern_free(&lab->ids);
    kg_arena_free(&lab->arena);
}
