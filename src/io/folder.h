/* Listing folders, and temporary ones. */
#ifndef KG_IO_FOLDER_H
#define KG_IO_FOLDER_H

#include "base/arena.h"
#include "base/vec.h"

bool kg_is_folder(const char *path);
/* What follows the last slash. */
kg_str kg_file_name(kg_str path);
/* What precedes that: nothing, or a folder with its slash. */
kg_str kg_folder_prefix(kg_str path);
/* Orders two NUL-terminated kg_str so that run2 comes before run10. */
int kg_by_name_and_number(const void *left, const void *right);
/* Adds the path of each entry that is not hidden, in that order. */
kg_status kg_list_folder(const char *path, kg_arena *arena, kg_strs *paths, kg_error *err);
/* The same for the paths that are `prefix`, to the letter, and then match `pattern`, in which only * and ?
 * are special. Returns whether there were any. */
bool kg_find_files(kg_str prefix, kg_str pattern, kg_arena *arena, kg_strs *paths);
/* Of something that exists, with no links in it. */
kg_status kg_absolute_path(const char *path, kg_arena *arena, const char **absolute, kg_error *err);
/* A new private folder under TMPDIR, which an interrupt removes too. */
kg_status kg_make_temporary_folder(kg_arena *arena, const char **path, kg_error *err);
/* Removes a folder with its content, following no links. Accepts NULL. */
void kg_remove_folder(const char *path);

#endif
