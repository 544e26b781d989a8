#include "io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "io/interrupt.h"

enum { OPEN_FOLDERS = 16 };

bool kg_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

kg_str kg_file_name(kg_str path) {
    const char *slash = kg_str_last(path, '/');
    return slash ? kg_str_between(slash + 1, path.data + path.len) : path;
}

kg_str kg_folder_prefix(kg_str path) {
    return kg_str_slice(path, 0, path.len - kg_file_name(path).len);
}

static size_t digit_run(const char *text) {
    return strspn(text, "0123456789");
}

int kg_by_name_and_number(const void *left, const void *right) {
    const char *a = ((const kg_str *)left)->data, *b = ((const kg_str *)right)->data;
    for (; *a && *a == *b && digit_run(a) == digit_run(b); a++, b++)
        continue;
    if (digit_run(a) && digit_run(b) && digit_run(a) != digit_run(b))
        return KG_ORDER(digit_run(a), digit_run(b));
    return KG_ORDER((unsigned char)*a, (unsigned char)*b);
}

static void add_quoted(kg_buf *out, kg_str text, const char *special) {
    for (size_t i = 0; i < text.len; i++)
        kg_buf_printf(out, "%s%c", strchr(special, text.data[i]) ? "\\" : "", text.data[i]);
}

bool kg_find_files(kg_str prefix, kg_str pattern, kg_arena *arena, kg_strs *paths) {
    kg_buf quoted = {0};
    add_quoted(&quoted, prefix, "[\\*?");
    add_quoted(&quoted, pattern, "[\\");
    glob_t found = {0};
    size_t first = paths->count;
    if (quoted.len && glob(quoted.data, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            KG_PUSH(*paths, kg_arena_copy(arena, kg_str_of(found.gl_pathv[i])));
    globfree(&found);
    kg_buf_free(&quoted);
    if (paths->count > first)
        kg_sort(paths->items + first, paths->count - first, sizeof *paths->items, kg_by_name_and_number);
    return paths->count > first;
}

kg_status kg_list_folder(const char *path, kg_arena *arena, kg_strs *paths, kg_error *err) {
    DIR *folder = opendir(path);
    int cause = folder ? 0 : errno;
    size_t first = paths->count;
    const char *slash = kg_str_ends(kg_str_of(path), "/") ? "" : "/";
    while (folder) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            cause = errno;
            closedir(folder);
            break;
        }
        if (entry->d_name[0] != '.')
            KG_PUSH(*paths, kg_str_of(kg_arena_printf(arena, "%s%s%s", path, slash, entry->d_name)));
    }
    if (cause)
        return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE, "check that this user may read the folder",
                       "cannot list it: %s", strerror(cause));
    if (paths->count > first)
        kg_sort(paths->items + first, paths->count - first, sizeof *paths->items, kg_by_name_and_number);
    return KG_OK;
}

kg_status kg_absolute_path(const char *path, kg_arena *arena, const char **absolute, kg_error *err) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE, "check that this user may reach it",
                       "cannot find it: %s", strerror(errno));
    *absolute = kg_arena_copy(arena, kg_str_of(resolved)).data;
    return KG_OK;
}

kg_status kg_make_temporary_folder(kg_arena *arena, const char **path, kg_error *err) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char *pattern = (char *)kg_arena_printf(arena, "%s/kerngate-XXXXXX", parent);
    kg_hold_interrupts();
    *path = mkdtemp(pattern);
    if (*path)
        kg_remove_on_interrupt(*path);
    kg_allow_interrupts();
    if (!*path)
        return kg_fail(err, KG_ERR_OUTPUT, parent, KG_NOWHERE,
                       "set TMPDIR to a folder that this user may write to",
                       "cannot make a temporary folder: %s", strerror(errno));
    return KG_OK;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    (void)remove(path); /* what cannot go must not keep the rest */
    return 0;
}

void kg_remove_folder(const char *path) {
    if (!path)
        return;
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    kg_keep_on_interrupt(path);
}
