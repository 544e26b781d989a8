/* A copy of the user's files, as a commit has them or as they are now, with its submodules. It has
 * repositories of its own that borrow the user's objects, so nothing is written to the user's. */
#ifndef KG_FORGE_WORKTREE_H
#define KG_FORGE_WORKTREE_H

#include "forge/repository.h"

/* The top checkout, or a submodule. */
typedef struct {
    const char *path;         /* from the top: empty, or with a slash at its start */
    const char *source, *own; /* the user's git folder, and the worktree's */
    const char *commit, *tree;
} kg_worktree_part;

/* Start with the repository and the folder, which it has to itself. */
typedef struct {
    const kg_repository *repository;
    const char *folder;
    KG_VEC(kg_worktree_part) parts; /* parents first */
} kg_worktree;

/* Where the files are. */
const char *kg_worktree_top(const kg_worktree *worktree);
/* Fills in `parts`, and changes no file yet. A NULL commit means the user's files as they are: tracked, or at
 * least not ignored. */
kg_status kg_worktree_choose(kg_worktree *worktree, const char *commit, kg_error *err);
/* Writes only the files that differ, and leaves what a build added. */
kg_status kg_worktree_check_out(const kg_worktree *worktree, kg_error *err);

#endif
