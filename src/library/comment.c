#include "library/comment.h"

#include "forge/comment.h"
#include "forge/comment_body.h"
#include "report/escape.h"
#include "report/problem.h"

static const char *marker_of(kg_forge *forge, const kg_comment_options *options) {
    return kg_comment_marker(&forge->arena, options->id ? options->id : "");
}

void kg_report_as_comment(kg_forge *forge, const kg_comment_options *options, kg_str report, kg_buf *body) {
    kg_comment_body(body, forge, marker_of(forge, options), report, options->untrusted);
}

static kg_status send_report(kg_forge *forge, kg_change *change, const kg_comment_options *options,
                             kg_str report, bool only_update, kg_comment_outcome *outcome, kg_error *err) {
    if (kg_str_of(options->id).len > KG_MAX_COMMENT_ID_BYTES)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give a shorter one",
                       "--id is longer than %d bytes", KG_MAX_COMMENT_ID_BYTES);
    KG_TRY(kg_change_find_number(forge, change, err));
    kg_buf body = {0};
    kg_report_as_comment(forge, options, report, &body);
    kg_comment comment = {marker_of(forge, options), kg_buf_str(&body),
                          options->author ? options->author : KG_JOB_TOKEN_AUTHOR, only_update};
    kg_status status = kg_comment_post(forge, change, &comment, outcome, err);
    kg_buf_free(&body);
    return status;
}

kg_status kg_post_report(kg_forge *forge, kg_change *change, const kg_comment_options *options, kg_str report,
                         const kg_listener *listener, kg_error *err) {
    kg_comment_outcome outcome;
    KG_TRY(send_report(forge, change, options, report, false, &outcome, err));
    listener->say("%s the comment on %s", outcome.created ? "created" : "updated",
                  kg_change_name(forge, change));
    if (outcome.other_author)
        listener->say(
            "warning: this token posts as '%s'; give that as --author, or each run will add a comment",
            outcome.other_author);
    return KG_OK;
}

void kg_withdraw_comment(kg_forge *forge, kg_change *change, const kg_comment_options *options,
                         kg_str report) {
    size_t retries = forge->retries;
    kg_comment_outcome outcome;
    kg_error ignored;
    forge->retries = 0;
    send_report(forge, change, options, report, true, &outcome, &ignored);
    forge->retries = retries;
}

void kg_write_plain_summary(const char *heading, kg_str lines, kg_buf *out) {
    kg_buf_printf(out, "### kerngate: %s\n", heading);
    while (lines.len) {
        kg_buf_char(out, '\n');
        kg_escape_markdown(out, kg_str_split(&lines, '\n'), false);
        kg_buf_char(out, '\n');
    }
}

void kg_summarise_error(const kg_error *problem, kg_buf *out) {
    kg_buf text = {0};
    kg_describe_error(&text, problem);
    kg_buf_printf(&text, "\nFix: %s", problem->fix);
    kg_write_plain_summary("cannot judge", kg_buf_str(&text), out);
    kg_buf_free(&text);
}
