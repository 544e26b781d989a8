/* Two worktrees of the user's repository, whose builds are kept from one call to the next.
 *
 * A build may put the program elsewhere, as `pip install` does, where each side's would replace the other's.
 * The sides then share one worktree, and each is checked out and built before its turn, as a user who
 * switches branches would do it. */
#ifndef KG_CLI_BUILDS_H
#define KG_CLI_BUILDS_H

#include "cli/user_commands.h"
#include "forge/worktree.h"

enum { KG_WORKTREES = 2 };

typedef struct {
    kg_worktree worktree;
    const char *commit;   /* NULL: the user's current files */
    bool reads_own_build; /* a command was seen to */
} kg_build_side;

/* Zeroed, it may be closed. */
typedef struct {
    kg_repository repository;
    const char *command; /* builds; NULL: there is nothing to build */
    const char *folder;  /* in the user's cache, for this checkout */
    kg_build_side sides[KG_WORKTREES];
    bool shared;                    /* the sides have one worktree */
    const kg_build_side *installed; /* the one whose build ran last, in this call; or NULL */
    bool locked;
    int lock;
} kg_builds;

/* Opens the repository around the current folder. One program at a time may have its worktrees. */
kg_status kg_builds_open(kg_builds *builds, const char *command, kg_arena *arena, kg_error *err);
/* Makes a worktree hold the commit, or for NULL the user's current files, and builds it unless it already
 * was. A build that fails is KG_ERR_COMMAND. */
kg_status kg_build_in(kg_builds *builds, size_t which, const char *commit, kg_error *err);
/* As kg_record_to, in that worktree's twin of the current folder, and with that side's build in place. */
kg_status kg_record_in(kg_builds *builds, size_t which, kg_user_command command, const char *folder,
                       kg_str *recording, kg_error *err);
bool kg_builds_have_same_files(const kg_builds *builds);
void kg_builds_close(kg_builds *builds);

#endif
