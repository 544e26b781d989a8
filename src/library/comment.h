/* A report, as the comment of a pull request. */
#ifndef KG_LIBRARY_COMMENT_H
#define KG_LIBRARY_COMMENT_H

#include "forge/change.h"
#include "library/listener.h"

#define KG_JOB_TOKEN_AUTHOR "github-actions[bot]"

typedef struct {
    const char *id, *author; /* either may be NULL */
    bool untrusted;
} kg_comment_options;

void kg_report_as_comment(kg_forge *forge, const kg_comment_options *options, kg_str report, kg_buf *body);
kg_status kg_post_report(kg_forge *forge, kg_change *change, const kg_comment_options *options, kg_str report,
                         const kg_listener *listener, kg_error *err);
/* Puts the report in place of an earlier comment's verdict. It starts no comment, waits for nothing, and
 * tells of no failure, since the caller has its own to tell or will post again. */
void kg_withdraw_comment(kg_forge *forge, kg_change *change, const kg_comment_options *options,
                         kg_str report);

/* Markdown for when nothing was judged. `lines` are text. */
void kg_write_plain_summary(const char *heading, kg_str lines, kg_buf *out);
void kg_summarise_error(const kg_error *problem, kg_buf *out);

#endif
