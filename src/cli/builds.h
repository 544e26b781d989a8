/* Two worktrees of the user's repository, whose builds are kept from one call to the next. */
#ifndef KG_CLI_BUILDS_H
#define KG_CLI_BUILDS_H

#include "forge/worktree.h"

enum { KG_WORKTREES = 2 };

/* Zeroed, it may be closed. */
typedef struct {
    kg_repository repository;
    const char *command; /* builds; NULL: there is nothing to build */
    const char *folder;  /* in the user's cache, for this checkout */
    kg_worktree worktrees[KG_WORKTREES];
    bool locked;
    int lock;
} kg_builds;

/* Opens the repository around the current folder. One program at a time may have its worktrees. */
kg_status kg_builds_open(kg_builds *builds, const char *command, kg_arena *arena, kg_error *err);
/* Makes a worktree hold the commit, or for NULL the user's current files, and builds it unless it already
 * was. *directory is its twin of the current folder. A build that fails is KG_ERR_COMMAND. */
kg_status kg_build_in(kg_builds *builds, size_t which, const char *commit, const char **directory,
                      kg_error *err);
bool kg_builds_have_same_files(const kg_builds *builds);
void kg_builds_close(kg_builds *builds);

#endif
