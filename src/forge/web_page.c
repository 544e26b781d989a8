#include "forge/web_page.h"

#include <stdlib.h>

#include "forge/git.h"

static const char *own_repository(kg_arena *arena) {
    const char *server = getenv("GITHUB_SERVER_URL"), *name = getenv("GITHUB_REPOSITORY");
    const char *found = getenv("CI_PROJECT_URL");
    kg_error ignored; /* outside a repository, commits are plain text */
    if (server && name)
        return kg_arena_printf(arena, "%s/%s", server, name);
    if (found ||
        !kg_git_text(&(kg_git){0}, KG_GIT_WORDS("remote", "get-url", "origin"), arena, &found, &ignored))
        return found;
    return "";
}

static bool has_only(kg_str text, const char *besides_letters_and_digits) {
    for (size_t i = 0; i < text.len; i++)
        if (!kg_is_alpha(text.data[i]) && !kg_is_digit(text.data[i]) &&
            !strchr(besides_letters_and_digits, text.data[i]))
            return false;
    return text.len > 0;
}

/* GitLab's own path has a further "/-", and it redirects from the one that GitHub and Gitea use. */
const char *kg_commit_page_prefix(kg_arena *arena, const char *repository) {
    kg_str rest = kg_str_of(repository ? repository : own_repository(arena));
    bool plain = kg_str_take_prefix(&rest, "http://"), web = plain || kg_str_take_prefix(&rest, "https://");
    bool has_scheme = web || kg_str_take_prefix(&rest, "ssh://") || kg_str_take_prefix(&rest, "git://");
    if (!has_scheme && kg_str_has(rest, "://"))
        return NULL;
    const char *user_end = kg_str_last(rest, '@');
    if (user_end)
        rest = kg_str_between(user_end + 1, rest.data + rest.len);
    kg_str host = kg_str_split(&rest, has_scheme ? '/' : ':');
    if (!web)
        host = kg_str_split(&(kg_str){host.data, host.len}, ':');
    kg_str_take_suffix(&rest, "/");
    kg_str_take_suffix(&rest, ".git");
    if (!has_only(host, ".-_:") || !has_only(rest, "./-_~%+") ||
        (!has_scheme && !user_end && !kg_str_has(host, ".")))
        return NULL;
    return kg_arena_printf(arena, "%s://%.*s/%.*s/commit/", plain ? "http" : "https", KG_FMT(host),
                           KG_FMT(rest));
}
