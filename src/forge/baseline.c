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

/* History is not worth a long wait for a rate limit to end. */
#define MOST_WAIT_FOR_HISTORY 10
/* For a job token each may be a request, and an artifact carries only recent runs. */
#define MOST_COMMITS_TO_CARRIED 50

typedef struct {
    kg_forge *forge;
    kg_commits *known;
    const kg_baseline_request *request;
    const char *staging;
    size_t folders_made;
    kg_artifacts artifacts;
    kg_baseline *result;
} search;

static const char *new_folder(search *s) {
    return kg_arena_printf(&s->forge->arena, "%s/%zu", s->staging, s->folders_made++);
}

static bool has_enough(const search *s) {
    return s->result->complete || s->result->runs.count > s->request->history_count;
}

static size_t place_of(const kg_stored_runs *runs, const char *commit) {
    for (size_t i = 0; i < runs->count && *commit; i++)
        if (strcmp(runs->items[i].commit, commit) == 0)
            return i;
    return KG_NOT_FOUND;
}

/* If they are damaged, the search goes on to the artifacts that they came from. */
static void keep_carried(search *s, kg_str zip) {
    const char *folder = new_folder(s);
    kg_strs entries = {0};
    kg_error ignored;
    size_t count;
    if (kg_unpack_artifact(&(kg_artifact){.name = KG_CARRIED_FILE, .bytes = zip}, folder, &count, &ignored) ||
        kg_list_folder(folder, &s->forge->arena, &entries, &ignored))
        entries.count = 0;
    while (entries.count) {
        kg_str entry = entries.items[--entries.count];
        const char *commit = kg_commit_of_run(kg_file_name(entry));
        s->result->complete |= kg_str_is(kg_file_name(entry), KG_CARRIED_ALL);
        if (kg_is_folder(entry.data) && (!*commit || kg_is_commit_id(commit)) &&
            place_of(&s->result->runs, commit) == KG_NOT_FOUND)
            KG_PUSH(s->result->runs, (kg_stored_run){commit, entry.data});
    }
    KG_FREE(entries);
}

/* Unpacks the last download, which may hold none of the wanted files. */
static kg_status keep_download(search *s, const char *commit, kg_error *err) {
    kg_buf carried = {0};
    kg_artifact artifact = {s->request->artifact, s->request->within, kg_buf_str(&s->forge->reply.body),
                            &carried};
    const char *folder = new_folder(s);
    size_t count;
    kg_status status = kg_unpack_artifact(&artifact, folder, &count, err);
    if (!status && count)
        KG_PUSH(s->result->runs, (kg_stored_run){commit, folder});
    if (!status && count && carried.len && (s->forge->job_token || !has_enough(s)))
        keep_carried(s, kg_buf_str(&carried));
    kg_buf_free(&carried);
    return status;
}

static kg_status try_commit(search *s, const char *commit, kg_error *err) {
    bool found, is_history = s->result->runs.count > 0;
    KG_TRY(kg_artifact_of_commit(s->forge, &s->artifacts, commit, &found, err));
    kg_status status = found ? keep_download(s, commit, err) : KG_OK;
    if (!status || !is_history || status == KG_ERR_OUTPUT)
        return status;
    s->result->damaged_commit = commit;
    return KG_OK;
}

/* Only first parents were ever the branch's tip; the others are pull requests' own commits. */
static kg_status step_back(search *s, const char **id, kg_error *err) {
    kg_commit commit;
    KG_TRY(kg_commit_look_up(s->forge, s->known, *id, &commit, err));
    *id = commit.parents[0];
    return KG_OK;
}

static kg_status walk_artifacts(search *s, kg_error *err) {
    kg_baseline *result = s->result;
    kg_forge *forge = s->forge;
    const char *id = s->request->base.commit, *oldest = "";
    for (size_t distance = 0; *id && distance < s->request->most_commits; distance++) {
        if (!result->runs.count)
            result->distance = distance;
        /* Up to the oldest run in hand, the commits are those that an artifact carried. */
        if (!*oldest) {
            size_t before = result->runs.count;
            KG_TRY(try_commit(s, id, err));
            oldest = result->runs.count > before ? KG_LAST(result->runs).commit : "";
        }
        if (strcmp(oldest, id) == 0)
            oldest = "";
        if (has_enough(s))
            return KG_OK;
        if (kg_artifacts_are_none(&s->artifacts))
            break;
        if (result->runs.count && forge->most_wait_seconds > forge->waited_seconds + MOST_WAIT_FOR_HISTORY)
            forge->most_wait_seconds = forge->waited_seconds + MOST_WAIT_FOR_HISTORY;
        KG_TRY(step_back(s, &id, err));
    }
    result->complete = true;
    return KG_OK;
}

static kg_status search_artifacts(search *s, kg_error *err) {
    kg_baseline *result = s->result;
    double most_wait = s->forge->most_wait_seconds;
    kg_status status = walk_artifacts(s, err);
    s->forge->most_wait_seconds = most_wait;
    if (status && status != KG_ERR_OUTPUT && result->runs.count) {
        result->cut_short = kg_arena_printf(&s->forge->arena, "%s", err->cause);
        return KG_OK;
    }
    bool elsewhere = false;
    if (!status && !result->runs.count)
        status = kg_artifacts_elsewhere(s->forge, &s->artifacts, &elsewhere, err);
    result->absence = elsewhere                  ? KG_STORED_ELSEWHERE
                      : s->artifacts.saw_expired ? KG_EXPIRED
                                                 : KG_NEVER_STORED;
    return status;
}

/* Empty when it cannot be read; `check` then says why. */
static const char *recorded_commit(search *s, const char *folder) {
    kg_strs files = {0};
    kg_runs runs = {0};
    kg_error ignored;
    kg_str commit = KG_STR("");
    if (!kg_list_folder(folder, &s->forge->arena, &files, &ignored) && files.count &&
        !kg_load_runs(files.items, 1, &(kg_load_options){.allow_missing_ranks = true}, &runs, &ignored) &&
        runs.profiles.count)
        commit = runs.profiles.items[0]->origin.commit;
    const char *copy = kg_arena_copy(&s->forge->arena, commit).data;
    kg_runs_free(&runs);
    KG_FREE(files);
    return kg_is_commit_id(copy) ? copy : "";
}

static void drop_newest(kg_stored_runs *runs, size_t count) {
    runs->count -= count;
    memmove(runs->items, runs->items + count, runs->count * sizeof *runs->items);
}

/* The place of the base's run, or of its nearest ancestor's. If the token cannot find that out, the newest.
 */
static size_t nearest_carried(search *s) {
    const char *id = s->request->base.commit;
    kg_error closed;
    for (size_t distance = 0; *id && distance < MOST_COMMITS_TO_CARRIED; distance++) {
        size_t place = place_of(&s->result->runs, id);
        if (place != KG_NOT_FOUND) {
            s->result->distance = distance;
            s->result->only_newest = false;
            return place;
        }
        if (step_back(s, &id, &closed))
            break;
    }
    return 0;
}

/* The newest artifact may well carry the base's run. */
static kg_status take_newest(search *s, kg_error *err) {
    kg_stored_runs *runs = &s->result->runs;
    bool found;
    s->result->only_newest = true;
    KG_TRY(kg_newest_artifact(s->forge, &s->artifacts, &found, err));
    KG_TRY(found ? keep_download(s, "", err) : KG_OK);
    if (!runs->count)
        return KG_OK;
    runs->items[0].commit = recorded_commit(s, runs->items[0].folder);
    size_t own = place_of(runs, s->request->own_commit);
    drop_newest(runs, own != KG_NOT_FOUND ? own + 1 : nearest_carried(s));
    return KG_OK;
}

/* How many of the branch's runs there are up to the nearest ancestor's. */
static kg_status find_on_branch(search *s, const kg_strs *runs, size_t *count, kg_error *err) {
    const char *id = s->request->base.commit;
    for (size_t distance = 0; runs->count && *id && distance < s->request->most_commits; distance++) {
        s->result->distance = distance;
        for (*count = runs->count; *count; --*count)
            if (strcmp(kg_commit_of_run(runs->items[*count - 1]), id) == 0)
                return KG_OK;
        kg_status status = step_back(s, &id, err);
        if (status && s->forge->job_token) { /* it cannot ask for what a shallow clone lacks */
            s->result->only_newest = true;
            *count = runs->count;
            return KG_OK;
        }
        KG_TRY(status);
    }
    return KG_OK;
}

static kg_status search_branch(search *s, kg_error *err) {
    kg_history_branch branch = {s->forge, s->request->history_branch, s->request->artifact};
    size_t count = 0;
    kg_status status = kg_history_fetch(&branch, err);
    status = status ? status : find_on_branch(s, &branch.runs, &count, err);
    while (!status && count && !has_enough(s)) {
        kg_str run = branch.runs.items[--count];
        KG_PUSH(s->result->runs, (kg_stored_run){kg_commit_of_run(run), new_folder(s)});
        status = kg_history_extract(&branch, run, KG_LAST(s->result->runs).folder, err);
    }
    KG_EACH (run, branch.runs)
        if (strcmp(kg_commit_of_run(*run), s->request->own_commit) != 0)
            s->result->absence = KG_STORED_ELSEWHERE;
    kg_history_close(&branch);
    return status;
}

static kg_status move_folder(const char *from, const char *to, kg_error *err) {
    if (rename(from, to) == 0)
        return KG_OK;
    return kg_fail(err, KG_ERR_OUTPUT, to, KG_NOWHERE, "give --output-dir a new folder",
                   "the baseline cannot be moved here: %s", strerror(errno));
}

/* The history is numbered from the oldest, which is the order that --history takes. */
static kg_status publish(search *s, const char *folder, bool replaces, kg_error *err) {
    kg_arena *arena = &s->forge->arena;
    kg_stored_runs *runs = &s->result->runs;
    if (runs->count > s->request->history_count + 1) {
        runs->count = s->request->history_count + 1;
        s->result->complete = false;
    }
    if (!runs->count) {
        kg_remove_folder(replaces && s->request->optional ? folder : NULL);
        return KG_OK;
    }
    const char *staged = runs->items[0].folder;
    runs->items[0].folder = folder;
    for (size_t i = 1; i < runs->count; i++) {
        kg_stored_run *run = &runs->items[i];
        const char *name =
            kg_arena_printf(arena, KG_BASELINE_HISTORY_FOLDER "/%03zu-%.12s", runs->count - i, run->commit);
        KG_TRY(kg_make_folder(kg_arena_printf(arena, "%s/" KG_BASELINE_HISTORY_FOLDER, staged), err));
        KG_TRY(move_folder(run->folder, kg_arena_printf(arena, "%s/%s", staged, name), err));
        run->folder = kg_arena_printf(arena, "%s/%s", folder, name);
    }
    KG_TRY(kg_write_file(kg_arena_printf(arena, "%s/" KG_BASELINE_COMMIT_FILE, staged),
                         kg_str_of(kg_arena_printf(arena, "%s\n", runs->items[0].commit)), err));
    kg_remove_folder(replaces ? folder : NULL);
    return move_folder(staged, folder, err);
}

kg_status kg_baseline_fetch(kg_forge *forge, kg_commits *known, const kg_baseline_request *request,
                            kg_baseline *out, kg_error *err) {
    *out = (kg_baseline){0};
    kg_str name = kg_str_of(request->folder);
    while (name.len > 1 && kg_str_take_suffix(&name, "/"))
        continue;
    const char *folder = kg_arena_copy(&forge->arena, name).data;
    search s = {.forge = forge,
                .known = known,
                .request = request,
                .result = out,
                .staging = kg_arena_printf(&forge->arena, "%s.partial-%ld", folder, (long)getpid()),
                .artifacts = {.name = request->artifact,
                              .branch = request->branch,
                              .own_commit = request->own_commit,
                              .of_child_pipelines = request->of_child_pipelines}};

    /* Whatever else lay in the folder would be read as repeat runs of the baseline. */
    bool replaces;
    KG_TRY(kg_check_own_folder(folder, KG_BASELINE_COMMIT_FILE, &replaces, err));
    kg_remove_on_interrupt(s.staging);
    kg_error problem; /* also of what the search got over */
    kg_status status = (request->history_branch ? search_branch
                        : forge->job_token      ? take_newest
                                                : search_artifacts)(&s, &problem);
    status = status ? status : publish(&s, folder, replaces, &problem);
    if (status)
        *err = problem;
    kg_remove_folder(s.staging);
    KG_FREE(s.artifacts.builds);
    return status;
}
