#include "cli/builds.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/console.h"
#include "cli/user_commands.h"
#include "io/folder.h"
#include "io/output.h"
#include "io/whole_file.h"

enum { MOST_STAMP_BYTES = 64 };

#define TEXT(...) kg_arena_printf(builds->repository.arena, __VA_ARGS__)

static kg_status make_cache_folder(kg_builds *builds, kg_error *err) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || *cache != '/')
        cache = home && *home == '/' ? TEXT("%s/.cache", home) : NULL;
    if (!cache)
        return kg_fail(err, KG_ERR_OUTPUT, NULL, KG_NOWHERE, "set XDG_CACHE_HOME to an absolute path",
                       "there is no home folder to keep the builds in");
    kg_str top = kg_str_of(builds->repository.git.directory);
    builds->folder = TEXT("%s/kerngate/%.*s-%016" PRIx64, cache, KG_FMT(kg_file_name(top)), kg_hash(top));
    if (kg_make_folder(builds->folder, err))
        return kg_fail(err, KG_ERR_OUTPUT, builds->folder, KG_NOWHERE,
                       "set XDG_CACHE_HOME to a folder that this user may write to",
                       "cannot keep the builds there");
    /* The cache may lie inside a checkout, as it does in many CI jobs. */
    return kg_write_file(TEXT("%s/.gitignore", builds->folder), KG_STR("*\n"), err);
}

kg_status kg_builds_open(kg_builds *builds, const char *command, kg_arena *arena, kg_error *err) {
    builds->command = command;
    KG_TRY(kg_repository_open(&builds->repository, arena, err));
    KG_TRY(make_cache_folder(builds, err));
    builds->lock = open(TEXT("%s/lock", builds->folder), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    builds->locked = builds->lock >= 0;
    /* Some cluster file systems have no locks. */
    if (builds->locked && flock(builds->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return kg_fail(err, KG_ERR_OUTPUT, builds->folder, KG_NOWHERE,
                       "let it end first; the two would also disturb each other's times",
                       "another kerngate is using these worktrees");
    for (size_t i = 0; i < KG_WORKTREES; i++)
        builds->worktrees[i] = (kg_worktree){&builds->repository, TEXT("%s/%zu", builds->folder, i + 1)};
    return KG_OK;
}

/* A hash, since a command may hold a secret. */
static kg_str stamp_of(const kg_builds *builds, const char *text) {
    return kg_str_of(TEXT("%016" PRIx64 "\n", kg_hash(kg_str_of(text))));
}

static bool has_stamp(const char *path, kg_str stamp) {
    kg_buf content = {0};
    kg_error absent;
    bool has =
        !kg_read_file(path, MOST_STAMP_BYTES, &content, &absent) && kg_str_equal(kg_buf_str(&content), stamp);
    kg_buf_free(&content);
    return has;
}

static const char *list_parts(const kg_builds *builds, const kg_worktree *worktree, bool with_commits) {
    const char *list = builds->repository.prefix;
    KG_EACH (part, worktree->parts)
        list = TEXT("%s %s %s", list, part->tree, with_commits ? part->commit : "");
    return list;
}

kg_status kg_build_in(kg_builds *builds, size_t which, const char *commit, const char **directory,
                      kg_error *err) {
    kg_worktree *worktree = &builds->worktrees[which];
    const char *what = commit ? kg_describe_commit(&builds->repository, commit) : "the work tree";
    const char *whole = TEXT("%s/.checked-out-for", worktree->folder),
               *built = TEXT("%s/.built", worktree->folder);
    *directory = TEXT("%s/%s", kg_worktree_top(worktree), builds->repository.prefix);

    /* make would keep the objects of other flags, and git the files of a checkout that was cut short. */
    kg_str command = stamp_of(builds, builds->command);
    if (!has_stamp(whole, command))
        kg_remove_folder(worktree->folder);
    KG_TRY(kg_worktree_choose(worktree, commit, err));
    kg_str content = stamp_of(builds, list_parts(builds, worktree, true));
    if (has_stamp(built, content) && kg_is_folder(*directory)) {
        if (builds->command)
            kg_say("%s is built already, in %s", what, *directory);
        return KG_OK;
    }
    unlink(built);
    unlink(whole);
    KG_TRY(kg_worktree_check_out(worktree, err));
    KG_TRY(kg_write_file(whole, command, err));
    if (!kg_is_folder(*directory))
        return kg_fail(err, KG_ERR_COMMAND, NULL, KG_NOWHERE,
                       "run this from a folder that the repository tracks", "%s has no folder %s", what,
                       builds->repository.prefix);
    if (builds->command) {
        kg_say("building %s, in %s", what, *directory);
        KG_TRY(kg_run_user_command(&(kg_user_command){builds->command, "the build", TEXT("for %s", what),
                                                      *directory, .log = TEXT("%s.log", worktree->folder)},
                                   err));
    }
    return kg_write_file(built, content, err);
}

bool kg_builds_have_same_files(const kg_builds *builds) {
    return strcmp(list_parts(builds, &builds->worktrees[0], false),
                  list_parts(builds, &builds->worktrees[1], false)) == 0;
}

void kg_builds_close(kg_builds *builds) {
    if (builds->locked)
        close(builds->lock);
    for (size_t i = 0; i < KG_WORKTREES; i++)
        KG_FREE(builds->worktrees[i].parts);
}
