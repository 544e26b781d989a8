/* The job's checkout, also where git is absent or calls it another user's. */
#ifndef KG_FORGE_CHECKOUT_H
#define KG_FORGE_CHECKOUT_H

#include "forge/git.h"

typedef struct {
    bool exists;        /* without git, the checkout action leaves only the files */
    bool has_git;       /* `git` below can read it */
    const char *head;   /* empty when it is not known */
    const char *prefix; /* the current folder's path in it: empty, or ending in a slash; NULL if unknown */
    const char *workspace;
    kg_git git;
} kg_checkout;

/* `workspace` is the folder that the service gave the job, or empty. */
kg_checkout kg_find_checkout(const char *workspace, double timeout_seconds, kg_arena *arena);
/* What git prints there, without the last line break; NULL when it fails, as it may in a shallow clone. */
const char *kg_ask_checkout(const kg_checkout *checkout, const char *const *words, kg_arena *arena);

#endif
