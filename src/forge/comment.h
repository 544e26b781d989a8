/* The one comment that a gate keeps on a pull request. */
#ifndef KG_FORGE_COMMENT_H
#define KG_FORGE_COMMENT_H

#include "forge/change.h"

typedef struct {
    const char *marker; /* the body's first line */
    kg_str body;
    const char *author; /* the login of a token that cannot ask who it is */
    bool only_update;
} kg_comment;

typedef struct {
    bool created;
    const char *other_author; /* set when the new comment's author is not the one that was looked for */
} kg_comment_outcome;

kg_status kg_comment_post(kg_forge *forge, const kg_change *change, const kg_comment *comment,
                          kg_comment_outcome *outcome, kg_error *err);

#endif
