#include "cli/products.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/word_lists.h"
#include "io/output.h"
#include "io/whole_file.h"

/* A list has a line for each file. */
#define MOST_LIST_BYTES (1u << 30)

static const char *list_path(const kg_worktree *worktree) {
    return kg_arena_printf(worktree->repository->arena, "%s/.products", worktree->folder);
}

static void add_lines(kg_intern *set, kg_str lines) {
    while (lines.len)
        kg_intern_add(set, kg_str_split(&lines, '\n'));
}

static kg_intern known_products(const kg_worktree *worktree) {
    kg_buf list = {0};
    kg_intern products = {0};
    kg_error absent;
    if (!kg_read_file(list_path(worktree), MOST_LIST_BYTES, &list, &absent))
        add_lines(&products, kg_buf_str(&list));
    kg_buf_free(&list);
    return products;
}

/* Links are left out: one may lead to a shared place. */
static void list_files_except(const char *folder, const kg_intern *left_out, kg_buf *out) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        kg_buf path = {0};
        kg_buf_printf(&path, "%s/%s", folder, entry->d_name);
        struct stat about;
        if (!kg_is_one_of(kg_str_of(entry->d_name), ".|..|.git") && lstat(path.data, &about) == 0) {
            if (S_ISDIR(about.st_mode))
                list_files_except(path.data, left_out, out);
            else if (S_ISREG(about.st_mode) && kg_intern_find(left_out, kg_buf_str(&path)) == KG_NO_ID)
                kg_buf_printf(out, "%s\n", path.data);
        }
        kg_buf_free(&path);
    }
    closedir(entries);
}

void kg_products_expect(const kg_worktree *worktree, kg_buf *others) {
    kg_intern products = known_products(worktree);
    list_files_except(kg_worktree_top(worktree), &products, others);
    kg_intern_free(&products);
}

kg_status kg_products_collect(const kg_worktree *worktree, kg_str others, kg_error *err) {
    kg_intern left_out = {0};
    kg_buf list = {0};
    add_lines(&left_out, others);
    list_files_except(kg_worktree_top(worktree), &left_out, &list);
    kg_status status = kg_write_file(list_path(worktree), kg_buf_str(&list), err);
    kg_buf_free(&list);
    kg_intern_free(&left_out);
    return status;
}

bool kg_is_product(const kg_worktree *worktree, const char *path) {
    kg_intern products = known_products(worktree);
    bool found = kg_intern_find(&products, kg_str_of(path)) != KG_NO_ID;
    kg_intern_free(&products);
    return found;
}

void kg_products_mark_unread(const kg_worktree *worktree) {
    static const struct timespec times[2] = {{0}, {.tv_nsec = UTIME_OMIT}};
    kg_intern products = known_products(worktree);
    KG_EACH (path, products.keys)
        utimensat(AT_FDCWD, path->data, times, AT_SYMLINK_NOFOLLOW);
    kg_intern_free(&products);
}

/* Another user's file, as from a build under sudo, could not be marked. */
bool kg_products_were_read(const kg_worktree *worktree) {
    kg_intern products = known_products(worktree);
    uid_t user = geteuid();
    bool read = false;
    KG_EACH (path, products.keys) {
        struct stat about;
        read = read || (lstat(path->data, &about) == 0 && about.st_atime >= about.st_ctime &&
                        (about.st_uid == user || user == 0));
    }
    kg_intern_free(&products);
    return read;
}
