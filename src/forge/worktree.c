#include "forge/worktree.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "io/folder.h"
#include "io/output.h"
#include "io/process.h"

#define SUBMODULE_ENTRY "160000 commit "
enum { SHA256_DIGITS = 64 };

/* The user's settings give filters such as LFS, and the remote of a partial clone. These would act on the
 * user's own checkout. */
#define APART                                                                                       \
    "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=", "-c", "core.splitIndex=false", "-c", \
        "core.untrackedCache=false", "-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c",      \
        "maintenance.auto=false"

#define TEXT(...) kg_arena_printf(worktree->repository->arena, __VA_ARGS__)

const char *kg_worktree_top(const kg_worktree *worktree) {
    return TEXT("%s/%.*s", worktree->folder,
                KG_FMT(kg_file_name(kg_str_of(worktree->repository->git.directory))));
}

static const char *users_folder(const kg_worktree *worktree, const kg_worktree_part *part) {
    return TEXT("%s%s", worktree->repository->git.directory, part->path);
}

static kg_status ask(const kg_worktree *worktree, const kg_git *git, const char *const *words,
                     const char **text, kg_error *err) {
    const char *ignored;
    return kg_git_text(git, words, worktree->repository->arena, text ? text : &ignored, err);
}

/* Of a file that git keeps, such as "objects". */
static kg_status find_git_path(const kg_worktree *worktree, const kg_worktree_part *part, const char *name,
                               const char **path, kg_error *err) {
    kg_git git = {users_folder(worktree, part)};
    KG_TRY(ask(worktree, &git, KG_GIT_WORDS("rev-parse", "--git-path", name), path, err));
    *path = **path == '/' ? *path : TEXT("%s/%s", git.directory, *path);
    return KG_OK;
}

/* With its date, by which git knows the entries of an index that it cannot trust. */
static kg_status copy_git_file(const kg_worktree *worktree, const kg_worktree_part *part, const char *name,
                               const char *copy, kg_error *err) {
    const char *path;
    KG_TRY(find_git_path(worktree, part, name, &path, err));
    unlink(copy);
    if (access(path, F_OK) != 0)
        return KG_OK;
    kg_process_end end;
    KG_TRY(kg_process_run(&(kg_process){KG_GIT_WORDS("cp", "-p", path, copy)}, &end, err));
    return end.exit_code
               ? kg_fail(err, KG_ERR_OUTPUT, copy, KG_NOWHERE, "free some disk space", "%s", end.tail)
               : KG_OK;
}

static kg_status make_own_repository(const kg_worktree *worktree, kg_worktree_part *part, kg_error *err) {
    const char *folder =
        TEXT("%s/.repositories/%016" PRIx64, worktree->folder, kg_hash(kg_str_of(part->path)));
    const char *objects, *alternates = TEXT("%s/.git/objects/info/alternates", folder);
    part->own = TEXT("%s/.git", folder);
    if (access(alternates, F_OK) != 0) {
        kg_remove_folder(folder);
        const char *format = strlen(part->commit) == SHA256_DIGITS ? "--object-format=sha256" : NULL;
        KG_TRY(ask(worktree, &(kg_git){0}, KG_GIT_WORDS("init", "--quiet", "--template=", folder, format),
                   NULL, err));
    }
    KG_TRY(find_git_path(worktree, part, "objects", &objects, err));
    return kg_write_file(alternates, kg_str_of(TEXT("%s\n", objects)), err);
}

/* Runs git on the user's repository, but with an index and new objects that are the worktree's. */
static kg_status ask_apart(const kg_worktree *worktree, const kg_worktree_part *part, const char *files,
                           const char *index, const char *const *words, const char **text, kg_error *err) {
    unlink(TEXT("%s/%s.lock", part->own, index)); /* left by a git that was killed */
    kg_git git = {files,
                  KG_GIT_WORDS(APART, "-c", "core.sparseCheckout=false", "--git-dir", part->source,
                               "--work-tree", files),
                  .environment =
                      KG_GIT_WORDS("GIT_OPTIONAL_LOCKS=0", TEXT("GIT_INDEX_FILE=%s/%s", part->own, index),
                                   TEXT("GIT_OBJECT_DIRECTORY=%s/objects", part->own))};
    return ask(worktree, &git, words, text, err);
}

static kg_status store_current_files(const kg_worktree *worktree, kg_worktree_part *part, kg_error *err) {
    const char *files = users_folder(worktree, part);
    KG_TRY(copy_git_file(worktree, part, "index", TEXT("%s/current", part->own), err));
    KG_TRY(ask_apart(worktree, part, files, "current", KG_GIT_WORDS("add", "--all"), NULL, err));
    return ask_apart(worktree, part, files, "current", KG_GIT_WORDS("write-tree"), &part->tree, err);
}

static kg_status add_part(kg_worktree *worktree, const char *path, const char *commit, kg_error *err);

/* One that the user never checked out stays empty, as it is for the user's own build. */
static kg_status add_submodules(kg_worktree *worktree, const kg_worktree_part *part, bool current,
                                kg_error *err) {
    kg_git git = {users_folder(worktree, part),
                  .environment = KG_GIT_WORDS(TEXT("GIT_OBJECT_DIRECTORY=%s/objects", part->own))};
    kg_buf listing = {0};
    kg_status status = kg_git_run(&git, KG_GIT_WORDS("ls-tree", "-r", "-z", part->tree), &listing, err);
    for (kg_str rest = kg_buf_str(&listing); rest.len && !status;) {
        kg_str entry = kg_str_split(&rest, '\0');
        if (!kg_str_take_prefix(&entry, SUBMODULE_ENTRY))
            continue;
        const char *commit = kg_arena_copy(worktree->repository->arena, kg_str_split(&entry, '\t')).data;
        if (access(TEXT("%s/%.*s/.git", git.directory, KG_FMT(entry)), F_OK) == 0)
            status =
                add_part(worktree, TEXT("%s/%.*s", part->path, KG_FMT(entry)), current ? NULL : commit, err);
    }
    kg_buf_free(&listing);
    return status;
}

static kg_status add_part(kg_worktree *worktree, const char *path, const char *commit, kg_error *err) {
    kg_worktree_part part = {path, .commit = commit};
    kg_git git = {users_folder(worktree, &part)};
    KG_TRY(ask(worktree, &git, KG_GIT_WORDS("rev-parse", "--absolute-git-dir"), &part.source, err));
    if (!commit)
        KG_TRY(ask(worktree, &git, KG_GIT_WORDS("rev-parse", "--verify", "HEAD"), &part.commit, err));
    KG_TRY(make_own_repository(worktree, &part, err));
    if (!commit)
        KG_TRY(store_current_files(worktree, &part, err));
    else if (ask(worktree, &git, KG_GIT_WORDS("rev-parse", "--verify", TEXT("%s^{tree}", commit)), &part.tree,
                 err))
        return kg_fail(err, KG_ERR_COMMAND, git.directory, KG_NOWHERE, "fetch that commit there",
                       "it lacks commit %s", commit);
    KG_PUSH(worktree->parts, part);
    return add_submodules(worktree, &part, !commit, err);
}

kg_status kg_worktree_choose(kg_worktree *worktree, const char *commit, kg_error *err) {
    worktree->parts.count = 0;
    return add_part(worktree, "", commit, err);
}

/* A build may ask git for its version. */
static kg_status give_history(const kg_worktree *worktree, const kg_worktree_part *part, const char *files,
                              kg_error *err) {
    KG_TRY(kg_write_file(TEXT("%s/.git", files), kg_str_of(TEXT("gitdir: %s\n", part->own)), err));
    KG_TRY(copy_git_file(worktree, part, "shallow", TEXT("%s/shallow", part->own), err));
    kg_git git = {files, KG_GIT_WORDS(APART, "--git-dir", part->own)};
    KG_TRY(ask(worktree, &git, KG_GIT_WORDS("update-ref", "--no-deref", "HEAD", part->commit), NULL, err));
    kg_error without_tags; /* a partial clone cannot serve them */
    ask(worktree, &git,
        KG_GIT_WORDS("fetch", "--quiet", "--no-recurse-submodules", part->source, "+refs/tags/*:refs/tags/*"),
        NULL, &without_tags);
    return KG_OK;
}

kg_status kg_worktree_check_out(const kg_worktree *worktree, kg_error *err) {
    KG_EACH (part, worktree->parts) {
        const char *files = TEXT("%s%s", kg_worktree_top(worktree), part->path);
        KG_TRY(kg_make_folder(files, err));
        KG_TRY(ask_apart(worktree, part, files, "index",
                         KG_GIT_WORDS("read-tree", "--reset", "-u", part->tree), NULL, err));
        KG_TRY(give_history(worktree, part, files, err));
    }
    return KG_OK;
}
