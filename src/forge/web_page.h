/* Where a browser finds the repository's commits. */
#ifndef KG_FORGE_WEB_PAGE_H
#define KG_FORGE_WEB_PAGE_H

#include "base/arena.h"

/* The address that a commit's id is appended to, without any credentials; NULL unless it is a web address.
 * `repository` is its page or a git remote. For NULL, it is the CI job's, or else that of `origin`. */
const char *kg_commit_page_prefix(kg_arena *arena, const char *repository);

#endif
