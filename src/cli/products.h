/* The files that builds made in a worktree, and whether a command reads any. */
#ifndef KG_CLI_PRODUCTS_H
#define KG_CLI_PRODUCTS_H

#include "forge/worktree.h"

/* Lists the files that no build made, the commands' own caches among them. Call it before each build. */
void kg_products_expect(const kg_worktree *worktree, kg_buf *others);
/* After the build, also one that failed: every file but those is a product. */
kg_status kg_products_collect(const kg_worktree *worktree, kg_str others, kg_error *err);
bool kg_is_product(const kg_worktree *worktree, const char *path);

/* Sets their access times back, so that a read shows also under `relatime`. */
void kg_products_mark_unread(const kg_worktree *worktree);
/* Never true on a file system that keeps no access times. */
bool kg_products_were_read(const kg_worktree *worktree);

#endif
