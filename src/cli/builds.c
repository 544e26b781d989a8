#include "cli/builds.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/console.h"
#include "cli/products.h"
#include "io/folder.h"
#include "io/output.h"
#include "io/whole_file.h"

enum { MOST_STAMP_BYTES = 64 };

#define WHOLE_STAMP ".checked-out-for"
#define BUILT_STAMP ".built"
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
        builds->sides[i].worktree = (kg_worktree){&builds->repository, TEXT("%s/%zu", builds->folder, i + 1)};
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

static const char *directory_of(const kg_builds *builds, const kg_build_side *side) {
    return TEXT("%s/%s", kg_worktree_top(&side->worktree), builds->repository.prefix);
}

static const char *name_of(const kg_builds *builds, const kg_build_side *side) {
    return side->commit ? kg_describe_commit(&builds->repository, side->commit) : "the work tree";
}

static kg_status check_out(kg_builds *builds, const kg_worktree *worktree, kg_error *err) {
    const char *whole = TEXT("%s/" WHOLE_STAMP, worktree->folder);
    unlink(TEXT("%s/" BUILT_STAMP, worktree->folder));
    unlink(whole);
    KG_TRY(kg_worktree_check_out(worktree, err));
    return kg_write_file(whole, stamp_of(builds, builds->command), err);
}

static kg_status run_build(kg_builds *builds, const kg_build_side *side, kg_error *err) {
    const char *what = name_of(builds, side), *directory = directory_of(builds, side);
    kg_say("building %s, in %s", what, directory);
    kg_buf others = {0};
    kg_products_expect(&side->worktree, &others);
    kg_status status =
        kg_run_user_command(&(kg_user_command){builds->command, "the build", TEXT("for %s", what), directory,
                                               .log = TEXT("%s.log", side->worktree.folder)},
                            err);
    kg_error later;
    kg_status listed = kg_products_collect(&side->worktree, kg_buf_str(&others), status ? &later : err);
    kg_buf_free(&others);
    return status ? status : listed;
}

static kg_status build(kg_builds *builds, const kg_build_side *side, kg_error *err) {
    builds->installed = NULL;
    KG_TRY(check_out(builds, &side->worktree, err));
    if (!kg_is_folder(directory_of(builds, side)))
        return kg_fail(err, KG_ERR_COMMAND, NULL, KG_NOWHERE,
                       "run this from a folder that the repository tracks", "%s has no folder %s",
                       name_of(builds, side), builds->repository.prefix);
    KG_TRY(builds->command ? run_build(builds, side, err) : KG_OK);
    builds->installed = side;
    return kg_write_file(TEXT("%s/" BUILT_STAMP, side->worktree.folder),
                         stamp_of(builds, list_parts(builds, &side->worktree, true)), err);
}

kg_status kg_build_in(kg_builds *builds, size_t which, const char *commit, kg_error *err) {
    kg_build_side *side = &builds->sides[which];
    kg_worktree *worktree = &side->worktree;
    side->commit = commit;
    side->reads_own_build = false;
    /* make would keep the objects of other flags, and git the files of a checkout that was cut short. */
    if (!has_stamp(TEXT("%s/" WHOLE_STAMP, worktree->folder), stamp_of(builds, builds->command)))
        kg_remove_folder(worktree->folder);
    kg_status status = kg_worktree_choose(worktree, commit, err);
    if (status) {
        worktree->parts.count = 0;
        return status;
    }
    kg_str content = stamp_of(builds, list_parts(builds, worktree, true));
    if (builds->shared || !has_stamp(TEXT("%s/" BUILT_STAMP, worktree->folder), content) ||
        !kg_is_folder(directory_of(builds, side)))
        return build(builds, side, err);
    if (builds->command)
        kg_say("%s is built already, in %s", name_of(builds, side), directory_of(builds, side));
    return KG_OK;
}

/* Only the last worktree can have the objects of the user's current files, so the first side moves in there.
 */
static kg_status share_worktree(kg_builds *builds, const char *reason, kg_error *err) {
    kg_say("%s, so each side is built again before its turn", reason);
    kg_build_side *guest = &builds->sides[0], *host = &builds->sides[KG_WORKTREES - 1];
    builds->shared = true;
    builds->installed = NULL;
    if (!host->worktree.parts.count) {
        host->worktree.folder = guest->worktree.folder;
        return KG_OK;
    }
    guest->worktree.folder = host->worktree.folder;
    if (!guest->worktree.parts.count)
        return KG_OK;
    /* This dates the files that differ, whichever side is built next, so that make installs it. */
    KG_TRY(kg_worktree_choose(&guest->worktree, guest->commit, err));
    return check_out(builds, &guest->worktree, err);
}

/* Then every side would be the same program, however often it is built. */
static kg_status refuse_users_build(const kg_builds *builds, const kg_build_side *side, const char *line,
                                    kg_error *err) {
    const char *top = TEXT("%s/", builds->repository.git.directory);
    for (const char *path = strstr(line, top); path; path = strstr(path + 1, top)) {
        const char *name = path + strlen(top);
        int len = (int)strcspn(name, KG_WORD_ENDS);
        if (kg_is_product(&side->worktree, TEXT("%s/%.*s", kg_worktree_top(&side->worktree), len, name)))
            return kg_fail(
                err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                "give its path from the current folder, since the command runs in each worktree",
                "the command uses %.*s from your own checkout, and not the one that was just built", len,
                name);
    }
    return KG_OK;
}

/* Python would import the project from where it is installed, often the user's checkout, on every side. Its
 * sources go first, unless a build may have installed more than they hold. NULL when there is nothing to set.
 */
static const char *python_path(const kg_builds *builds, const kg_build_side *side) {
    if (builds->command && (kg_names_an_install(builds->command) || !strstr(builds->command, "build_ext")))
        return NULL;
    const char *top = kg_worktree_top(&side->worktree), *path = getenv("PYTHONPATH");
    const char *const roots[] = {top, TEXT("%s/python", top), directory_of(builds, side)};
    bool found = false;
    for (size_t i = 0; i < KG_COUNT(roots); i++) {
        if (access(TEXT("%s/pyproject.toml", roots[i]), F_OK) != 0 &&
            access(TEXT("%s/setup.py", roots[i]), F_OK) != 0)
            continue;
        path = TEXT("%s/src:%s%s%s", roots[i], roots[i], path && *path ? ":" : "", path ? path : "");
        found = true;
    }
    return found ? TEXT("PYTHONPATH=%s", path) : NULL;
}

static kg_status record(kg_builds *builds, const kg_build_side *side, kg_user_command command,
                        const char *folder, kg_str *recording, kg_error *err) {
    KG_TRY(builds->shared && builds->installed != side ? build(builds, side, err) : KG_OK);
    const char *const environment[] = {python_path(builds, side), NULL};
    command.directory = directory_of(builds, side);
    command.environment = environment;
    return kg_record_to(&command, folder, builds->repository.arena, recording, err);
}

kg_status kg_record_in(kg_builds *builds, size_t which, kg_user_command command, const char *folder,
                       kg_str *recording, kg_error *err) {
    kg_build_side *side = &builds->sides[which];
    /* Such a build may keep a benchmark in the worktree, and install the library that it loads. */
    if (builds->command && !builds->shared && kg_names_an_install(builds->command))
        KG_TRY(share_worktree(builds, "the build installs", err));
    if (!builds->command || builds->shared || side->reads_own_build)
        return record(builds, side, command, folder, recording, err);

    kg_error problem;
    kg_products_mark_unread(&side->worktree);
    kg_status status = record(builds, side, command, folder, recording, &problem);
    side->reads_own_build = kg_products_were_read(&side->worktree);
    if (side->reads_own_build || (status && builds->installed == side)) {
        if (status)
            *err = problem;
        return status;
    }
    KG_TRY(refuse_users_build(builds, side, command.line, err));
    KG_TRY(
        share_worktree(builds, "the command was not seen to read what the build made in its worktree", err));
    kg_remove_folder(folder);
    return record(builds, side, command, folder, recording, err);
}

bool kg_builds_have_same_files(const kg_builds *builds) {
    return strcmp(list_parts(builds, &builds->sides[0].worktree, false),
                  list_parts(builds, &builds->sides[1].worktree, false)) == 0;
}

void kg_builds_close(kg_builds *builds) {
    if (builds->locked)
        close(builds->lock);
    for (size_t i = 0; i < KG_WORKTREES; i++)
        KG_FREE(builds->sides[i].worktree.parts);
}
