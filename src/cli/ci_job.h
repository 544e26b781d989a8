/* The CI job that we run in: its service, repository, token and change, from the environment and flags. */
#ifndef KG_CLI_CI_JOB_H
#define KG_CLI_CI_JOB_H

#include "cli/command.h"
#include "library/comment.h"

typedef struct {
    int service; /* 0: from the environment; else a kg_service plus one */
    const char *api_url, *repository, *token_variable, *ca_file;
    size_t number, retries;
    double timeout_seconds, most_wait_seconds;
} kg_ci_flags;

extern const kg_option kg_ci_options[];

typedef struct {
    int place;
    const char *branch;
} kg_history_flags;

extern const kg_option kg_history_options[];
/* NULL when the snapshots are artifacts. */
const char *kg_chosen_history_branch(const kg_history_flags *flags);

typedef struct {
    kg_forge forge;
    kg_change change;
    json_object *event;        /* owns some of the change's text */
    bool may_measure_anything; /* it was started by hand, and its checkout names no commit */
    size_t first_attempt_of;   /* the id of its GitHub workflow run, unless that was run again */
} kg_ci_job;

/* It sends nothing. After a failure the change is still as far as it is known. Close the job also then. */
kg_status kg_ci_job_open(const kg_ci_flags *flags, kg_ci_job *job, kg_error *err);
void kg_ci_job_close(kg_ci_job *job);
bool kg_in_ci_job(const kg_ci_flags *flags);
/* Puts the problem in place of an earlier comment's verdict, if there is one. */
void kg_ci_withdraw_comment(const kg_ci_flags *flags, const kg_comment_options *comment,
                            const kg_error *problem);

#endif
