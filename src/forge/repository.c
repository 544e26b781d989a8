#include "forge/repository.h"

#include "base/intern.h"
#include "io/process.h"

/* NULL when git fails. */
static const char *ask(const kg_repository *repository, const char *const *words) {
    const char *text;
    kg_error ignored;
    return kg_git_text(&repository->git, words, repository->arena, &text, &ignored) ? NULL : text;
}

kg_status kg_repository_open(kg_repository *repository, kg_arena *arena, kg_error *err) {
    *repository = (kg_repository){.arena = arena};
    const char *top, *shallow;
    kg_git *git = &repository->git;
    if (kg_git_text(git, KG_GIT_WORDS("rev-parse", "--show-toplevel"), arena, &top, err)) {
        kg_error said = *err;
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       kg_program_exists("git") ? "run this inside your own checkout of the project"
                                                : said.fix,
                       "refs need a git checkout, and %s", said.cause);
    }
    KG_TRY(kg_git_text(git, KG_GIT_WORDS("rev-parse", "--show-prefix"), arena, &repository->prefix, err));
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_INDEX_FILE");
    git->directory = top;
    KG_TRY(kg_git_text(git, KG_GIT_WORDS("rev-parse", "--is-shallow-repository"), arena, &shallow, err));
    repository->shallow = strcmp(shallow, "true") == 0;
    return KG_OK;
}

static const char *find_commit(const kg_repository *repository, const char *remote, const char *ref) {
    const char *name = kg_arena_printf(repository->arena, "%s%s^{commit}", remote, ref);
    const char *id =
        *name == '-' ? NULL : ask(repository, KG_GIT_WORDS("rev-parse", "--verify", "--quiet", name));
    return id && kg_is_commit_id(id) ? id : NULL;
}

kg_status kg_resolve_ref(const kg_repository *repository, const char *ref, const char **commit,
                         kg_error *err) {
    *commit = find_commit(repository, "", ref);
    if (*commit)
        return KG_OK;
    const char *fix = "check its spelling, or fetch it";
    if (find_commit(repository, "origin/", ref))
        fix = kg_arena_printf(repository->arena, "did you mean 'origin/%s'?", ref);
    else if (repository->shallow)
        fix = "check its spelling, or run `git fetch --unshallow`, and fetch its branch";
    return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, fix, "unknown ref '%s': %s has no such commit", ref,
                   repository->shallow ? "this shallow clone" : "the repository");
}

const char *kg_describe_commit(const kg_repository *repository, const char *commit) {
    const char *text = ask(repository, KG_GIT_WORDS("log", "-1", "--no-show-signature", "--encoding=UTF-8",
                                                    "--format=%h %s", commit, "--"));
    return text ? text : commit;
}

const char *kg_merge_base(const kg_repository *repository, const char *a, const char *b) {
    return ask(repository, KG_GIT_WORDS("merge-base", a, b));
}

static kg_status rev_list(const kg_repository *repository, const char *const *words, kg_str *lines,
                          kg_error *err) {
    KG_VEC(const char *) all = {0};
    KG_PUSH(all, "rev-list");
    for (; *words; words++)
        KG_PUSH(all, *words);
    KG_PUSH(all, "--");
    KG_PUSH(all, NULL);
    const char *text;
    kg_status status = kg_git_text(&repository->git, all.items, repository->arena, &text, err);
    KG_FREE(all);
    *lines = kg_str_of(text);
    return status;
}

kg_status kg_list_commits(const kg_repository *repository, const char *const *words, kg_commit_ids *commits,
                          kg_error *err) {
    kg_str lines;
    KG_TRY(rev_list(repository, words, &lines, err));
    while (lines.len)
        KG_PUSH(*commits, kg_arena_copy(repository->arena, kg_str_split(&lines, '\n')).data);
    return KG_OK;
}

kg_status kg_commit_line(const kg_repository *repository, const char *ancestor, const char *descendant,
                         kg_commit_ids *line, kg_error *err) {
    kg_str lines;
    KG_TRY(rev_list(repository,
                    KG_GIT_WORDS("--ancestry-path", "--topo-order", "--reverse", "--parents", descendant,
                                 "--not", ancestor),
                    &lines, err));
    /* Parents come first, so each commit finds its first parent that leads back to the ancestor. */
    kg_intern known = {0};
    kg_ids parents = {0};
    kg_intern_add(&known, kg_str_of(ancestor));
    KG_PUSH(parents, KG_NO_ID);
    while (lines.len) {
        kg_str ids = kg_str_split(&lines, '\n'), commit = kg_str_split(&ids, ' ');
        uint32_t parent = KG_NO_ID;
        while (ids.len && parent == KG_NO_ID)
            parent = kg_intern_find(&known, kg_str_split(&ids, ' '));
        kg_intern_add(&known, commit);
        KG_PUSH(parents, parent);
    }
    uint32_t last = kg_intern_find(&known, kg_str_of(descendant));
    for (uint32_t id = last; id != KG_NO_ID; id = parents.items[id])
        KG_PUSH(*line, NULL);
    size_t place = line->count;
    for (uint32_t id = last; id != KG_NO_ID; id = parents.items[id])
        line->items[--place] = kg_arena_copy(repository->arena, known.keys.items[id]).data;
    kg_intern_free(&known);
    KG_FREE(parents);
    return KG_OK;
}
