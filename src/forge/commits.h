/* The repository's history: from the checkout where that is enough, else from the service. */
#ifndef KG_FORGE_COMMITS_H
#define KG_FORGE_COMMITS_H

#include "base/vec.h"
#include "forge/change.h"

typedef struct {
    const char *id, *parents[2]; /* a missing parent is empty */
    int64_t date;                /* when it was committed; 0 if unknown */
} kg_commit;

/* The commits seen so far. Zeroed at first; release with KG_FREE. */
typedef KG_VEC(kg_commit) kg_commits;

typedef struct {
    const char *commit; /* empty when the change is the repository's first commit */
    const char *role;   /* such as "the merge base" */
} kg_base;

kg_status kg_commit_look_up(kg_forge *forge, kg_commits *known, const char *id, kg_commit *out,
                            kg_error *err);
/* A run that was started for a branch may check out something else, which is then the change. */
void kg_follow_checkout(kg_forge *forge, kg_change *change, bool is_push);
/* The commit of the target branch that differs from what was measured by the change alone. */
kg_status kg_find_base(kg_forge *forge, kg_commits *known, const kg_change *change, kg_base *base,
                       kg_error *err);
bool kg_is_path_below(const char *path);
/* `path` lies below the current folder. *exists is false when the commit has no such file. */
kg_status kg_read_file_at(kg_forge *forge, const char *commit, const char *path, kg_buf *content,
                          bool *exists, kg_error *err);
/* The same for a path from the repository's top. */
kg_status kg_read_file_from_top(kg_forge *forge, const char *commit, const char *path, kg_buf *content,
                                bool *exists, kg_error *err);

#endif
