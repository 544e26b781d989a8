#include <sys/stat.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/policy_file.h"
#include "forge/git.h"
#include "forge/payload.h"
#include "ingest/folders/file_names.h"
#include "io/output.h"
#include "io/whole_file.h"

#define PLACEHOLDER_ACTION "OWNER/kerngate@REF"
#define PLACEHOLDER_SOURCE "SOURCE-URL"
#define PLACEHOLDER_PROFILE "echo 'Replace this with the command that profiles your workload' && false"

extern const char kg_asset_starter_policy_yml[], kg_asset_github_workflow_yml[],
    kg_asset_github_forks_workflow_yml[], kg_asset_gitlab_pipeline_yml[], kg_asset_gitlab_template_yml[];

typedef struct {
    const char *profile, *traces, *action, *branch, *source_url, *tarball_url, *tarball_sha256;
    const char *binary, *build;
    bool forks;
} init_arguments;

#define AT(field) offsetof(init_arguments, field)
static const kg_option options[] = {
    {"profile-command", "COMMAND", KG_OPTION_TEXT, AT(profile), NULL,
     "The command that profiles your workload."},
    {"traces", "PATH", KG_OPTION_PATH, AT(traces), "trace.json.gz",
     "The file, folder or glob that it writes."},
    {"binary", "PATH", KG_OPTION_PATH, AT(binary), NULL,
     "In place of traces, gate the kernels in this library or build folder. That needs no GPU."},
    {"build-command", "COMMAND", KG_OPTION_TEXT, AT(build), NULL, "The command that builds it."},
    {"action", "OWNER/NAME@REF", KG_OPTION_TEXT, AT(action), NULL,
     "GitHub: the repository that holds kerngate, or ./PATH for a copy in yours."},
    {"branch", "NAME", KG_OPTION_TEXT, AT(branch), NULL,
     "GitHub: the default branch, if not main or master."},
    {"forks", NULL, KG_OPTION_FLAG, AT(forks), NULL, "GitHub: add the workflow that comments for forks."},
    {"source-url", "URL", KG_OPTION_TEXT, AT(source_url), NULL,
     "GitLab: the git repository to build kerngate from, if the image has none."},
    {"tarball-url", "URL", KG_OPTION_TEXT, AT(tarball_url), NULL,
     "A release tarball to use, in place of a build."},
    {"tarball-sha256", "HEX", KG_OPTION_TEXT, AT(tarball_sha256), NULL, "Its checksum."},
    {0},
};

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool file_mentions(const char *path, const char *word) {
    kg_buf text = {0};
    kg_error ignored;
    bool found = !kg_read_file(path, 16u << 20, &text, &ignored) && kg_str_has(kg_buf_str(&text), word);
    kg_buf_free(&text);
    return found;
}

static kg_status write_new(kg_arena *arena, const char *path, const char *content, kg_error *err) {
    if (exists(path)) {
        kg_say("kept %s, which exists%s", path,
               file_mentions(path, content) ? "" : " and differs; remove it to have it written anew");
        return KG_OK;
    }
    kg_str folder = kg_folder_of(kg_str_of(path));
    if (folder.len)
        KG_TRY(kg_make_folder(kg_arena_copy(arena, folder).data, err));
    KG_TRY(kg_write_file(path, kg_str_of(content), err));
    kg_say("wrote %s", path);
    return KG_OK;
}

/* One input for each flag that says where kerngate comes from. */
static void add_install_inputs(kg_buf *out, kg_arena *arena, const init_arguments *args, kg_str indent) {
    const char *const inputs[][2] = {{"source-url", args->source_url},
                                     {"tarball-url", args->tarball_url},
                                     {"tarball-sha256", args->tarball_sha256}};
    for (size_t i = 0; i < KG_COUNT(inputs); i++)
        if (inputs[i][1])
            kg_buf_printf(out, "%.*s%s: %s\n", KG_FMT(indent), inputs[i][0],
                          kg_payload_quote(arena, kg_str_of(inputs[i][1])));
}

static bool has_sources(kg_arena *arena, const char *pattern) {
    const char *files;
    kg_error ignored;
    return !kg_git_text(&(kg_git){0}, KG_GIT_WORDS("ls-files", "--", pattern), arena, &files, &ignored) &&
           *files;
}

/* Ubuntu's packages, each with its disassembler. */
static const char *compiler_installation(kg_arena *arena) {
    return has_sources(arena, "*.hip") && !has_sources(arena, "*.cu")
               ? "apt-get install -y hipcc llvm"
               : "apt-get install -y --no-install-recommends nvidia-cuda-toolkit";
}

/* A line of a pattern has at most one @FIELD@. Values are written as JSON strings, which YAML reads alike. */
static const char *fill_in(kg_arena *arena, const char *pattern, const init_arguments *args) {
    const char *const fields[][3] = {
        {"@PROFILE@", args->profile, "\"" PLACEHOLDER_PROFILE "\""},
        {"@ACTION@", args->action,
         PLACEHOLDER_ACTION "  # a placeholder: name the repository that holds kerngate"},
        {"@BRANCHES@", args->branch, "main, master"},
        {"@TRACES@", args->traces, ""},
    };
    kg_buf out = {0};
    for (kg_str rest = kg_str_of(pattern); rest.len;) {
        kg_str line = kg_str_split(&rest, '\n');
        if (kg_str_take_suffix(&line, "@INSTALL@")) {
            add_install_inputs(&out, arena, args, line);
            continue;
        }
        if (kg_str_take_suffix(&line, "@COMPILER@")) {
            const char *sudo = kg_str_has(line, "run:") ? "sudo " : ""; /* GitLab's jobs are root */
            if (args->binary)
                kg_buf_printf(&out, "%.*s%sapt-get update && %s%s\n", KG_FMT(line), sudo, sudo,
                              compiler_installation(arena));
            continue;
        }
        for (size_t i = 0; i < KG_COUNT(fields); i++) {
            size_t at = kg_str_find(line, fields[i][0]);
            if (at == KG_NOT_FOUND)
                continue;
            kg_buf_printf(&out, "%.*s%s", (int)at, line.data,
                          fields[i][1] ? kg_payload_quote(arena, kg_str_of(fields[i][1])) : fields[i][2]);
            line = kg_str_slice(line, at + strlen(fields[i][0]), line.len);
        }
        kg_buf_printf(&out, "%.*s\n", KG_FMT(line));
    }
    const char *text = kg_arena_copy(arena, kg_buf_str(&out)).data;
    kg_buf_free(&out);
    return text;
}

static kg_status write_github(kg_arena *arena, const init_arguments *args, kg_error *err) {
    KG_TRY(write_new(arena, ".github/workflows/kerngate.yml",
                     fill_in(arena, kg_asset_github_workflow_yml, args), err));
    if (args->forks)
        KG_TRY(write_new(arena, ".github/workflows/kerngate-comment.yml",
                         fill_in(arena, kg_asset_github_forks_workflow_yml, args), err));
    if (!args->action || strcmp(args->action, PLACEHOLDER_ACTION) == 0)
        kg_say("next: replace " PLACEHOLDER_ACTION " with the repository that holds kerngate");
    return KG_OK;
}

static kg_status write_gitlab(kg_arena *arena, const init_arguments *args, kg_error *err) {
    bool beside = exists(".gitlab-ci.yml") && !file_mentions(".gitlab-ci.yml", ".gitlab/kerngate.yml");
    const char *path = beside ? ".gitlab/kerngate-pipeline.yml" : ".gitlab-ci.yml";
    KG_TRY(write_new(arena, ".gitlab/kerngate.yml", kg_asset_gitlab_template_yml, err));
    KG_TRY(write_new(arena, path, fill_in(arena, kg_asset_gitlab_pipeline_yml, args), err));
    if (beside)
        kg_say("next: add `- local: %s` under `include:` in .gitlab-ci.yml", path);
    if (beside && file_mentions(".gitlab-ci.yml", "stages:"))
        kg_say("next: the new jobs are in the stages build and test; if `stages:` lacks one, edit %s", path);
    if (kg_str_is(kg_str_of(args->source_url), PLACEHOLDER_SOURCE))
        kg_say("next: replace " PLACEHOLDER_SOURCE " with the repository that holds kerngate");
    if (!args->source_url && !args->tarball_url)
        kg_say("next: use an image that has kerngate, or add the input source-url or tarball-url");
    kg_say("next: for the comment, add the CI/CD variable GITLAB_TOKEN (scope api, masked, not protected)");
    return KG_OK;
}

static kg_status write_all(kg_arena *arena, const init_arguments *args, bool gitlab, kg_error *err) {
    const char *policy = kg_arena_printf(
        arena, "# When kerngate fails a change. These are its defaults; keep what you change.%s",
        strchr(kg_asset_starter_policy_yml, '\n'));
    if (kg_default_policy_path())
        kg_say("kept %s, which exists", kg_default_policy_path());
    else
        KG_TRY(write_new(arena, KG_DEFAULT_POLICY, policy, err));
    KG_TRY((gitlab ? write_gitlab : write_github)(arena, args, err));
    if (!args->profile)
        kg_say("next: put your profiling command in the pipeline; it must write %s", args->traces);
    if (args->binary)
        kg_say(
            "next: the pipeline installs Ubuntu's compiler; if you build with another, install that instead");
    else
        kg_say(
            "next: in the pipeline, choose the runner, and add the steps that install and build your code");
    kg_say("next: merge these files; the default branch's first run stores the baseline");
    if (!args->binary && (has_sources(arena, "*.cu") || has_sources(arena, "*.hip")))
        kg_say("no runner with a GPU? Gate spills and occupancy on a plain one: remove the pipeline file, "
               "and run "
               "`kerngate init --binary PATH --build-command COMMAND`");
    return KG_OK;
}

static int run_init(const void *arguments, const kg_strs *operands, kg_error *err) {
    init_arguments *args = &(init_arguments){0};
    *args = *(const init_arguments *)arguments;
    if (!args->binary != !args->build || (args->binary && args->profile))
        return kg_bad_usage(err, "init",
                            "--binary and --build-command go together, in place of --profile-command");
    if (args->binary) {
        args->traces = args->binary;
        args->profile = args->build;
    }
    kg_str service = operands->count ? operands->items[0] : KG_STR("github");
    if (!operands->count && !exists(".github/workflows") &&
        (exists(".gitlab-ci.yml") || file_mentions(".git/config", "gitlab")))
        service = KG_STR("gitlab");
    bool gitlab = kg_str_is(service, "gitlab");
    if (operands->count > 1 || !(gitlab || kg_str_is(service, "github")))
        return kg_bad_usage(err, "init", "name one service: github (also for Gitea) or gitlab");
    if (gitlab ? args->action || args->branch || args->forks : args->source_url != NULL)
        return kg_bad_usage(err, "init", "%s",
                            gitlab ? "--action, --branch and --forks are for github"
                                   : "--source-url is for gitlab");
    if (!args->tarball_url != !args->tarball_sha256)
        return kg_bad_usage(err, "init", "--tarball-url and --tarball-sha256 go together");
    kg_arena arena = {0};
    kg_status status = write_all(&arena, args, gitlab, err);
    kg_arena_free(&arena);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_init = {
    .name = "init",
    .summary = "write a policy and a pipeline file into this repository",
    .usage = "init [github|gitlab] [options]",
    .details =
        "Run it in the repository's top folder. It writes a commented .kerngate.yml and the service's "
        "pipeline files, keeps any file that exists, and lists what is left to do. With no service named, "
        "it goes by the repository's pipeline files and remotes.",
    .examples =
        "kerngate init github --profile-command 'python bench.py' --traces trace.json.gz\n"
        "# With no GPU\n"
        "kerngate init github --build-command 'make libkernels.so' --binary libkernels.so\n"
        "kerngate init gitlab --profile-command 'rocprofv3 --kernel-trace -d prof -- ./app' --traces prof",
    .order = 110,
    .groups = {{options, 0}},
    .arguments_size = sizeof(init_arguments),
    .run = run_init,
};
