/* A client for one repository on GitHub, GitLab or Gitea: the token, redirects, retries and refusals. */
#ifndef KG_FORGE_FORGE_H
#define KG_FORGE_FORGE_H

#include "base/error.h"
#include "forge/checkout.h"
#include "forge/http.h"
#include "forge/payload.h"
#include "forge/url.h"

#define KG_MAX_DOWNLOAD_BYTES (256u << 20)

typedef enum { KG_GITHUB, KG_GITLAB, KG_GITEA, KG_SERVICE_COUNT } kg_service;

/* What a call needs, so that a refusal can name the missing permission. */
typedef enum { KG_READ_CODE, KG_READ_ARTIFACTS, KG_READ_REQUESTS, KG_WRITE_COMMENTS } kg_permission;

typedef struct {
    const char *user, *password;
} kg_git_login;

typedef struct {
    /* The caller fills these in. No text is NULL. */
    kg_service service;
    const char *api_url, *repository, *token, *ca_file;
    bool job_token; /* GitLab's, which has a header of its own and few rights */
    const char *git_url;
    kg_git_login logins[2]; /* tried in turn; an empty password is none */
    kg_checkout checkout;
    size_t retries;
    double timeout_seconds, most_wait_seconds;
    void (*pause)(double seconds, const char *reason);

    /* The last answer. It lasts until the next call. */
    kg_http_reply reply;
    json_object *json;

    kg_url api;
    const char *repository_path; /* such as /repos/OWNER/NAME */
    double waited_seconds;
    kg_arena arena; /* also for the results of everything that takes a forge */
} kg_forge;

const char *kg_service_name(kg_service service);
/* Checks the settings. It sends nothing. Close the forge whether or not this was called. */
kg_status kg_forge_open(kg_forge *forge, kg_error *err);
void kg_forge_close(kg_forge *forge);

/* The API path of the repository, followed by the formatted text. */
const char *kg_forge_path(kg_forge *forge, const char *format, ...) KG_PRINTF(2, 3);
/* These three fail on any final status but 2xx. The first two leave the answer in forge->json. */
kg_status kg_forge_get(kg_forge *forge, const char *path, kg_permission need, kg_error *err);
/* A POST is repeated only where it cannot have taken effect. */
kg_status kg_forge_send(kg_forge *forge, const char *method, const char *path, const char *json,
                        kg_permission need, kg_error *err);
/* Leaves the bytes in forge->reply.body. */
kg_status kg_forge_download(kg_forge *forge, const char *path, kg_permission need, kg_error *err);

/* Whether the last call failed because its object is gone, or is closed to this token as well. */
bool kg_forge_gone(const kg_forge *forge);
bool kg_forge_denied(const kg_forge *forge);
/* After a failed call: pauses and returns true, if trying again may help. `attempt` counts from 0. */
bool kg_forge_wait_to_retry(kg_forge *forge, size_t attempt, kg_error *err);

#endif
