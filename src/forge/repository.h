/* The user's git repository, which is only ever read. */
#ifndef KG_FORGE_REPOSITORY_H
#define KG_FORGE_REPOSITORY_H

#include "base/vec.h"
#include "forge/git.h"

typedef struct {
    kg_git git;         /* runs at the top */
    const char *prefix; /* from there to the current folder: empty, or with a slash at its end */
    bool shallow;
    kg_arena *arena; /* has all the text that these functions give */
} kg_repository;

typedef KG_VEC(const char *) kg_commit_ids;

/* Also takes GIT_DIR and its like out of the environment: in a hook, they would lead a build's own git
 * commands to the user's checkout. */
kg_status kg_repository_open(kg_repository *repository, kg_arena *arena, kg_error *err);
kg_status kg_resolve_ref(const kg_repository *repository, const char *ref, const char **commit,
                         kg_error *err);
/* The short id and the subject. */
const char *kg_describe_commit(const kg_repository *repository, const char *commit);
/* NULL when the clone shows none. */
const char *kg_merge_base(const kg_repository *repository, const char *a, const char *b);
/* Adds the commits that `git rev-list WORDS` prints. */
kg_status kg_list_commits(const kg_repository *repository, const char *const *words, kg_commit_ids *commits,
                          kg_error *err);
/* A line of commits from `ancestor` to `descendant`, both included, in which each is a parent of the next.
 * It follows first parents where it can. */
kg_status kg_commit_line(const kg_repository *repository, const char *ancestor, const char *descendant,
                         kg_commit_ids *line, kg_error *err);

#endif
