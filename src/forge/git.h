/* The git program. */
#ifndef KG_FORGE_GIT_H
#define KG_FORGE_GIT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

/* Zeroed, it is git as the user would run it here. */
typedef struct {
    const char *directory;      /* to run in */
    const char *const *options; /* go before the subcommand; the list ends with NULL */
    double timeout_seconds;
    const char *const *environment; /* as kg_process has it */
} kg_git;

#define KG_GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Adds its standard output to *output. Unless it exits with 0, KG_ERR_COMMAND with what it said; the caller
 * knows the better fix. */
kg_status kg_git_run(const kg_git *git, const char *const *words, kg_buf *output, kg_error *err);
/* The same, as text without its last line break. */
kg_status kg_git_text(const kg_git *git, const char *const *words, kg_arena *arena, const char **text,
                      kg_error *err);
/* A whole id, as SHA-1 or SHA-256. */
bool kg_is_commit_id(const char *text);

#endif
