#include "forge/history_branch.h"

#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "forge/refusal.h"
#include "forge/unpack.h"
#include "io/folder.h"
#include "io/output.h"

/* A branch without this file is somebody's work, and is never replaced. */
#define MARKER ".kerngate-history"
#define PASSWORD "KERNGATE_GIT_PASSWORD"
#define GIT(branch, text, err, ...) run_git((branch), NULL, KG_GIT_WORDS(__VA_ARGS__), (text), (err))

enum { MOST_PUSHES = 30, TRANSFER_TIMEOUTS = 20, DAY_DIGITS = 8 };

static const char *const access_fixes[KG_SERVICE_COUNT] = {
    "give the job the permission `contents: write` to store, and `contents: read` to check",
    ("to store, allow Git push requests under the project's job token permissions, or set GITLAB_TOKEN to a "
     "token with the `api` scope and the Developer role"),
    "use a token with the `write:repository` scope"};

static const char *const *keep_list(kg_arena *arena, const char *const *list, size_t count) {
    const char **kept = KG_ARENA_NEW(arena, const char *, count);
    memcpy((void *)kept, (const void *)list, count * sizeof *list);
    return kept;
}

/* The token reaches git through its environment, and so shows in no command line and no file. No other
 * credential helper may keep it, and no redirect may take it. */
static kg_git own_git(const kg_history_branch *branch, const kg_git_login *login) {
    kg_forge *forge = branch->forge;
    kg_arena *arena = &forge->arena;
    bool logs_in = login && *login->password;
    const char *helper = kg_arena_printf(
        arena, "credential.helper=!f() { echo username=%s; echo \"password=$" PASSWORD "\"; }; f",
        logs_in ? login->user : "");
    /* clang-format off */
    const char *const options[] = {
        kg_arena_printf(arena, "--git-dir=%s/git", branch->folder), "--literal-pathspecs",
        "-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false",
        "-c", "gc.auto=0", "-c", "maintenance.auto=false",
        "-c", "user.name=kerngate", "-c", "user.email=kerngate@localhost",
        logs_in ? "-c" : NULL, "credential.helper=", "-c", helper, "-c", "http.followRedirects=false", NULL};
    /* clang-format on */
    const char *authority = branch->trusts_ca_file ? forge->ca_file : NULL;
    const char *const environment[] = {
        "GIT_TERMINAL_PROMPT=0", kg_arena_printf(arena, PASSWORD "=%s", logs_in ? login->password : ""),
        authority ? kg_arena_printf(arena, "GIT_SSL_CAINFO=%s", authority) : NULL, NULL};
    return (kg_git){.directory = branch->folder,
                    .options = keep_list(arena, options, KG_COUNT(options)),
                    .environment = keep_list(arena, environment, KG_COUNT(environment)),
                    .timeout_seconds = forge->timeout_seconds * TRANSFER_TIMEOUTS};
}

static kg_status run_git(const kg_history_branch *branch, const kg_git_login *login, const char *const *words,
                         const char **text, kg_error *err) {
    kg_git git = own_git(branch, login);
    const char *unused;
    return kg_git_text(&git, words, &branch->forge->arena, text ? text : &unused, err);
}

static kg_status call_remote(kg_history_branch *branch, const char *const *words, const char **text,
                             kg_error *err) {
    const kg_forge *forge = branch->forge;
    kg_error problem;
    kg_status status = run_git(branch, &forge->logins[0], words, text, &problem);
    /* For git a private authority replaces the system's, so it comes second. */
    if (status && *forge->ca_file && !branch->trusts_ca_file &&
        kg_str_has_any_case(kg_str_of(problem.cause), "certificate")) {
        branch->trusts_ca_file = true;
        status = run_git(branch, &forge->logins[0], words, text, &problem);
    }
    if (status && *forge->logins[1].password)
        status = run_git(branch, &forge->logins[1], words, text, &problem);
    if (!status)
        return KG_OK;
    kg_buf cause = {0};
    kg_add_without_token(&cause, kg_str_of(problem.cause), forge->token);
    kg_error_set(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, access_fixes[forge->service], "the branch %s: %s",
                 branch->name, cause.data);
    kg_buf_free(&cause);
    return KG_ERR_SERVICE;
}

static const char *ref_of(const kg_history_branch *branch) {
    return kg_arena_printf(&branch->forge->arena, "refs/heads/%s", branch->name);
}

static const char *job_folder(const kg_history_branch *branch) {
    return kg_url_encode_except(&branch->forge->arena, branch->job, "-_");
}

static const char *path_of(const kg_history_branch *branch, kg_str run) {
    return kg_arena_printf(&branch->forge->arena, "%s/%.*s", job_folder(branch), KG_FMT(run));
}

const char *kg_commit_of_run(kg_str run) {
    const char *dash = kg_str_last(run, '-');
    return dash ? dash + 1 : "";
}

bool kg_runs_share_a_day(kg_str a, kg_str b) {
    return kg_str_equal(kg_str_slice(a, 0, DAY_DIGITS), kg_str_slice(b, 0, DAY_DIGITS));
}

static kg_status list_runs(kg_history_branch *branch, kg_error *err) {
    kg_arena *arena = &branch->forge->arena;
    const char *listed;
    KG_TRY(GIT(branch, &listed, err, "ls-tree", "--name-only", branch->tip, MARKER));
    if (!*listed)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give --history-branch the name of a new branch",
                       "the branch %s exists, and kerngate did not make it", branch->name);
    KG_TRY(GIT(branch, &listed, err, "ls-tree", "-d", "--name-only", branch->tip, "--",
               path_of(branch, KG_STR(""))));
    for (kg_str rest = kg_str_of(listed); rest.len;) {
        kg_str run = kg_arena_copy(arena, kg_file_name(kg_str_split(&rest, '\n')));
        if (kg_is_commit_id(kg_commit_of_run(run)))
            KG_PUSH(branch->runs, run);
    }
    return KG_OK;
}

static kg_status make_repository(kg_history_branch *branch, kg_error *err) {
    kg_forge *forge = branch->forge;
    if (!*forge->git_url)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "set GITHUB_SERVER_URL, or CI_SERVER_URL and CI_PROJECT_PATH",
                       "the environment does not name the repository's address");
    const char *made;
    KG_TRY(kg_make_temporary_folder(&forge->arena, &made, err));
    branch->folder = made;
    KG_TRY(kg_absolute_path(made, &forge->arena, &branch->folder, err));
    KG_TRY(GIT(branch, NULL, err, "init", "--quiet", "--bare", "--template="));
    kg_error problem;
    if (GIT(branch, NULL, &problem, "check-ref-format", ref_of(branch)))
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       "give --history-branch a name such as kerngate-history", "'%s' cannot name a branch",
                       branch->name);
    return KG_OK;
}

kg_status kg_history_fetch(kg_history_branch *branch, kg_error *err) {
    kg_forge *forge = branch->forge;
    if (!branch->folder)
        KG_TRY(make_repository(branch, err));
    branch->runs.count = 0;
    branch->tip = "";
    kg_error problem, ignored;
    const char *listed;
    for (size_t attempt = 0; call_remote(
             branch,
             KG_GIT_WORDS("fetch", "--quiet", "--no-tags", "--depth=1", "--", forge->git_url, ref_of(branch)),
             NULL, &problem);
         attempt++) {
        /* Only the server's own list tells a branch that is not there from a failure. */
        if (!call_remote(branch, KG_GIT_WORDS("ls-remote", "--", forge->git_url, ref_of(branch)), &listed,
                         &ignored) &&
            !*listed)
            return KG_OK;
        if (attempt >= KG_MIN(forge->retries, 2)) {
            *err = problem;
            return problem.code;
        }
        forge->pause(0.5 * (double)(attempt + 1), problem.cause);
    }
    KG_TRY(GIT(branch, &branch->tip, err, "rev-parse", "FETCH_HEAD"));
    return list_runs(branch, err);
}

void kg_history_close(kg_history_branch *branch) {
    kg_remove_folder(branch->folder);
    KG_FREE(branch->runs);
}

kg_status kg_history_extract(kg_history_branch *branch, kg_str run, const char *folder, kg_error *err) {
    kg_git git = own_git(branch, NULL);
    const char *path = path_of(branch, run);
    kg_buf zip = {0};
    size_t count;
    kg_status status =
        kg_git_run(&git,
                   KG_GIT_WORDS("archive", "--format=zip", "-0",
                                kg_arena_printf(&branch->forge->arena, "%s:%s", branch->tip, path)),
                   &zip, err);
    if (!status)
        status =
            kg_unpack_artifact(&(kg_artifact){.name = path, .bytes = kg_buf_str(&zip)}, folder, &count, err);
    kg_buf_free(&zip);
    return status;
}

/* The number orders the commits of one second. */
static kg_str name_run(const kg_history_branch *branch, const char *commit) {
    kg_forge *forge = branch->forge;
    uint64_t last = 0, number, seconds;
    KG_EACH (run, branch->runs) {
        if (strcmp(kg_commit_of_run(*run), commit) == 0)
            return *run;
        kg_str rest = *run;
        kg_str_split(&rest, '-');
        if (kg_parse_unsigned(kg_str_split(&rest, '-'), &number))
            last = KG_MAX(last, number);
    }
    const char *committed = kg_ask_checkout(
        &forge->checkout, KG_GIT_WORDS("log", "-1", "--no-show-signature", "--format=%ct", commit),
        &forge->arena);
    time_t when = kg_parse_unsigned(kg_str_of(committed), &seconds) ? (time_t)seconds : time(NULL);
    struct tm parts = {0};
    char date[32] = "";
    if (gmtime_r(&when, &parts))
        (void)strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", &parts);
    return kg_str_of(
        kg_arena_printf(&forge->arena, "%s-%06llu-%s", date, (unsigned long long)last + 1, commit));
}

static kg_status stage_file(const kg_history_branch *branch, const char *file, const char *path,
                            kg_error *err) {
    const char *absolute, *blob;
    KG_TRY(kg_absolute_path(file, &branch->forge->arena, &absolute, err));
    KG_TRY(GIT(branch, &blob, err, "hash-object", "-w", "--no-filters", "--", absolute));
    return GIT(branch, NULL, err, "update-index", "--add", "--cacheinfo", "100644", blob, path);
}

static kg_status write_tree(const kg_history_branch *branch, const char *commit, const kg_strs *files,
                            kg_str dropped, const char **tree, kg_error *err) {
    kg_arena *arena = &branch->forge->arena;
    const char *path = path_of(branch, name_run(branch, commit));
    const char *marker = kg_arena_printf(arena, "%s/marker", branch->folder);
    KG_TRY(GIT(branch, NULL, err, "read-tree", *branch->tip ? branch->tip : "--empty"));
    KG_TRY(GIT(branch, NULL, err, "rm", "-rqf", "--cached", "--ignore-unmatch", "--", path,
               dropped.len ? path_of(branch, dropped) : path));
    KG_TRY(kg_write_file(
        marker, KG_STR("Snapshots of the default branch. `kerngate gate` rewrites this branch.\n"), err));
    KG_TRY(stage_file(branch, marker, MARKER, err));
    KG_EACH (file, *files) {
        kg_str name = kg_file_name(*file);
        const char *stored = kg_str_is(name, KG_BINARY_FILE) ? KG_HIDDEN_BINARY_FILE : name.data;
        KG_TRY(stage_file(branch, file->data, kg_arena_printf(arena, "%s/%s", path, stored), err));
    }
    return GIT(branch, tree, err, "write-tree");
}

/* A commit without parents lets the server forget what was thinned out, and the lease keeps the push from
 * undoing another job's. A protected branch takes only a child of its tip. */
static kg_status push(kg_history_branch *branch, const char *commit, const char *tree, bool as_child,
                      kg_error *err) {
    kg_arena *arena = &branch->forge->arena;
    const char *made, *ref = ref_of(branch);
    KG_TRY(GIT(branch, &made, err, "commit-tree", "--no-gpg-sign", tree, "-m",
               kg_arena_printf(arena, "Store the snapshot of %.12s [skip ci]", commit),
               as_child ? "-p" : NULL, branch->tip));
    return call_remote(branch,
                       KG_GIT_WORDS("push", "--quiet",
                                    kg_arena_printf(arena, "--force-with-lease=%s:%s", ref, branch->tip),
                                    "--", branch->forge->git_url, kg_arena_printf(arena, "%s:%s", made, ref)),
                       NULL, err);
}

static kg_status store_files(kg_history_branch *branch, const char *commit, const kg_strs *files,
                             kg_str dropped, kg_error *err) {
    kg_error problem;
    /* A push that fails while the tip stays is refused, or met a lock that another job held for a moment. */
    for (size_t pushes = 0, refusals = 0; pushes < MOST_PUSHES && refusals < 3; pushes++) {
        const char *tree, *tip = branch->tip;
        KG_TRY(write_tree(branch, commit, files, dropped, &tree, err));
        if (!push(branch, commit, tree, refusals && *tip, &problem))
            return KG_OK;
        KG_TRY(kg_history_fetch(branch, err));
        refusals = strcmp(tip, branch->tip) == 0 ? refusals + 1 : 0;
        if (refusals == 2)
            branch->forge->pause(1, problem.cause);
    }
    *err = problem;
    return problem.code;
}

kg_status kg_history_store(kg_history_branch *branch, const char *commit, const char *folder, kg_str dropped,
                           kg_error *err) {
    kg_strs files = {0};
    kg_status status = kg_list_folder(folder, &branch->forge->arena, &files, err);
    status = status ? status : store_files(branch, commit, &files, dropped, err);
    KG_FREE(files);
    return status;
}
