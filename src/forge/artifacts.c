#include "forge/artifacts.h"

#include <inttypes.h>

#include "base/word_lists.h"

/* The newest come first, so the search may stop. */
#define MOST_BUILDS 2000
/* Each of these costs requests, and a project that never stored has many pipelines. */
#define MOST_BUILDS_ELSEWHERE 3

/* These runs can carry the branch's name and commit while they measure a pull request's code. */
static bool is_foreign_event(const char *event) {
    return kg_has_one_of(kg_str_of(event),
                         "pull_request|merge_request|merge_group|issue_comment|workflow_run");
}

/* A fork can have a branch of the same name. */
static bool is_own_run(json_object *run, const char *branch) {
    int64_t repository = kg_payload_number(run, "repository_id");
    return kg_payload_is(run, "head_branch", branch) && repository &&
           kg_payload_number(run, "head_repository_id") == repository;
}

static void add_build(kg_forge *forge, kg_artifacts *artifacts, json_object *item) {
    json_object *run = kg_payload_at(item, "workflow_run");
    const char *commit;
    if (forge->service == KG_GITLAB) {
        if (!kg_payload_is(item, "ref", artifacts->branch) ||
            is_foreign_event(kg_payload_text(item, "source")))
            return;
        commit = kg_payload_text(item, "sha");
    } else {
        /* Gitea's list has only the commit; that it is on the branch is then the evidence. */
        if (!kg_payload_is(item, "name", artifacts->name) ||
            (forge->service == KG_GITHUB && !is_own_run(run, artifacts->branch)))
            return;
        commit = kg_payload_text(run, "head_sha");
    }
    bool expired = kg_payload_flag(item, "expired");
    artifacts->saw_expired |= expired && forge->service == KG_GITHUB;
    if (strcmp(commit, artifacts->own_commit) == 0 || (expired && forge->service == KG_GITHUB))
        return;
    KG_PUSH(artifacts->builds,
            (kg_build){kg_arena_copy(&forge->arena, kg_str_of(commit)).data, kg_payload_number(item, "id"),
                       kg_payload_number(run, "id"), expired});
}

static kg_status list_more(kg_forge *forge, kg_artifacts *artifacts, kg_error *err) {
    kg_arena *arena = &forge->arena;
    bool gitlab = forge->service == KG_GITLAB;
    if (!artifacts->pages.path)
        artifacts->pages = (kg_pages){
            .path = kg_forge_path(forge, "%s", gitlab ? "/pipelines" : "/actions/artifacts"),
            .query = kg_arena_printf(
                arena, "%s%s=%s", artifacts->of_child_pipelines ? "source=parent_pipeline&" : "",
                gitlab ? "ref" : "name", kg_url_encode(arena, gitlab ? artifacts->branch : artifacts->name)),
            .field = gitlab ? "" : "artifacts",
            .need = KG_READ_ARTIFACTS,
            .oldest_first = forge->service == KG_GITEA,
        };
    json_object *items;
    KG_TRY(kg_pages_next(forge, &artifacts->pages, &items, err));
    for (size_t i = 0; i < kg_payload_count(items); i++)
        add_build(forge, artifacts, json_object_array_get_idx(items, i));
    if (artifacts->pages.items_read >= MOST_BUILDS)
        artifacts->pages.done = true;
    return KG_OK;
}

static kg_status download_unless_gone(kg_forge *forge, kg_artifacts *artifacts, const char *path, bool *found,
                                      kg_error *err) {
    kg_error problem;
    *found = !kg_forge_download(forge, path, KG_READ_ARTIFACTS, &problem);
    /* A missing artifact is "404 Not found". */
    if (forge->job_token && kg_payload_is(forge->json, "message", "404 Project Not Found"))
        return kg_fail(
            err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
            "set GITLAB_TOKEN to an access token with the `read_api` scope (`api` to comment too), or "
            "keep snapshots in git with the input `history: branch`",
            "the job token may not download artifacts here, as on GitLab's Free tier (404 Project Not "
            "Found)");
    artifacts->saw_expired |= !*found && kg_forge_gone(forge);
    if (*found || kg_forge_gone(forge))
        return KG_OK;
    *err = problem;
    return problem.code;
}

static kg_status download_artifact(kg_forge *forge, kg_artifacts *artifacts, const kg_build *build,
                                   bool *found, kg_error *err) {
    kg_error problem;
    artifacts->saw_expired |= build->expired;
    if (build->expired)
        return KG_OK;
    if (!kg_forge_get(forge, kg_forge_path(forge, "/actions/runs/%" PRId64, build->run_id), KG_READ_ARTIFACTS,
                      &problem)) {
        const char *branch = kg_payload_text(forge->json, "head_branch");
        if (is_foreign_event(kg_payload_text(forge->json, "event")) ||
            (*branch && strcmp(branch, artifacts->branch) != 0))
            return KG_OK;
    } else if (!kg_forge_denied(forge)) { /* as Gitea's job token is */
        *err = problem;
        return problem.code;
    }
    return download_unless_gone(
        forge, artifacts, kg_forge_path(forge, "/actions/artifacts/%" PRId64 "/zip", build->id), found, err);
}

static kg_status download_job(kg_forge *forge, kg_artifacts *artifacts, const kg_build *pipeline, bool *found,
                              kg_error *err) {
    kg_pages pages = {.path = kg_forge_path(forge, "/pipelines/%" PRId64 "/jobs", pipeline->id),
                      .query = "",
                      .field = "",
                      .need = KG_READ_ARTIFACTS};
    while (!pages.done) {
        json_object *jobs;
        KG_TRY(kg_pages_next(forge, &pages, &jobs, err));
        for (size_t i = 0; i < kg_payload_count(jobs); i++) {
            json_object *job = json_object_array_get_idx(jobs, i);
            if (kg_payload_is(job, "name", artifacts->name) && kg_payload_is(job, "status", "success"))
                return download_unless_gone(
                    forge, artifacts,
                    kg_forge_path(forge, "/jobs/%" PRId64 "/artifacts", kg_payload_number(job, "id")), found,
                    err);
        }
    }
    return KG_OK;
}

/* The newest listed build of the commit, which is struck off so that it is tried only once. */
static bool take_build(kg_artifacts *artifacts, const char *commit, kg_build *out) {
    kg_build *newest = NULL;
    KG_EACH (build, artifacts->builds)
        if (strcmp(build->commit, commit) == 0 && (!newest || build->id > newest->id))
            newest = build;
    if (!newest)
        return false;
    *out = *newest;
    *newest = artifacts->builds.items[--artifacts->builds.count];
    return true;
}

kg_status kg_artifact_of_commit(kg_forge *forge, kg_artifacts *artifacts, const char *commit, bool *found,
                                kg_error *err) {
    for (*found = false; !*found;) {
        kg_build build;
        if (take_build(artifacts, commit, &build))
            KG_TRY((forge->service == KG_GITLAB ? download_job : download_artifact)(forge, artifacts, &build,
                                                                                    found, err));
        else if (artifacts->pages.done)
            break;
        else
            KG_TRY(list_more(forge, artifacts, err));
    }
    return KG_OK;
}

kg_status kg_artifacts_elsewhere(kg_forge *forge, kg_artifacts *artifacts, bool *found, kg_error *err) {
    *found = false;
    /* Gitea does not say whose branch an artifact is of. */
    for (size_t tried = 0;
         forge->service != KG_GITEA && tried < MOST_BUILDS_ELSEWHERE && artifacts->builds.count && !*found;
         tried++) {
        const kg_build *newest = artifacts->builds.items;
        KG_EACH (build, artifacts->builds)
            newest = build->id > newest->id ? build : newest;
        KG_TRY(kg_artifact_of_commit(forge, artifacts, newest->commit, found, err));
    }
    return KG_OK;
}

kg_status kg_newest_artifact(kg_forge *forge, kg_artifacts *artifacts, bool *found, kg_error *err) {
    const char *path = kg_forge_path(
        forge, "/jobs/artifacts/%s/download?job=%s&search_recent_successful_pipelines=true",
        kg_url_encode(&forge->arena, artifacts->branch), kg_url_encode(&forge->arena, artifacts->name));
    return download_unless_gone(forge, artifacts, path, found, err);
}

bool kg_run_has_artifact(kg_forge *forge, size_t run_id, const char *name) {
    kg_error ignored;
    const char *path = kg_forge_path(forge, "/actions/runs/%zu/artifacts?name=%s", run_id,
                                     kg_url_encode(&forge->arena, name));
    return !kg_forge_get(forge, path, KG_READ_ARTIFACTS, &ignored) &&
           kg_payload_is(forge->json, "artifacts.0.name", name);
}

kg_status kg_any_artifact_like(kg_forge *forge, const char *prefix, const char *branch, bool *found,
                               kg_error *err) {
    kg_pages pages = {.path = kg_forge_path(forge, "/actions/artifacts"),
                      .query = "",
                      .field = "artifacts",
                      .need = KG_READ_ARTIFACTS};
    for (*found = false; !*found && !pages.done;) {
        json_object *items;
        KG_TRY(kg_pages_next(forge, &pages, &items, err));
        *found = pages.items_read >= MOST_BUILDS;
        for (size_t i = 0; i < kg_payload_count(items); i++) {
            json_object *item = json_object_array_get_idx(items, i);
            *found |= kg_str_starts(kg_str_of(kg_payload_text(item, "name")), prefix) &&
                      !kg_payload_flag(item, "expired") &&
                      is_own_run(kg_payload_at(item, "workflow_run"), branch);
        }
    }
    return KG_OK;
}

bool kg_artifacts_are_none(const kg_artifacts *artifacts) {
    return artifacts->pages.done && !artifacts->builds.count;
}
