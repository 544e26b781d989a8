#include "forge/comment.h"

#include <inttypes.h>

#include "forge/pages.h"
#include "forge/refusal.h"

typedef struct {
    kg_forge *forge;
    const char *path, *marker, *json;
    int64_t author_id; /* 0 when only the login is known */
    const char *author_login;
    bool only_update;
} thread;

/* GitHub's app tokens, the job token among them, may not ask who they are. */
static kg_status identify_author(thread *t, kg_error *err) {
    kg_error problem;
    if (!kg_forge_get(t->forge, "/user", KG_WRITE_COMMENTS, &problem)) {
        t->author_id = kg_payload_number(t->forge->json, "id");
        return KG_OK;
    }
    if (t->forge->service == KG_GITHUB && kg_forge_denied(t->forge))
        return KG_OK;
    *err = problem;
    return KG_ERR_SERVICE;
}

static bool is_ours(const thread *t, json_object *comment) {
    json_object *author = kg_payload_at(comment, t->forge->service == KG_GITLAB ? "author" : "user");
    return t->author_id ? kg_payload_number(author, "id") == t->author_id
                        : kg_payload_is(author, "login", t->author_login);
}

/* *id stays 0 when there is none. Of two that jobs created at once, the older is kept up to date. */
static kg_status find_comment(const thread *t, int64_t *id, kg_error *err) {
    kg_pages pages = {.path = t->path,
                      .field = "",
                      .need = KG_WRITE_COMMENTS,
                      .query = t->forge->service == KG_GITLAB ? "order_by=created_at&sort=asc" : ""};
    while (!pages.done && !*id) {
        json_object *comments;
        KG_TRY(kg_pages_next(t->forge, &pages, &comments, err));
        for (size_t i = 0; i < kg_payload_count(comments) && !*id; i++) {
            json_object *comment = json_object_array_get_idx(comments, i);
            if (kg_str_starts(kg_str_of(kg_payload_text(comment, "body")), t->marker) &&
                is_ours(t, comment) && !kg_payload_flag(comment, "system"))
                *id = kg_payload_number(comment, "id");
        }
    }
    return KG_OK;
}

static kg_status update_comment(const thread *t, int64_t id, kg_error *err) {
    kg_forge *forge = t->forge;
    bool gitlab = forge->service == KG_GITLAB;
    const char *path = gitlab ? kg_arena_printf(&forge->arena, "%s/%" PRId64, t->path, id)
                              : kg_forge_path(forge, "/issues/comments/%" PRId64, id);
    return kg_forge_send(forge, gitlab ? "PUT" : "PATCH", path, t->json, KG_WRITE_COMMENTS, err);
}

/* A POST that fails may still have taken effect, so each new attempt starts by looking again. */
static kg_status create_or_update(const thread *t, kg_comment_outcome *outcome, kg_error *err) {
    kg_forge *forge = t->forge;
    kg_error problem;
    bool may_create = true;
    for (size_t attempt = 0;; attempt++) {
        int64_t id = 0;
        KG_TRY(find_comment(t, &id, err));
        if (id) {
            if (!update_comment(t, id, &problem))
                return KG_OK;
            if (!kg_forge_gone(forge))
                break;
        }
        if (t->only_update)
            return KG_OK;
        if (!may_create)
            break;
        outcome->created = true;
        if (!kg_forge_send(forge, "POST", t->path, t->json, KG_WRITE_COMMENTS, &problem)) {
            if (!t->author_id && !is_ours(t, forge->json))
                outcome->other_author =
                    kg_arena_printf(&forge->arena, "%s", kg_payload_text(forge->json, "user.login"));
            return KG_OK;
        }
        /* After a timeout the server may create it at any moment, even after we have looked. */
        may_create = forge->reply.outcome != KG_HTTP_TIMED_OUT;
        bool already_retried = forge->reply.outcome == KG_HTTP_UNREACHED || kg_is_rate_limit(&forge->reply);
        if (already_retried || !kg_forge_wait_to_retry(forge, attempt, &problem))
            break;
    }
    *err = problem;
    return problem.code;
}

kg_status kg_comment_post(kg_forge *forge, const kg_change *change, const kg_comment *comment,
                          kg_comment_outcome *outcome, kg_error *err) {
    *outcome = (kg_comment_outcome){0};
    bool gitlab = forge->service == KG_GITLAB;
    if (forge->job_token || !*forge->token)
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, kg_permission_fix(forge, KG_WRITE_COMMENTS),
                       "%s",
                       gitlab ? "GITLAB_TOKEN is not set, and the job token cannot write notes"
                              : "GITHUB_TOKEN is not set");
    thread t = {
        .forge = forge,
        .path = kg_forge_path(forge, gitlab ? "/merge_requests/%zu/notes" : "/issues/%zu/comments",
                              change->number),
        .marker = comment->marker,
        .json =
            kg_arena_printf(&forge->arena, "{\"body\":%s}", kg_payload_quote(&forge->arena, comment->body)),
        .author_login = comment->author,
        .only_update = comment->only_update,
    };
    KG_TRY(identify_author(&t, err));
    return create_or_update(&t, outcome, err);
}
