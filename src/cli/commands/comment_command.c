#include "cli/ci_job.h"
#include "cli/console.h"
#include "cli/options.h"
#include "forge/comment_body.h"
#include "io/whole_file.h"
#include "report/escape.h"

#define MOST_REPORT_BYTES (64u << 20)

typedef struct {
    const char *markdown;
    bool dry_run;
    kg_comment_options comment;
    kg_ci_flags ci;
} comment_arguments;

static const kg_option options[] = {
    {"markdown", "FILE", KG_OPTION_PATH, offsetof(comment_arguments, markdown), NULL,
     "The report, as `check --markdown` wrote it; - is standard input."},
    {"id", "NAME", KG_OPTION_TEXT, offsetof(comment_arguments, comment.id), NULL,
     "Gives each job of a matrix a comment of its own."},
    {"untrusted", NULL, KG_OPTION_FLAG, offsetof(comment_arguments, comment.untrusted), NULL,
     "The report comes from a fork's run: disarm its links, images, mentions and HTML."},
    {"author", "LOGIN", KG_OPTION_TEXT, offsetof(comment_arguments, comment.author), KG_JOB_TOKEN_AUTHOR,
     "Whom a GitHub app's token posts as, since it cannot ask."},
    {"dry-run", NULL, KG_OPTION_FLAG, offsetof(comment_arguments, dry_run), NULL,
     "Print the comment and where it would go, and send nothing."},
    {0},
};

static kg_status read_report(const char *path, kg_buf *report, kg_error *err) {
    KG_TRY(kg_read_file(path, MOST_REPORT_BYTES, report, err));
    if (!kg_str_trim(kg_buf_str(report)).len)
        return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE,
                       "write it with `kerngate check --markdown FILE`", "the report is empty");
    return KG_OK;
}

static kg_status show_comment(kg_ci_job *job, const kg_comment_options *comment, kg_str report,
                              kg_error *err) {
    kg_forge *forge = &job->forge;
    kg_say("would comment on %s of %s, on %s at %s",
           job->change.number ? kg_change_name(forge, &job->change)
                              : "this commit's pull request, if there is one,",
           forge->repository, kg_service_name(forge->service), forge->api.whole);
    kg_buf whole = {0}, shown = {0};
    kg_report_as_comment(forge, comment, report, &whole);
    for (kg_str body = kg_buf_str(&whole); body.len;) {
        kg_escape_terminal(&shown, kg_str_split(&body, '\n'));
        kg_buf_char(&shown, '\n');
    }
    kg_status status = kg_print(kg_buf_str(&shown), err);
    kg_buf_free(&whole);
    kg_buf_free(&shown);
    return status;
}

/* The earlier run's verdict must not pass for this one's. */
static void refuse(const void *arguments, const kg_strs *operands, const kg_error *err) {
    (void)operands;
    const comment_arguments *args = arguments;
    if (!args->dry_run && err->code != KG_ERR_COMMAND)
        kg_ci_withdraw_comment(&args->ci, &args->comment, err);
}

static int run_comment(const void *arguments, const kg_strs *operands, kg_error *err) {
    const comment_arguments *args = arguments;
    kg_buf report = {0};
    kg_ci_job job = {0};
    kg_status status = KG_OK;
    if (operands->count || !args->markdown)
        status = kg_fail_usage(err, "comment", "name the report as --markdown FILE");
    else if (kg_str_of(args->comment.id).len > KG_MAX_COMMENT_ID_BYTES)
        status = kg_fail_usage(err, "comment", "--id is longer than %d bytes", KG_MAX_COMMENT_ID_BYTES);
    status = status ? status : kg_ci_job_open(&args->ci, &job, err);
    status = status ? status : read_report(args->markdown, &report, err);
    if (status)
        refuse(args, operands, err);
    else if (args->dry_run)
        status = show_comment(&job, &args->comment, kg_buf_str(&report), err);
    else
        status = kg_post_report(&job.forge, &job.change, &args->comment, kg_buf_str(&report),
                                &kg_console_listener, err);
    kg_ci_job_close(&job);
    kg_buf_free(&report);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_comment = {
    .name = "comment",
    .summary = "create or update the pull request's comment",
    .usage = "comment --markdown FILE [--id NAME]",
    .details = "The service, the pull request and the token come from the CI job's environment. It exits "
               "with 2 when it cannot post.",
    .examples = "kerngate comment --markdown summary.md\n"
                "# One comment for each job of a matrix\n"
                "kerngate comment --markdown summary.md --id mi300\n"
                "# See what would be posted\n"
                "kerngate comment --markdown summary.md --dry-run",
    .order = 100,
    .groups = {{options, 0}, {kg_ci_options, offsetof(comment_arguments, ci)}},
    .arguments_size = sizeof(comment_arguments),
    .run = run_comment,
    .refuse = refuse,
};
