#include "forge/checkout.h"

#include <unistd.h>

#include "io/folder.h"
#include "io/whole_file.h"

#define MOST_REF_BYTES (64u << 20)

const char *kg_ask_checkout(const kg_checkout *checkout, const char *const *words, kg_arena *arena) {
    const char *text;
    kg_error ignored;
    return checkout->has_git && !kg_git_text(&checkout->git, words, arena, &text, &ignored) ? text : NULL;
}

static bool ask_git(kg_checkout *checkout, kg_arena *arena) {
    checkout->has_git = true;
    const char *prefix = kg_ask_checkout(checkout, KG_GIT_WORDS("rev-parse", "--show-prefix"), arena);
    checkout->has_git = prefix != NULL;
    if (!prefix)
        return false;
    const char *head = kg_ask_checkout(checkout, KG_GIT_WORDS("rev-parse", "HEAD"), arena);
    checkout->exists = true;
    checkout->prefix = prefix;
    checkout->head = head ? head : "";
    return true;
}

/* Ends in a slash. NULL when there is no such folder. */
static const char *real_folder(const char *path, kg_arena *arena) {
    const char *real;
    kg_error ignored;
    if (kg_absolute_path(path, arena, &real, &ignored))
        return NULL;
    return strcmp(real, "/") == 0 ? real : kg_arena_printf(arena, "%s/", real);
}

/* The nearest folder with a .git, in the first `least` bytes of `here` or below. */
static const char *top_folder(const char *here, size_t least, kg_arena *arena) {
    for (size_t len = strlen(here); len >= least; len--)
        if (here[len - 1] == '/' && access(kg_arena_printf(arena, "%.*s.git", (int)len, here), F_OK) == 0)
            return kg_arena_printf(arena, "%.*s", (int)len, here);
    return NULL;
}

static kg_str git_file(const char *top, kg_str name, kg_arena *arena) {
    kg_buf text = {0};
    kg_error ignored;
    kg_read_file(kg_arena_printf(arena, "%s.git/%.*s", top, KG_FMT(name)), MOST_REF_BYTES, &text, &ignored);
    kg_str copy = kg_arena_copy(arena, kg_str_trim(kg_buf_str(&text)));
    kg_buf_free(&text);
    return copy;
}

static const char *read_head(const char *top, kg_arena *arena) {
    kg_str head = git_file(top, KG_STR("HEAD"), arena), ref = head;
    if (kg_str_take_prefix(&ref, "ref: "))
        head = git_file(top, ref, arena);
    return kg_is_commit_id(head.data) ? head.data : "";
}

kg_checkout kg_find_checkout(const char *workspace, double timeout_seconds, kg_arena *arena) {
    kg_checkout checkout = {.head = "", .workspace = workspace, .git.timeout_seconds = timeout_seconds};
    const char *here = real_folder(".", arena), *root = *workspace ? real_folder(workspace, arena) : NULL;
    if (ask_git(&checkout, arena) || !here)
        return checkout;
    bool in_workspace = root && kg_str_starts(kg_str_of(here), root);
    const char *top = top_folder(here, in_workspace ? strlen(root) : 1, arena);
    if (!top) {
        checkout.prefix = in_workspace ? here + strlen(root) : root ? NULL : "";
        return checkout;
    }
    /* Git checks the owner only of a repository that it had to search for. Naming the job's own checkout
     * trusts that one alone, and unlike safe.directory on the command line it works in every version. */
    const char **options = KG_ARENA_NEW(arena, const char *, 3);
    options[0] = kg_arena_printf(arena, "--git-dir=%s.git", top);
    options[1] = kg_arena_printf(arena, "--work-tree=%s", top);
    checkout.git.options = options;
    if ((in_workspace || !root) && ask_git(&checkout, arena))
        return checkout;
    checkout.exists = true;
    checkout.prefix = here + strlen(top);
    checkout.head = read_head(top, arena);
    return checkout;
}
