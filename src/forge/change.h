/* The change that a CI job is about: a pull request, a merge request or a push. */
#ifndef KG_FORGE_CHANGE_H
#define KG_FORGE_CHANGE_H

#include "forge/forge.h"

/* What is not known is 0 or empty, never NULL. */
typedef struct {
    size_t number;
    const char *commit;      /* what the job checked out; on GitHub often a trial merge */
    const char *head_commit; /* the author's own */
    const char *head_branch, *target_branch;
    const char *base_commit; /* the commit to compare with, where the service says so */
    /* Set when the job reports on another run, whose word for the number cannot be trusted. */
    const char *head_owner;
    const char *started_at; /* the commit of the run itself, when the job checked out another */
    const char *default_branch;
    const char *pipeline_file; /* that defines the job, from the repository's top */
    bool in_child_pipeline;    /* GitLab lists those apart */
} kg_change;

/* Whether it is a build of the target branch itself, such as a push to it. */
bool kg_change_is_on_target(const kg_change *change);
/* "pull request #7" or "merge request !7". */
const char *kg_change_name(kg_forge *forge, const kg_change *change);
/* Settles change->number: looks for the open request of the head commit, or checks the given one. */
kg_status kg_change_find_number(kg_forge *forge, kg_change *change, kg_error *err);

#endif
