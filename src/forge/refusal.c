#include "forge/refusal.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "forge/libcurl.h"

/* What GitHub asks for when a limit names no time. */
#define UNTIMED_LIMIT_SECONDS 60
/* Anything shorter is no real token, and masking it would garble ordinary words. */
#define SHORTEST_TOKEN 8

static const char *const permission_fixes[][KG_SERVICE_COUNT] = {
    [KG_READ_CODE] = {"give the job the permission `contents: read`",
                      "set GITLAB_TOKEN to an access token with the `read_api` scope",
                      "use a token with the `read:repository` scope"},
    [KG_READ_ARTIFACTS] = {"give the job the permission `actions: read`",
                           "set GITLAB_TOKEN to an access token with the `read_api` scope",
                           "use a token with the `read:repository` scope"},
    [KG_READ_REQUESTS] = {"give the job the permission `pull-requests: read`",
                          "set GITLAB_TOKEN to an access token with the `read_api` scope",
                          "use a token with the `read:repository` scope"},
    [KG_WRITE_COMMENTS] = {"give the job the permission `pull-requests: write`; a pull request from a fork "
                           "never gets it, and needs the second workflow in docs/ci.md",
                           "set GITLAB_TOKEN to an access token with the `api` scope and the Reporter role, "
                           "in a variable that is not protected",
                           "use a token with the `write:issue` and `read:user` scopes; the job token of a "
                           "fork's pull request cannot write"},
};

bool kg_is_rate_limit(const kg_http_reply *reply) {
    if (reply->status != 403)
        return reply->status == 429;
    return kg_http_header(reply, "retry-after").len ||
           kg_str_is(kg_http_header(reply, "x-ratelimit-remaining"), "0") ||
           kg_str_has(kg_buf_str(&reply->body), "rate limit");
}

/* Seconds since the epoch, or NAN. */
static double date_of(kg_str header) {
    char text[64];
    snprintf(text, sizeof text, "%.*s", KG_FMT(header));
    time_t date = kg_curl.getdate(text, NULL);
    return date < 0 ? NAN : (double)date;
}

/* Points in time count from the server's own Date, so a runner's wrong clock does not matter. */
static double requested_delay(const kg_http_reply *reply) {
    kg_str after = kg_http_header(reply, "retry-after");
    double now = date_of(kg_http_header(reply, "date")), seconds;
    if (after.len)
        return kg_parse_double(after, &seconds) ? seconds : date_of(after) - now;
    if (kg_str_is(kg_http_header(reply, "x-ratelimit-remaining"), "0") &&
        kg_parse_double(kg_http_header(reply, "x-ratelimit-reset"), &seconds))
        return seconds - now;
    return NAN;
}

double kg_retry_delay(const kg_http_reply *reply, size_t attempt) {
    double growth = exp2((double)KG_MIN(attempt, 6));
    if (reply->outcome == KG_HTTP_UNTRUSTED || reply->outcome == KG_HTTP_TOO_LARGE)
        return -1;
    bool limited = kg_is_rate_limit(reply);
    if (reply->outcome == KG_HTTP_ANSWERED && !limited && reply->status < 500 && reply->status != 408)
        return -1;
    double requested = requested_delay(reply);
    if (!isnan(requested))
        return fmax(requested, 0);
    return growth * (limited ? UNTIMED_LIMIT_SECONDS : 0.5);
}

void kg_add_without_token(kg_buf *out, kg_str text, const char *token) {
    size_t len = strlen(token), at;
    while (len >= SHORTEST_TOKEN && (at = kg_str_find(text, token)) != KG_NOT_FOUND) {
        kg_buf_add(out, kg_str_slice(text, 0, at));
        kg_buf_lit(out, "***");
        text = kg_str_slice(text, at + len, text.len);
    }
    kg_buf_add(out, text);
}

const char *kg_permission_fix(const kg_forge *forge, kg_permission need) {
    if (!*forge->token && forge->service != KG_GITLAB)
        return "pass the job's token to this step in the variable GITHUB_TOKEN";
    return permission_fixes[need][forge->service];
}

static const char *fix_for(kg_forge *forge, kg_permission need) {
    const kg_http_reply *reply = &forge->reply;
    const char *permission = kg_permission_fix(forge, need);
    if (reply->outcome == KG_HTTP_UNTRUSTED)
        return "name the certificate of your private authority in SSL_CERT_FILE, or with --ca-file";
    if (reply->outcome == KG_HTTP_TOO_LARGE)
        return "store snapshots as the baseline, not traces";
    if (reply->outcome != KG_HTTP_ANSWERED)
        return "check the address and the proxy variables, or raise --timeout";
    if (kg_retry_delay(reply, 0) >= 0)
        return "run the job again later, or raise --retries and --max-wait";
    if (reply->status == 401 && *forge->token && !forge->job_token)
        return "the token is wrong or has expired: replace it";
    if (reply->status == 404)
        return kg_arena_printf(&forge->arena, "check the repository and the number; if they are right, %s",
                               permission);
    if (kg_forge_denied(forge))
        return permission;
    return "check --api-url, --repository and --service";
}

static void add_server_message(kg_forge *forge, kg_buf *out) {
    static const char *const fields[] = {"message", "error", "error_description", "errors.0.message"};
    for (size_t i = 0; i < KG_COUNT(fields); i++) {
        json_object *field = kg_payload_at(forge->json, fields[i]);
        if (field) {
            kg_buf_lit(out, ": ");
            kg_add_without_token(out, kg_str_of(json_object_get_string(field)), forge->token);
        }
    }
}

kg_status kg_explain_refusal(kg_forge *forge, const char *method, const char *path, const kg_url *url,
                             kg_permission need, kg_error *err) {
    const kg_http_reply *reply = &forge->reply;
    kg_buf cause = {0};
    kg_buf_printf(&cause, "%s %s at %s ", method, path, url->origin);
    if (reply->outcome == KG_HTTP_TOO_LARGE)
        kg_buf_printf(&cause, "gave more than %u MiB", KG_MAX_DOWNLOAD_BYTES >> 20);
    else if (reply->outcome != KG_HTTP_ANSWERED)
        kg_buf_printf(&cause, "failed: %s", reply->problem);
    else
        kg_buf_printf(&cause, "%s %ld", kg_is_rate_limit(reply) ? "hit a rate limit, HTTP" : "gave HTTP",
                      reply->status);
    add_server_message(forge, &cause);
    kg_error_set(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, fix_for(forge, need), "%s", cause.data);
    kg_buf_free(&cause);
    return KG_ERR_SERVICE;
}
