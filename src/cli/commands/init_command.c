#include <sys/stat.h>

#include "cli/console.h"
#include "cli/init/proposal.h"
#include "cli/options.h"
#include "cli/policy_file.h"
#include "forge/payload.h"
#include "ingest/folders/file_names.h"
#include "io/output.h"
#include "io/whole_file.h"

#define PLACEHOLDER_ACTION "OWNER/kerngate@REF"
#define PLACEHOLDER_SOURCE "SOURCE-URL"

extern const char kg_asset_starter_policy_yml[], kg_asset_github_workflow_yml[],
    kg_asset_github_forks_workflow_yml[], kg_asset_gitlab_pipeline_yml[], kg_asset_gitlab_template_yml[];

typedef struct {
    kg_wishes wishes;
    const char *action, *branch, *source_url, *tarball_url, *tarball_sha256;
    bool forks;
} init_arguments;

#define AT(field) offsetof(init_arguments, field)
static const kg_option options[] = {
    {"gate", KG_GATE_KINDS, KG_OPTION_CHOICE, AT(wishes.kind), NULL,
     "Traces against a stored baseline, both builds in turns, compiled kernels, or a benchmark suite."},
    {"build-command", "COMMAND", KG_OPTION_TEXT, AT(wishes.build), NULL,
     "The command that builds your code."},
    {"profile-command", "COMMAND", KG_OPTION_TEXT, AT(wishes.profile), NULL,
     "The command that profiles your workload, to {out}."},
    {"traces", "PATH", KG_OPTION_PATH, AT(wishes.traces), NULL,
     "The file, folder or glob that it writes if it has no {out} (default: trace.json.gz)."},
    {"binary", "PATH", KG_OPTION_PATH, AT(wishes.binary), NULL,
     "Gate the kernels in this library or build folder. That needs no GPU."},
    {"runner", "LABEL", KG_OPTION_TEXT, AT(wishes.runner), NULL, "The label or tag of the runner."},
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

typedef struct {
    const char *name, *value;
} field;

/* Writing the files of one gate. */
typedef struct {
    const init_arguments *args;
    kg_arena arena;
    kg_pipelines pipelines;
    kg_proposal gate;
    bool beside; /* the project has a GitLab pipeline of its own */
} writing;

/* As a JSON string, which YAML reads alike. NULL stays NULL. */
static const char *quoted(writing *self, const char *before, const char *text, const char *after) {
    return text ? kg_payload_quote(&self->arena,
                                   kg_str_of(kg_arena_printf(&self->arena, "%s%s%s", before, text, after)))
                : NULL;
}

static const char *when(bool wanted) {
    return wanted ? "" : NULL;
}

/* One input for each flag that says where kerngate comes from. */
static void add_install_inputs(writing *self, kg_buf *out, kg_str indent) {
    const field inputs[] = {{"source-url", self->args->source_url},
                            {"tarball-url", self->args->tarball_url},
                            {"tarball-sha256", self->args->tarball_sha256}};
    for (size_t i = 0; i < KG_COUNT(inputs); i++)
        if (inputs[i].value)
            kg_buf_printf(out, "%.*s%s: %s\n", KG_FMT(indent), inputs[i].name,
                          quoted(self, "", inputs[i].value, ""));
}

/* Fills in each @NAME@. A line with a field that has no value is left out. */
static void add_line(kg_buf *out, kg_str line, const field *fields, size_t count) {
    size_t start = out->len;
    while (line.len) {
        const field *each = fields;
        while (each < fields + count && !kg_str_take_prefix(&line, each->name))
            each++;
        if (each == fields + count) {
            kg_buf_char(out, line.data[0]);
            line = kg_str_slice(line, 1, line.len);
        } else if (each->value) {
            kg_buf_add(out, kg_str_of(each->value));
        } else {
            if (out->len > start)
                kg_buf_set_len(out, start);
            return;
        }
    }
    kg_buf_char(out, '\n');
}

static const char *fill_in(writing *self, const char *pattern) {
    const init_arguments *args = self->args;
    const kg_proposal *gate = &self->gate;
    const char *build_end = gate->build && strpbrk(gate->build, "#\n") ? "\n)" : " )";
    const field fields[] = {
        {"@STORED@", when(!gate->in_turns)},
        {"@TURNS@", when(gate->in_turns)},
        {"@TIMED@", when(!gate->in_turns && gate->kind != KG_GATE_COMPILED)},
        {"@IN_IMAGE@", when(gate->image)},
        {"@PERF@", when(gate->uses_perf)},
        {"@BUILDS@", when(gate->build)},
        {"@SUBMODULES@", when(exists(".gitmodules"))},
        {"@CHECKOUT_INPUTS@", when(gate->in_turns || exists(".gitmodules"))},
        {"@BRANCH_PIPELINES@", when(self->beside && !self->pipelines.has_merge_request_pipelines)},
        {"@RUNS_ON@", gate->runner             ? gate->runner
                      : gate->needs_own_runner ? "self-hosted"
                                               : "ubuntu-latest"},
        {"@TAGS@", gate->runner},
        {"@STAGE@", quoted(self, "", self->pipelines.stage, "")},
        {"@IMAGE@", quoted(self, "", gate->image, "")},
        {"@PACKAGES@", gate->packages},
        {"@BUILD@", quoted(self, "", gate->build, "")},
        /* GitLab goes on after a failure in the middle of `a && b`, but not after that of a subshell. */
        {"@BUILD_ALONE@", quoted(self, "( ", gate->build, build_end)},
        {"@BASE_BUILD@", quoted(self, "( cd .kerngate-base || exit; ", gate->build, build_end)},
        {"@COMMAND@", quoted(self, "", gate->command, "")},
        {"@BASE_COMMAND@", quoted(self, "cd .kerngate-base || exit; ", gate->command, "")},
        {"@TRACES@", quoted(self, "", gate->traces, "")},
        {"@ACTION@", args->action ? quoted(self, "", args->action, "")
                                  : PLACEHOLDER_ACTION
                         "  # a placeholder: name the repository that holds kerngate"},
        {"@BRANCHES@", args->branch ? quoted(self, "", args->branch, "") : "main, master"},
    };
    kg_buf out = {0};
    for (kg_str rest = kg_str_of(pattern); rest.len;) {
        kg_str line = kg_str_split(&rest, '\n');
        if (kg_str_take_suffix(&line, "@INSTALL@"))
            add_install_inputs(self, &out, line);
        else
            add_line(&out, line, fields, KG_COUNT(fields));
    }
    const char *text = kg_arena_copy(&self->arena, kg_buf_str(&out)).data;
    kg_buf_free(&out);
    return text;
}

static kg_status write_github(writing *self, kg_error *err) {
    const init_arguments *args = self->args;
    KG_TRY(write_new(&self->arena, ".github/workflows/kerngate.yml",
                     fill_in(self, kg_asset_github_workflow_yml), err));
    if (args->forks)
        KG_TRY(write_new(&self->arena, ".github/workflows/kerngate-comment.yml",
                         fill_in(self, kg_asset_github_forks_workflow_yml), err));
    if (!args->action || strcmp(args->action, PLACEHOLDER_ACTION) == 0)
        kg_say("next: replace " PLACEHOLDER_ACTION " with the repository that holds kerngate");
    return KG_OK;
}

static kg_status write_gitlab(writing *self, kg_error *err) {
    const init_arguments *args = self->args;
    self->beside = exists(".gitlab-ci.yml") && !file_mentions(".gitlab-ci.yml", ".gitlab/kerngate.yml");
    const char *path = self->beside ? ".gitlab/kerngate-pipeline.yml" : ".gitlab-ci.yml";
    KG_TRY(write_new(&self->arena, ".gitlab/kerngate.yml", kg_asset_gitlab_template_yml, err));
    KG_TRY(write_new(&self->arena, path, fill_in(self, kg_asset_gitlab_pipeline_yml), err));
    if (self->beside)
        kg_say("next: add `- local: %s` under `include:` in .gitlab-ci.yml", path);
    if (kg_str_is(kg_str_of(args->source_url), PLACEHOLDER_SOURCE))
        kg_say("next: replace " PLACEHOLDER_SOURCE " with the repository that holds kerngate");
    if (!args->source_url && !args->tarball_url)
        kg_say("next: use an image that has kerngate, or add the input source-url or tarball-url");
    kg_say("next: for the comment, add the CI/CD variable GITLAB_TOKEN (scope api, masked, not protected)");
    if (!self->gate.in_turns)
        kg_say("next: on GitLab Free the baseline needs that token too, or the input `history: branch`");
    return KG_OK;
}

static void offer_gates(const kg_proposal *gate) {
    static const char *const kinds[][2] = {
        [KG_GATE_TRACES] = {"traces", "a profiler's traces against a stored baseline, on a GPU runner"},
        [KG_GATE_TURNS] = {"turns", "both builds in turns, on any runner"},
        [KG_GATE_COMPILED] = {"compiled", "compiled kernels' registers, spills and occupancy, with no GPU"},
        [KG_GATE_SUITE] = {"suite", "the results of a benchmark suite"},
    };
    kg_say("this gate judges %s: %s", kinds[gate->kind][1], gate->reason);
    for (kg_gate_kind kind = KG_GATE_TRACES; kind <= KG_GATE_SUITE; kind++)
        if (kind != gate->kind)
            kg_say("or: --gate %s, for %s", kinds[kind][0], kinds[kind][1]);
}

static kg_status write_all(writing *self, bool gitlab, kg_error *err) {
    kg_arena *arena = &self->arena;
    kg_survey survey = kg_survey_project(arena);
    self->pipelines = kg_read_pipelines(arena, gitlab);
    self->gate = kg_propose_gate(arena, &self->args->wishes, &survey, &self->pipelines);
    const kg_proposal *gate = &self->gate;
    offer_gates(gate);
    const char *policy = kg_arena_printf(
        arena, "# When kerngate fails a change. These are its defaults; keep what you change.%s",
        strchr(kg_asset_starter_policy_yml, '\n'));
    if (kg_default_policy_path())
        kg_say("kept %s, which exists", kg_default_policy_path());
    else
        KG_TRY(write_new(arena, KG_DEFAULT_POLICY, policy, err));
    KG_TRY((gitlab ? write_gitlab : write_github)(self, err));
    if (gate->lacks_command)
        kg_say("next: put your own command in the pipeline; it must write to {out}");
    if (gate->traces)
        kg_say("next: see that the build leaves its kernels in %s", gate->traces);
    kg_say("next: in the pipeline, %s the steps that install and build your code",
           gate->runner || (!gate->needs_own_runner && (gate->in_turns || gate->traces))
               ? "check"
               : "choose the runner, and check");
    kg_say("next: merge these files%s",
           gate->in_turns ? "" : "; the default branch's first run stores the baseline");
    return KG_OK;
}

static int run_init(const void *arguments, const kg_strs *operands, kg_error *err) {
    const init_arguments *args = arguments;
    const kg_wishes *wishes = &args->wishes;
    if ((wishes->binary || wishes->kind == KG_GATE_COMPILED) &&
        (wishes->profile || (wishes->kind != KG_GATE_AUTO && wishes->kind != KG_GATE_COMPILED)))
        return kg_bad_usage(err, "init",
                            "--binary is for the gate on compiled kernels, which runs no --profile-command");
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
    writing self = {args};
    kg_status status = write_all(&self, gitlab, err);
    kg_arena_free(&self.arena);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_init = {
    .name = "init",
    .summary = "write a policy and a pipeline file into this repository",
    .usage = "init [github|gitlab] [options]",
    .details = "Run it in the repository's top folder. It chooses a gate by the sources and the runners, and "
               "says why. It keeps any file that exists.",
    .examples = "kerngate init github --profile-command 'python bench.py {out}' --runner gpu\n"
                "# With no GPU\n"
                "kerngate init github --build-command 'make libkernels.so' --binary libkernels.so\n"
                "kerngate init gitlab --gate turns --build-command make --profile-command 'perf record -o "
                "{out} ./bench'",
    .order = 110,
    .groups = {{options, 0}},
    .arguments_size = sizeof(init_arguments),
    .run = run_init,
};
