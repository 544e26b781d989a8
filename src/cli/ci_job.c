#include "cli/ci_job.h"

#include <math.h>
#include <time.h>

#include "base/number.h"
#include "cli/console.h"
#include "forge/commits.h"

const kg_option kg_ci_options[] = {
    {"service", "auto|github|gitlab|gitea", KG_OPTION_CHOICE, offsetof(kg_ci_flags, service), "auto",
     "The kind of server. Forgejo is gitea."},
    {"api-url", "URL", KG_OPTION_TEXT, offsetof(kg_ci_flags, api_url), NULL,
     "The root of its API, in place of GITHUB_API_URL or CI_API_V4_URL."},
    {"repository", "NAME", KG_OPTION_TEXT, offsetof(kg_ci_flags, repository), NULL,
     "OWNER/NAME, or a GitLab project's id or path, in place of the job's."},
    {"pull-request", "N", KG_OPTION_COUNT, offsetof(kg_ci_flags, number), NULL,
     "The number of the pull or merge request, in place of the job's."},
    {"token-variable", "NAME", KG_OPTION_TEXT, offsetof(kg_ci_flags, token_variable), NULL,
     "The environment variable that holds the token, in place of GITHUB_TOKEN or GITLAB_TOKEN."},
    {"ca-file", "FILE", KG_OPTION_PATH, offsetof(kg_ci_flags, ca_file), NULL,
     "Certificates to trust besides the system's, in place of SSL_CERT_FILE."},
    {"timeout", "TIME", KG_OPTION_DURATION, offsetof(kg_ci_flags, timeout_seconds), "30s",
     "The most that a request may take, or a download may stall."},
    {"retries", "N", KG_OPTION_COUNT, offsetof(kg_ci_flags, retries), "4",
     "How often to repeat a request after a rate limit, a server error or a lost connection."},
    {"max-wait", "TIME", KG_OPTION_DURATION, offsetof(kg_ci_flags, most_wait_seconds), "3m",
     "The most to wait between attempts, in all."},
    {0},
};

const kg_option kg_history_options[] = {
    {"history", "artifacts|branch", KG_OPTION_CHOICE, offsetof(kg_history_flags, place), "artifacts",
     "Where the snapshots are kept. Artifacts expire."},
    {"history-branch", "NAME", KG_OPTION_TEXT, offsetof(kg_history_flags, branch), "kerngate-history",
     "The branch for them, in which --artifact names a folder."},
    {0},
};

const char *kg_chosen_history_branch(const kg_history_flags *flags) {
    return flags->place ? flags->branch : NULL;
}

static const char *either(const char *first, const char *second) {
    return first && *first ? first : second;
}

static const char *variable(const char *name) {
    return either(getenv(name), "");
}

static size_t number_in(kg_str text) {
    uint64_t number;
    return kg_parse_unsigned(text, &number) ? number : 0;
}

static void pause_for(double seconds, const char *reason) {
    kg_say("%s; trying again in %.3g s", reason, seconds);
    struct timespec time = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    nanosleep(&time, NULL);
}

/* Gitea's runners also set GitHub's variables, and gitlab-ci-local sets GITLAB_CI=false. */
static bool detect_service(const kg_ci_flags *flags, kg_service *service) {
    kg_str api =
        kg_str_of(either(flags->api_url, either(variable("GITHUB_API_URL"), variable("CI_API_V4_URL"))));
    kg_str_take_suffix(&api, "/");
    bool gitea = *variable("GITEA_ACTIONS") || *variable("FORGEJO_ACTIONS") || kg_str_ends(api, "/api/v1");
    bool github =
        !kg_str_ends(api, "/api/v4") && (*variable("GITHUB_ACTIONS") || *variable("GITHUB_API_URL"));
    bool gitlab = kg_str_ends(api, "/api/v4") || *variable("GITLAB_CI") || *variable("CI_API_V4_URL");
    *service = flags->service ? (kg_service)(flags->service - 1)
               : gitea        ? KG_GITEA
               : github       ? KG_GITHUB
                              : KG_GITLAB;
    return flags->service || gitea || github || gitlab;
}

static void read_github_event(json_object *event, kg_change *change) {
    json_object *request = kg_payload_at(event, "pull_request"), *run = kg_payload_at(event, "workflow_run");
    if (request) {
        change->number = (size_t)kg_payload_number(request, "number");
        change->head_commit = kg_payload_text(request, "head.sha");
        change->head_branch = kg_payload_text(request, "head.ref");
        change->target_branch = either(kg_payload_text(request, "base.ref"), change->target_branch);
        if (strcmp(variable("GITHUB_EVENT_NAME"), "pull_request_target") == 0)
            change->commit = ""; /* it is the default branch's */
    } else if (run) {
        change->commit = change->head_commit = kg_payload_text(run, "head_sha");
        change->head_branch = kg_payload_text(run, "head_branch");
        change->head_owner = kg_payload_text(run, "head_repository.owner.login");
    } else if (kg_payload_at(event, "issue.pull_request")) {
        change->number = (size_t)kg_payload_number(event, "issue.number");
        change->commit = change->head_commit = "";
    } else if (kg_payload_at(event, "merge_group")) {
        kg_str target = kg_str_of(kg_payload_text(event, "merge_group.base_ref"));
        if (kg_str_take_prefix(&target, "refs/heads/"))
            change->target_branch = target.data;
        change->base_commit = kg_payload_text(event, "merge_group.base_sha");
    }
}

static void read_github(kg_ci_job *job) {
    kg_forge *forge = &job->forge;
    forge->api_url = variable("GITHUB_API_URL");
    forge->repository = variable("GITHUB_REPOSITORY");
    forge->token =
        either(forge->service == KG_GITEA ? variable("GITEA_TOKEN") : "", variable("GITHUB_TOKEN"));
    if (*variable("GITHUB_EVENT_PATH"))
        job->event = json_object_from_file(variable("GITHUB_EVENT_PATH"));

    if (forge->service == KG_GITHUB && strcmp(variable("GITHUB_RUN_ATTEMPT"), "1") == 0)
        job->first_attempt_of = number_in(kg_str_of(variable("GITHUB_RUN_ID")));

    kg_change *change = &job->change;
    kg_str ref = kg_str_of(variable("GITHUB_REF"));
    change->commit = change->head_commit = variable("GITHUB_SHA");
    change->default_branch = kg_payload_text(job->event, "repository.default_branch");
    change->target_branch = either(variable("GITHUB_BASE_REF"), change->default_branch);
    kg_str workflow = kg_str_of(variable("GITHUB_WORKFLOW_REF"));
    if (kg_str_take_prefix(&workflow, forge->repository) && kg_str_take_prefix(&workflow, "/"))
        change->pipeline_file = kg_arena_copy(&forge->arena, kg_str_split(&workflow, '@')).data;
    if (kg_str_take_prefix(&ref, "refs/heads/"))
        change->head_branch = ref.data;
    else if (kg_str_take_prefix(&ref, "refs/pull/"))
        change->number = number_in(kg_str_split(&ref, '/'));
    /* A schedule runs on the default branch, and its event need not name that. */
    if (strcmp(variable("GITHUB_EVENT_NAME"), "schedule") == 0)
        change->target_branch = either(change->target_branch, change->head_branch);
    read_github_event(job->event, change);
}

static void read_gitlab(kg_ci_job *job) {
    kg_forge *forge = &job->forge;
    forge->api_url = variable("CI_API_V4_URL");
    /* In a fork's pipeline CI_PROJECT_ID is the fork. */
    forge->repository = either(variable("CI_MERGE_REQUEST_PROJECT_ID"), variable("CI_PROJECT_ID"));
    forge->token = either(variable("GITLAB_TOKEN"), variable("CI_JOB_TOKEN"));

    kg_change *change = &job->change;
    change->number = number_in(kg_str_of(variable("CI_MERGE_REQUEST_IID")));
    change->commit = change->head_commit = variable("CI_COMMIT_SHA");
    change->head_branch = variable("CI_COMMIT_BRANCH");
    change->default_branch = variable("CI_DEFAULT_BRANCH");
    change->target_branch = either(variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), change->default_branch);
    change->in_child_pipeline = strcmp(variable("CI_PIPELINE_SOURCE"), "parent_pipeline") == 0;
    /* It may also be an address, or a file of another project. */
    change->pipeline_file = strchr(variable("CI_CONFIG_PATH"), '@') || strchr(variable("CI_CONFIG_PATH"), ':')
                                ? ""
                                : variable("CI_CONFIG_PATH");
    /* The first is filled only when the pipeline builds a merged result. */
    change->base_commit =
        either(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));

    kg_str open = kg_str_of(variable("CI_OPEN_MERGE_REQUESTS")), project = kg_str_split(&open, '!');
    if (!change->number && number_in(open) && !kg_change_is_on_target(change)) {
        change->number = number_in(open);
        if (!kg_str_is(project, variable("CI_PROJECT_PATH")))
            forge->repository = kg_arena_copy(&forge->arena, project).data;
    }
}

static const char *authority_file(const kg_ci_flags *flags) {
    static const char *const names[] = {"CI_SERVER_TLS_CA_FILE", "SSL_CERT_FILE", "CURL_CA_BUNDLE",
                                        "NODE_EXTRA_CA_CERTS"};
    const char *file = either(flags->ca_file, "");
    for (size_t i = 0; i < KG_COUNT(names); i++)
        file = either(file, variable(names[i]));
    return file;
}

static void read_git_access(kg_forge *forge) {
    bool gitlab = forge->service == KG_GITLAB;
    kg_str server = kg_str_of(variable(gitlab ? "CI_SERVER_URL" : "GITHUB_SERVER_URL"));
    const char *path = gitlab ? either(variable("CI_MERGE_REQUEST_PROJECT_PATH"), variable("CI_PROJECT_PATH"))
                              : forge->repository;
    kg_str_take_suffix(&server, "/");
    forge->git_url =
        server.len && *path ? kg_arena_printf(&forge->arena, "%.*s/%s.git", KG_FMT(server), path) : "";
    kg_git_login own = {
        gitlab ? "oauth2" : "x-access-token",
        forge->job_token ? "" : kg_arena_copy(&forge->arena, kg_str_trim(kg_str_of(forge->token))).data};
    kg_git_login job = {"gitlab-ci-token", gitlab ? variable("CI_JOB_TOKEN") : ""};
    forge->logins[0] = *own.password ? own : job;
    forge->logins[1] = *own.password ? job : own;
}

static void read_checkout(kg_ci_job *job) {
    kg_forge *forge = &job->forge;
    bool gitlab = forge->service == KG_GITLAB;
    kg_str event = kg_str_of(either(variable(gitlab ? "CI_PIPELINE_SOURCE" : "GITHUB_EVENT_NAME"), "push"));
    forge->checkout = kg_find_checkout(variable(gitlab ? "CI_PROJECT_DIR" : "GITHUB_WORKSPACE"),
                                       forge->timeout_seconds, &forge->arena);
    kg_follow_checkout(forge, &job->change, kg_str_is(event, "push"));
    job->may_measure_anything =
        kg_str_ends(event, "_dispatch") && *forge->checkout.workspace && !*forge->checkout.head;
}

static kg_status read_job(const kg_ci_flags *flags, kg_ci_job *job, kg_error *err) {
    static const char outside_ci[] = "outside a CI job, give --service, --api-url and --repository";
    *job = (kg_ci_job){
        .forge = {.ca_file = authority_file(flags),
                  .retries = flags->retries,
                  .timeout_seconds = flags->timeout_seconds,
                  .most_wait_seconds = flags->most_wait_seconds,
                  .pause = pause_for},
        .change = {0, "", "", "", "", "", "", "", "", ""},
    };
    kg_forge *forge = &job->forge;
    if (!detect_service(flags, &forge->service))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, outside_ci,
                       "the environment is not that of a GitHub, GitLab or Gitea job");
    (forge->service == KG_GITLAB ? read_gitlab : read_github)(job);

    forge->api_url = either(flags->api_url, forge->api_url);
    forge->repository = either(flags->repository, forge->repository);
    if (flags->token_variable)
        forge->token = variable(flags->token_variable);
    forge->job_token =
        forge->service == KG_GITLAB && *forge->token && strcmp(forge->token, variable("CI_JOB_TOKEN")) == 0;
    if (flags->number)
        job->change.number = flags->number;
    read_git_access(forge);
    read_checkout(job);
    if (!*forge->api_url || !*forge->repository)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, outside_ci,
                       "the environment does not name the %s",
                       *forge->api_url ? "repository" : "address of the API");
    return KG_OK;
}

kg_status kg_ci_job_open(const kg_ci_flags *flags, kg_ci_job *job, kg_error *err) {
    KG_TRY(read_job(flags, job, err));
    if (flags->timeout_seconds <= 0)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give one such as 30s",
                       "--timeout must be above zero");
    return kg_forge_open(&job->forge, err);
}

bool kg_in_ci_job(const kg_ci_flags *flags) {
    kg_service service;
    return detect_service(flags, &service);
}

void kg_ci_withdraw_comment(const kg_ci_flags *flags, const kg_comment_options *comment,
                            const kg_error *problem) {
    kg_ci_job job;
    kg_error ignored;
    kg_buf summary = {0};
    kg_summarise_error(problem, &summary);
    if (!kg_ci_job_open(flags, &job, &ignored) && !kg_change_is_on_target(&job.change))
        kg_withdraw_comment(&job.forge, &job.change, comment, kg_buf_str(&summary));
    kg_ci_job_close(&job);
    kg_buf_free(&summary);
}

void kg_ci_job_close(kg_ci_job *job) {
    kg_forge_close(&job->forge);
    json_object_put(job->event);
}
