/* A shell command of the user's, which builds, or records to {out}. */
#ifndef KG_CLI_USER_COMMANDS_H
#define KG_CLI_USER_COMMANDS_H

#include "base/arena.h"
#include "base/error.h"
#include "cli/shell_line.h"

typedef struct {
    const char *line;
    /* Messages say "NAME failed WHEN". They never quote the line, which may hold a secret. */
    const char *name;               /* such as "the candidate command" */
    const char *when;               /* such as "in round 3" */
    const char *directory;          /* NULL: the current one */
    double timeout_seconds;         /* 0: none */
    const char *log;                /* a file for all that it prints; or NULL */
    const char *const *environment; /* as kg_process has it */
} kg_user_command;

/* KG_ERR_COMMAND, with the end of its output, unless it exits with 0 in time. */
kg_status kg_run_user_command(const kg_user_command *command, kg_error *err);
/* The same, with {out} a new path in `folder`, which is made here and must be the recording's own.
 * *recording is the path to load: the one file or folder that the command wrote, or else `folder`. */
kg_status kg_record_to(const kg_user_command *command, const char *folder, kg_arena *arena, kg_str *recording,
                       kg_error *err);

#endif
