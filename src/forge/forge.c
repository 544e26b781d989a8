#include "forge/forge.h"

#include <strings.h>

#include "forge/libcurl.h"
#include "forge/refusal.h"

#define MOST_REDIRECTS 5
#define NO_CONTENT 204
/* A download that keeps moving may take this many timeouts. */
#define DOWNLOAD_TIMEOUTS 20

typedef struct {
    const char *method, *path, *json;
    kg_permission need;
    bool download;
} call;

const char *kg_service_name(kg_service service) {
    static const char *const names[KG_SERVICE_COUNT] = {"GitHub", "GitLab", "Gitea"};
    return names[service];
}

kg_status kg_forge_open(kg_forge *forge, kg_error *err) {
    KG_TRY(kg_libcurl_load(err));
    kg_arena *arena = &forge->arena;
    kg_str root = kg_str_of(forge->api_url);
    kg_str_take_suffix(&root, "/");
    forge->api_url = kg_arena_copy(arena, root).data;
    if (!kg_url_parse(arena, NULL, forge->api_url, &forge->api) || strpbrk(forge->api_url, "?#"))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "write it as https://HOST/PATH",
                       "the API address is not a plain http or https address without a user name or query");
    forge->token = kg_arena_copy(arena, kg_str_trim(kg_str_of(forge->token))).data;
    for (const char *c = forge->token; *c; c++)
        if (*c <= ' ' || *c > '~')
            return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "copy the token into its variable again",
                           "the token holds a blank or a character that no token has");
    if (forge->service == KG_GITLAB) {
        forge->repository_path =
            kg_arena_printf(arena, "/projects/%s", kg_url_encode(arena, forge->repository));
        return KG_OK;
    }
    kg_str name = kg_str_of(forge->repository), owner = kg_str_split(&name, '/');
    if (!owner.len || !name.len || kg_str_has(name, "/"))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "write it as OWNER/NAME",
                       "'%s' does not name a repository", forge->repository);
    forge->repository_path =
        kg_arena_printf(arena, "/repos/%s", kg_url_encode_except(arena, forge->repository, "-._/"));
    return KG_OK;
}

void kg_forge_close(kg_forge *forge) {
    kg_http_reply_free(&forge->reply);
    json_object_put(forge->json);
    kg_arena_free(&forge->arena);
}

const char *kg_forge_path(kg_forge *forge, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *rest = kg_arena_vprintf(&forge->arena, format, args);
    va_end(args);
    return kg_arena_printf(&forge->arena, "%s%s", forge->repository_path, rest);
}

static const char *token_header(kg_forge *forge) {
    const char *name = forge->service != KG_GITLAB ? "Authorization: Bearer"
                       : forge->job_token          ? "JOB-TOKEN:"
                                                   : "PRIVATE-TOKEN:";
    return *forge->token ? kg_arena_printf(&forge->arena, "%s %s", name, forge->token) : NULL;
}

/* GitHub wraps a repository's file in JSON unless asked otherwise. */
static const char *accept_header(const kg_forge *forge, const call *c) {
    bool raw = forge->service == KG_GITHUB && c->download && c->need == KG_READ_CODE;
    return raw ? "Accept: application/vnd.github.raw" : NULL;
}

static void exchange(kg_forge *forge, const call *c, const kg_url *url, bool with_token) {
    kg_http_request request = {
        .method = c->method,
        .url = url->whole,
        .headers = {with_token ? token_header(forge) : NULL, accept_header(forge, c),
                    c->json ? "Content-Type: application/json" : NULL},
        .body = c->json,
        .ca_file = *forge->ca_file ? forge->ca_file : NULL,
        .timeout_seconds = forge->timeout_seconds,
        .total_seconds = forge->timeout_seconds * (c->download ? DOWNLOAD_TIMEOUTS : 1),
        .most_bytes = KG_MAX_DOWNLOAD_BYTES,
    };
    kg_http_exchange(&request, &forge->reply);
    json_object_put(forge->json);
    bool is_file = c->download && forge->reply.status / 100 == 2;
    forge->json = forge->reply.status && forge->reply.body.len && !is_file
                      ? json_tokener_parse(forge->reply.body.data)
                      : NULL;
}

/* Redirects are followed here, since libcurl would hand GitLab's token headers to any host. */
static kg_status attempt_call(kg_forge *forge, const call *c, kg_error *err) {
    kg_arena *arena = &forge->arena;
    kg_url url = forge->api;
    url.whole = kg_arena_printf(arena, "%s%s", forge->api_url, c->path);
    bool at_home = true;
    for (int hop = 0;; hop++) {
        exchange(forge, c, &url, at_home);
        long status = forge->reply.status;
        if (status / 100 == 2)
            return KG_OK;
        kg_str location = kg_http_header(&forge->reply, "location");
        if (status / 100 != 3 || !location.len)
            return kg_explain_refusal(forge, c->method, c->path, &url, c->need, err);

        kg_url next;
        const char *problem = NULL;
        if (!kg_url_parse(arena, url.whole, kg_arena_copy(arena, location).data, &next))
            problem = "to an address that is not plain http or https";
        else if (url.secure && !next.secure)
            problem = "from https to http";
        else if (hop == MOST_REDIRECTS)
            problem = "too many times";
        else if (strcasecmp(next.origin, forge->api.origin) != 0)
            at_home = false;
        if (!problem && c->json && (!at_home || status == 303))
            problem = "to a place where it cannot be repeated safely";
        if (problem)
            return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, "give the final address as --api-url",
                           "%s %s was redirected %s", c->method, c->path, problem);
        url = next;
    }
}

bool kg_forge_wait_to_retry(kg_forge *forge, size_t attempt, kg_error *err) {
    double delay = kg_retry_delay(&forge->reply, attempt);
    if (delay < 0 || attempt >= forge->retries || forge->waited_seconds + delay > forge->most_wait_seconds)
        return false;
    forge->waited_seconds += delay;
    forge->pause(delay, err->cause);
    return true;
}

static kg_status make_call(kg_forge *forge, const call *c, kg_error *err) {
    bool repeatable = strcmp(c->method, "POST") != 0;
    kg_error problem;
    for (size_t attempt = 0; attempt_call(forge, c, &problem); attempt++) {
        bool had_no_effect = forge->reply.outcome == KG_HTTP_UNREACHED || kg_is_rate_limit(&forge->reply);
        if (!(repeatable || had_no_effect) || !kg_forge_wait_to_retry(forge, attempt, &problem)) {
            *err = problem;
            return KG_ERR_SERVICE;
        }
    }
    if (!c->download && !forge->json && !(c->json && forge->reply.status == NO_CONTENT))
        return kg_fail(
            err, KG_ERR_SERVICE, NULL, KG_NOWHERE,
            "check that --api-url is the root of the API, and that no sign-in page stands before it",
            "the answer to %s %s is not JSON", c->method, c->path);
    return KG_OK;
}

kg_status kg_forge_get(kg_forge *forge, const char *path, kg_permission need, kg_error *err) {
    return make_call(forge, &(call){.method = "GET", .path = path, .need = need}, err);
}

kg_status kg_forge_send(kg_forge *forge, const char *method, const char *path, const char *json,
                        kg_permission need, kg_error *err) {
    return make_call(forge, &(call){.method = method, .path = path, .json = json, .need = need}, err);
}

kg_status kg_forge_download(kg_forge *forge, const char *path, kg_permission need, kg_error *err) {
    return make_call(forge, &(call){.method = "GET", .path = path, .need = need, .download = true}, err);
}

bool kg_forge_gone(const kg_forge *forge) {
    return forge->reply.status == 404 || forge->reply.status == 410;
}

bool kg_forge_denied(const kg_forge *forge) {
    long status = forge->reply.status;
    return kg_forge_gone(forge) || status == 401 || (status == 403 && !kg_is_rate_limit(&forge->reply));
}
