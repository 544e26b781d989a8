#include "forge/commits.h"

#include <time.h>

#include "base/number.h"
#include "io/whole_file.h"

#define GIT(forge, ...) kg_ask_checkout(&(forge)->checkout, KG_GIT_WORDS(__VA_ARGS__), &(forge)->arena)
#define INSTALL_GIT "install git in the job's image, before the step that checks out"

enum { MOST_PROBED_FILES = 3, MOST_PROBED_BYTES = 4 << 20 };

static const char *first_line(kg_forge *forge, const char *text) {
    kg_str rest = kg_str_of(text ? text : "");
    return kg_arena_copy(&forge->arena, kg_str_split(&rest, '\n')).data;
}

/* The raw object names its parents even in a clone of depth 1, where HEAD^ does not resolve. */
static bool look_up_locally(kg_forge *forge, const char *id, kg_commit *out) {
    const char *object = GIT(forge, "cat-file", "commit", id);
    kg_str rest = kg_str_of(object);
    *out = (kg_commit){id, {"", ""}};
    kg_str_split(&rest, '\n');
    for (size_t i = 0; i < KG_COUNT(out->parents) && kg_str_take_prefix(&rest, "parent "); i++)
        out->parents[i] = kg_arena_copy(&forge->arena, kg_str_split(&rest, '\n')).data;
    kg_str_split(&rest, '\n'); /* the author */
    kg_str_split(&rest, '>');
    kg_str_take_prefix(&rest, " ");
    uint64_t seconds;
    if (kg_parse_unsigned(kg_str_split(&rest, ' '), &seconds) && seconds <= INT64_MAX)
        out->date = (int64_t)seconds;
    return object != NULL;
}

static bool look_up_known(const kg_commits *known, const char *id, kg_commit *out) {
    KG_EACH (commit, *known) {
        if (strcmp(commit->id, id) == 0) {
            *out = *commit;
            return true;
        }
    }
    return false;
}

/* Such as 2027-03-03T09:30:00.000+01:00. */
static int64_t parse_date(const char *text) {
    struct tm parts = {0};
    const char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!zone || !strptime(zone + strspn(zone, ".0123456789"), "%z", &parts))
        return 0;
    long offset = parts.tm_gmtoff;
    return timegm(&parts) - offset;
}

static kg_commit commit_from(kg_forge *forge, json_object *listed) {
    static const char *const github_fields[] = {"sha", "parents.0.sha", "parents.1.sha",
                                                "commit.committer.date"};
    static const char *const gitlab_fields[] = {"id", "parent_ids.0", "parent_ids.1", "committed_date"};
    const char *const *fields = forge->service == KG_GITLAB ? gitlab_fields : github_fields;
    const char *texts[KG_COUNT(github_fields)];
    for (size_t i = 0; i < KG_COUNT(texts); i++)
        texts[i] = first_line(forge, kg_payload_text(listed, fields[i]));
    return (kg_commit){texts[0], {texts[1], texts[2]}, parse_date(texts[3])};
}

/* Brings a commit with a page of its ancestors. GitLab's job token may ask for only one. */
static kg_status fetch_commits(kg_forge *forge, kg_commits *known, const char *id, kg_error *err) {
    static const char *const paths[KG_SERVICE_COUNT] = {
        "/commits?per_page=100&sha=", "/repository/commits?per_page=100&ref_name=",
        "/commits?limit=50&stat=false&verification=false&files=false&sha="};
    const char *path = forge->job_token ? "/repository/commits/" : paths[forge->service];
    KG_TRY(kg_forge_get(forge, kg_forge_path(forge, "%s%s", path, id), KG_READ_CODE, err));
    if (forge->job_token)
        KG_PUSH(*known, commit_from(forge, forge->json));
    for (size_t i = 0; i < kg_payload_count(forge->json); i++)
        KG_PUSH(*known, commit_from(forge, json_object_array_get_idx(forge->json, i)));
    return KG_OK;
}

kg_status kg_commit_look_up(kg_forge *forge, kg_commits *known, const char *id, kg_commit *out,
                            kg_error *err) {
    if (kg_is_commit_id(id)) {
        if (look_up_known(known, id, out) || look_up_locally(forge, id, out))
            return KG_OK;
        KG_TRY(fetch_commits(forge, known, id, err));
        if (look_up_known(known, id, out))
            return KG_OK;
    }
    return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
                   "push the commit, or name the baseline's with --commit",
                   "neither the checkout nor %s knows commit '%s'", kg_service_name(forge->service), id);
}

static kg_status find_merge_base(kg_forge *forge, const kg_change *change, const char *head,
                                 const char **base, kg_error *err) {
    kg_arena *arena = &forge->arena;
    const char *target = kg_url_encode(arena, change->target_branch), *path = NULL, *field = NULL;
    if (forge->service == KG_GITHUB) {
        path = kg_forge_path(forge, "/compare/%s...%s?per_page=1", target, head);
        field = "merge_base_commit.sha";
    } else if (forge->service == KG_GITEA && change->number) {
        path = kg_forge_path(forge, "/pulls/%zu", change->number);
        field = "merge_base";
    } else if (forge->service == KG_GITLAB && !forge->job_token) {
        path = kg_forge_path(forge, "/repository/merge_base?refs%%5B%%5D=%s&refs%%5B%%5D=%s", target, head);
        field = "id";
    }
    if (path)
        KG_TRY(kg_forge_get(forge, path, KG_READ_CODE, err));
    const char *remote = kg_arena_printf(arena, "refs/remotes/origin/%s", change->target_branch);
    *base = first_line(forge,
                       path ? kg_payload_text(forge->json, field) : GIT(forge, "merge-base", remote, head));
    if (!kg_is_commit_id(*base))
        return kg_fail(
            err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
            "run this for a pull request, fetch the whole history, or name the commit with --commit",
            "the merge base of %s and %.12s is not known", change->target_branch, head);
    return KG_OK;
}

static bool merges(const kg_commit *commit, const char *head) {
    return *commit->parents[1] &&
           (strcmp(commit->parents[0], head) == 0 || strcmp(commit->parents[1], head) == 0);
}

static kg_status fetch_file(kg_forge *forge, const char *commit, const char *path, kg_buf *content,
                            bool *exists, kg_error *err) {
    static const char *const routes[KG_SERVICE_COUNT] = {"/contents/%s?ref=%s",
                                                         "/repository/files/%s/raw?ref=%s", "/raw/%s?ref=%s"};
    bool gitlab = forge->service == KG_GITLAB;
    const char *encoded = kg_url_encode_except(&forge->arena, path, gitlab ? "-_" : "-_./");
    kg_error problem;
    *exists = !kg_forge_download(forge, kg_forge_path(forge, routes[forge->service], encoded, commit),
                                 KG_READ_CODE, &problem);
    if (*exists)
        kg_buf_add(content, kg_buf_str(&forge->reply.body));
    /* GitLab also answers 404 to a token that may not ask. */
    if (*exists ||
        (kg_forge_gone(forge) && (!gitlab || kg_payload_is(forge->json, "message", "404 File Not Found"))))
        return KG_OK;
    *err = problem;
    return problem.code;
}

static bool is_file_of(kg_forge *forge, const char *commit, const char *path) {
    kg_buf ours = {0}, theirs = {0};
    kg_error ignored;
    bool exists = false;
    const char *local = kg_arena_printf(&forge->arena, "%s/%s", forge->checkout.workspace, path);
    bool same = !kg_read_file(local, MOST_PROBED_BYTES, &ours, &ignored) &&
                !fetch_file(forge, commit, path, &theirs, &exists, &ignored) && exists &&
                kg_str_equal(kg_buf_str(&ours), kg_buf_str(&theirs));
    kg_buf_free(&ours);
    kg_buf_free(&theirs);
    return same;
}

/* Without git the checkout is bare files, so one that the trial merge changed tells it from the author's
 * head. */
static kg_status has_files_of_head(kg_forge *forge, const kg_change *change, bool *answer, kg_error *err) {
    KG_TRY(kg_forge_get(
        forge, kg_forge_path(forge, "/compare/%s...%s?per_page=1", change->head_commit, change->commit),
        KG_READ_CODE, err));
    json_object *files = kg_payload_at(forge->json, "files");
    const char *paths[MOST_PROBED_FILES];
    size_t count = 0;
    for (size_t i = 0; i < kg_payload_count(files) && count < MOST_PROBED_FILES; i++) {
        json_object *file = json_object_array_get_idx(files, i);
        if (kg_payload_is(file, "status", "modified"))
            paths[count++] = first_line(forge, kg_payload_text(file, "filename"));
    }
    for (size_t i = 0; i < count && !*answer && !is_file_of(forge, change->commit, paths[i]); i++)
        *answer = is_file_of(forge, change->head_commit, paths[i]);
    return KG_OK;
}

/* A job may check out the author's head, or make a merge of its own, so the checkout has the last word. */
static kg_status find_measured(kg_forge *forge, const kg_change *change, const char **measured,
                               kg_error *err) {
    const kg_checkout *checkout = &forge->checkout;
    const char *head = checkout->head;
    kg_commit commit;
    *measured = *change->commit ? change->commit : *change->head_commit ? change->head_commit : head;
    if (*head && (strcmp(head, change->head_commit) == 0 ||
                  (look_up_locally(forge, head, &commit) && merges(&commit, change->head_commit))))
        *measured = head;
    else if (checkout->exists && !checkout->has_git && strcmp(head, *measured) != 0)
        return kg_fail(
            err, KG_ERR_USAGE, NULL, KG_NOWHERE, INSTALL_GIT,
            "git cannot be run on the checkout, so what it holds, and which baseline fits, is not known");
    bool is_head = false;
    if (!checkout->exists && *checkout->workspace && forge->service == KG_GITHUB &&
        kg_is_commit_id(change->head_commit) && kg_is_commit_id(*measured) &&
        strcmp(*measured, change->head_commit) != 0)
        KG_TRY(has_files_of_head(forge, change, &is_head, err));
    *measured = is_head ? change->head_commit : *measured;
    return KG_OK;
}

void kg_follow_checkout(kg_forge *forge, kg_change *change, bool is_push) {
    const kg_checkout *checkout = &forge->checkout;
    if (change->number || *change->head_owner || *change->base_commit || !*checkout->head ||
        !*change->commit || strcmp(checkout->head, change->commit) == 0)
        return;
    /* A push's job measures that push, even from a folder that holds another repository. */
    kg_commit commit;
    if (is_push && !look_up_locally(forge, change->commit, &commit))
        return;
    change->started_at = change->commit;
    change->commit = change->head_commit = checkout->head;
    change->head_branch = "";
}

kg_status kg_find_base(kg_forge *forge, kg_commits *known, const kg_change *change, kg_base *base,
                       kg_error *err) {
    if (*change->base_commit) {
        *base = (kg_base){change->base_commit, "the base of this change"};
        if (kg_is_commit_id(base->commit))
            return KG_OK;
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give the whole id, as `git rev-parse` prints it",
                       "'%s' is not a commit id", base->commit);
    }
    const char *measured;
    KG_TRY(find_measured(forge, change, &measured, err));
    if (!kg_is_commit_id(measured))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "name the baseline's commit with --commit",
                       "there is no checkout, and the environment names no commit");
    bool on_target = kg_change_is_on_target(change);
    if (on_target || (*change->head_commit && strcmp(measured, change->head_commit) != 0)) {
        kg_commit commit;
        KG_TRY(kg_commit_look_up(forge, known, measured, &commit, err));
        if (on_target)
            *base = (kg_base){commit.parents[0], "the parent commit"};
        else if (strcmp(commit.parents[0], change->head_commit) == 0)
            *base = (kg_base){commit.parents[1], "the commit that the job merged in"};
        else
            *base = (kg_base){commit.parents[0], "the trial merge's first parent"};
        if (on_target || *commit.parents[1])
            return KG_OK;
        measured = change->head_commit;
    }
    base->role = "the merge base";
    return find_merge_base(forge, change, measured, &base->commit, err);
}

bool kg_is_path_below(const char *path) {
    return path[0] != '/' && !strstr(path, "../");
}

/* Whether git could tell. A partial clone can list a file that it cannot give, which must not read as no
 * file. */
static bool read_locally(kg_forge *forge, const char *commit, const char *path, bool from_top,
                         kg_buf *content, bool *exists) {
    const char *listed = GIT(forge, "ls-tree", from_top ? "--full-tree" : "--full-name", commit, "--", path);
    const char *object = kg_arena_printf(&forge->arena, "%s:%s%s", commit, from_top ? "" : "./", path);
    kg_error ignored;
    *exists = listed && *listed;
    if (listed && (!*listed || !kg_git_run(&forge->checkout.git, KG_GIT_WORDS("cat-file", "blob", object),
                                           content, &ignored)))
        return true;
    kg_buf_free(content);
    return false;
}

kg_status kg_read_file_from_top(kg_forge *forge, const char *commit, const char *path, kg_buf *content,
                                bool *exists, kg_error *err) {
    return read_locally(forge, commit, path, true, content, exists)
               ? KG_OK
               : fetch_file(forge, commit, path, content, exists, err);
}

kg_status kg_read_file_at(kg_forge *forge, const char *commit, const char *path, kg_buf *content,
                          bool *exists, kg_error *err) {
    kg_str name = kg_str_of(path);
    kg_str_take_prefix(&name, "./");
    if (read_locally(forge, commit, name.data, false, content, exists))
        return KG_OK;
    const kg_checkout *checkout = &forge->checkout;
    *exists = false;
    if (checkout->prefix)
        KG_TRY(fetch_file(forge, commit, kg_arena_printf(&forge->arena, "%s%s", checkout->prefix, name.data),
                          content, exists, err));
    /* Bare files may have been put in a folder of the workspace, which is then no part of the path. */
    if (!checkout->prefix || (!*exists && !checkout->exists && *checkout->prefix))
        return kg_fail(err, KG_ERR_USAGE, path, KG_NOWHERE, INSTALL_GIT,
                       "there is no git checkout to say where in the repository this file lies");
    return KG_OK;
}
