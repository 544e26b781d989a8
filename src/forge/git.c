#include "forge/git.h"

#include "base/vec.h"
#include "io/process.h"

kg_status kg_git_run(const kg_git *git, const char *const *words, kg_buf *output, kg_error *err) {
    KG_VEC(const char *) argv = {0};
    const char *const *parts[] = {git->directory ? KG_GIT_WORDS("git", "-C", git->directory)
                                                 : KG_GIT_WORDS("git"),
                                  git->options ? git->options : KG_GIT_WORDS(NULL), words};
    for (size_t i = 0; i < KG_COUNT(parts); i++)
        for (const char *const *word = parts[i]; *word; word++)
            KG_PUSH(argv, *word);
    KG_PUSH(argv, NULL);
    kg_process process = {.argv = argv.items,
                          .output = output,
                          .timeout_seconds = git->timeout_seconds,
                          .environment = git->environment};
    kg_process_end end;
    kg_status status = kg_process_run(&process, &end, err);
    KG_FREE(argv);
    if (status || !end.exit_code)
        return status;
    kg_str said = end.timed_out ? KG_STR("it took too long") : kg_str_trim(kg_str_of(end.tail));
    return kg_fail(err, KG_ERR_COMMAND, NULL, KG_NOWHERE, "correct what git names", "`git %s` failed%s%.*s",
                   words[0], said.len ? ": " : "", KG_FMT(said));
}

kg_status kg_git_text(const kg_git *git, const char *const *words, kg_arena *arena, const char **text,
                      kg_error *err) {
    kg_buf output = {0};
    kg_status status = kg_git_run(git, words, &output, err);
    kg_str whole = status ? KG_STR("") : kg_buf_str(&output);
    kg_str_take_suffix(&whole, "\n");
    *text = kg_arena_copy(arena, whole).data;
    kg_buf_free(&output);
    return status;
}

bool kg_is_commit_id(const char *text) {
    size_t len = strspn(text, "0123456789abcdef");
    return !text[len] && (len == 40 || len == 64);
}
