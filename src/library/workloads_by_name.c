/* Pairs files such as old/matmul_v1.data and new/matmul_v2.data. A side's version is the words that all of
 * its names share, and that the other side's do not. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/intern.h"
#include "forge/carried.h"
#include "io/folder.h"
#include "library/workloads.h"
#include "readers/descriptors.h"

typedef struct {
    kg_strs paths;
    kg_intern stems, words;
    kg_ids holders; /* by word: how many stems have it */
    kg_str folder;  /* its name may serve as the version */
} side;

static kg_str last_part(kg_str path) {
    while (path.len > 1 && kg_str_take_suffix(&path, "/"))
        continue;
    return kg_file_name(path);
}

/* What upload-artifact refuses in a file's name. It also leaves out a name that starts with a dot. */
static const char unstorable[] = "\":<>|*?\\\r\n.";

static bool needs_escape(char c, size_t at) {
    return strchr(unstorable, c) && (c != '.' || !at);
}

const char *kg_stored_pairing_name(kg_arena *arena, kg_str path) {
    kg_str name = last_part(path);
    kg_buf stored = {0};
    for (size_t i = 0; i < name.len; i++)
        kg_buf_printf(&stored, needs_escape(name.data[i], i) ? "%%%02X" : "%c", name.data[i]);
    const char *copy = kg_arena_copy(arena, kg_buf_str(&stored)).data;
    kg_buf_free(&stored);
    return copy;
}

static char take_unescaped(kg_str *name) {
    char escape[4], first = name->data[0];
    for (const char *c = unstorable; first == '%' && *c; c++) {
        snprintf(escape, sizeof escape, "%%%02X", (unsigned char)*c);
        if (kg_str_take_prefix(name, escape))
            return *c;
    }
    *name = kg_str_slice(*name, 1, name->len);
    return first;
}

/* Without the extensions and those escapes, so that a snapshot pairs with a trace. */
static kg_str stem_of(kg_arena *arena, kg_str path) {
    kg_str stem = kg_file_stem(last_part(path));
    char *plain = kg_arena_alloc(arena, stem.len + 1, 1);
    size_t len = 0;
    while (stem.len)
        plain[len++] = take_unescaped(&stem);
    return (kg_str){plain, len};
}

/* A dot between digits is part of the word, as in "1.2". */
static bool separates(kg_str text, size_t at) {
    if (text.data[at] == '.')
        return !(at && at + 1 < text.len && kg_is_digit(text.data[at - 1]) && kg_is_digit(text.data[at + 1]));
    return strchr("-_ @+", text.data[at]) != NULL;
}

static kg_strs words_of(kg_str stem) {
    kg_strs words = {0};
    for (size_t start = 0, end = 0; start < stem.len; start = ++end) {
        while (end < stem.len && !separates(stem, end))
            end++;
        if (end > start)
            KG_PUSH(words, kg_str_slice(stem, start, end));
    }
    return words;
}

static bool comes_again(const kg_strs *words, const kg_str *word) {
    for (const kg_str *later = word + 1; later < words->items + words->count; later++)
        if (kg_str_equal(*later, *word))
            return true;
    return false;
}

static void add_path(side *s, kg_arena *arena, kg_str path) {
    KG_PUSH(s->paths, path);
    size_t known = s->stems.keys.count;
    if (kg_intern_add(&s->stems, stem_of(arena, path)) != known)
        return;
    kg_strs words = words_of(stem_of(arena, path));
    KG_EACH (word, words) {
        uint32_t id = kg_intern_add(&s->words, *word);
        if (id == s->holders.count)
            KG_PUSH(s->holders, 0);
        s->holders.items[id] += !comes_again(&words, word);
    }
    KG_FREE(words);
}

static kg_status gather(side *s, const kg_str *given, size_t count, kg_arena *arena, kg_error *err) {
    kg_status status = KG_OK;
    for (size_t i = 0; i < count && !status; i++) {
        if (!kg_is_folder(given[i].data)) {
            if (access(given[i].data, F_OK) != 0)
                return kg_fail(err, KG_ERR_UNREADABLE, given[i].data, KG_NOWHERE, "check the path",
                               "cannot read it: %s", strerror(errno));
            add_path(s, arena, given[i]);
            continue;
        }
        kg_strs entries = {0};
        s->folder = last_part(given[i]);
        status = kg_list_folder(given[i].data, arena, &entries, err);
        KG_EACH (entry, entries)
            if (!kg_str_ends(*entry, ".md") && !kg_str_ends(*entry, ".old") &&
                !kg_str_is(kg_file_name(*entry), KG_CARRIED_FILE) &&
                !kg_str_starts(kg_file_name(*entry), "README"))
                add_path(s, arena, *entry);
        KG_FREE(entries);
    }
    return status;
}

static size_t holders_of(const side *s, kg_str word) {
    uint32_t id = kg_intern_find(&s->words, word);
    return id < s->holders.count ? s->holders.items[id] : 0;
}

static bool looks_like_version(const side *s, kg_str word) {
    static const char *const known[] = {"old",  "new",    "base", "baseline", "candidate", "before", "after",
                                        "main", "master", "head", "pr",       "gcc",       "clang"};
    for (size_t i = 0; i < KG_COUNT(known); i++)
        if (kg_str_is_any_case(word, known[i]))
            return true;
    return kg_is_digit(word.data[0]) || kg_is_digit(word.data[word.len - 1]) || kg_str_equal(word, s->folder);
}

/* A lone name shares every word with itself, so there the word has to look the part. */
static bool is_version(const side *own, const side *other, kg_str word) {
    size_t names = own->stems.keys.count, elsewhere = holders_of(other, word);
    if (holders_of(own, word) != names || elsewhere == other->stems.keys.count)
        return false;
    if (names == 1)
        return !elsewhere && looks_like_version(own, word);
    return !elsewhere || looks_like_version(own, word);
}

static kg_str workload_name(kg_arena *arena, const side *own, const side *other, kg_str path) {
    kg_str stem = stem_of(arena, path);
    kg_strs words = words_of(stem);
    kg_buf name = {0};
    KG_EACH (word, words)
        if (!is_version(own, other, *word) || comes_again(&words, word)) {
            if (name.len)
                kg_buf_char(&name, word->data[-1]);
            kg_buf_add(&name, *word);
        }
    kg_str kept = kg_arena_copy(arena, name.len ? kg_buf_str(&name) : stem);
    kg_buf_free(&name);
    KG_FREE(words);
    return kept;
}

/* History may lack a workload, or have one that is gone. */
static void assign(kg_plan *plan, kg_intern *names, int role, const side *own, const side *other) {
    KG_EACH (path, own->paths) {
        kg_str name = workload_name(&plan->arena, own, other, *path);
        if (role == KG_HISTORY && kg_intern_find(names, stem_of(&plan->arena, *path)) != KG_NO_ID)
            name = stem_of(&plan->arena, *path);
        uint32_t id = role == KG_HISTORY ? kg_intern_find(names, name) : kg_intern_add(names, name);
        if (id == plan->workloads.count)
            KG_PUSH(plan->workloads, (kg_planned){.name = name});
        if (id != KG_NO_ID)
            KG_PUSH(plan->workloads.items[id].paths[role], *path);
    }
}

static void free_side(side *s) {
    KG_FREE(s->paths);
    KG_FREE(s->holders);
    kg_intern_free(&s->stems);
    kg_intern_free(&s->words);
}

static kg_status require_both_sides(const kg_plan *plan, const kg_strs *given, kg_error *err) {
    if (!plan->workloads.count)
        return kg_fail(err, KG_ERR_NO_KERNELS, given[KG_BASELINE].items[0].data, KG_NOWHERE,
                       "check that the profiler wrote its output there", "the folder has no recordings");
    KG_EACH (workload, plan->workloads)
        for (int role = 0; role < KG_SIDES; role++)
            if (!workload->paths[role].count)
                return kg_fail(err, KG_ERR_UNREADABLE, workload->paths[!role].items[0].data, KG_NOWHERE,
                               "record it on both sides, under names that differ only by the version",
                               "workload '%s' is missing from the %s", workload->name.data,
                               role == KG_BASELINE ? "baseline" : "candidate");
    return KG_OK;
}

kg_status kg_plan_by_name(kg_plan *plan, const kg_strs *given, kg_error *err) {
    side sides[KG_SIDES] = {0};
    kg_intern names = {0};
    kg_status status = KG_OK;
    for (int role = 0; role < KG_SIDES && !status; role++)
        status = gather(&sides[role], given[role].items, given[role].count, &plan->arena, err);
    for (int role = 0; role < KG_SIDES && !status; role++)
        assign(plan, &names, role, &sides[role], &sides[!role]);
    /* Each earlier folder has a version of its own. */
    for (size_t i = 0; i < given[KG_HISTORY].count && !status; i++) {
        side earlier = {0};
        status = gather(&earlier, &given[KG_HISTORY].items[i], 1, &plan->arena, err);
        assign(plan, &names, KG_HISTORY, &earlier, &sides[KG_CANDIDATE]);
        free_side(&earlier);
    }
    free_side(&sides[KG_BASELINE]);
    free_side(&sides[KG_CANDIDATE]);
    kg_intern_free(&names);
    return status ? status : require_both_sides(plan, given, err);
}

/* Repeat runs differ in numbers and single letters, so those are left out. */
static kg_str lettered_words(kg_arena *arena, kg_str name) {
    kg_buf kept = {0};
    kg_strs words = words_of(name);
    KG_EACH (word, words)
        for (size_t i = 0; word->len > 1 && i < word->len; i++)
            if (!kg_is_digit(word->data[i]))
                kg_buf_char(&kept, word->data[i]);
    kg_str copy = kg_arena_copy(arena, kg_buf_str(&kept));
    KG_FREE(words);
    kg_buf_free(&kept);
    return copy;
}

bool kg_named_like_workloads(const kg_strs *given, size_t run_count) {
    kg_plan plan = {0};
    kg_error ignored;
    bool differ = false;
    const kg_strs sides[KG_ROLES] = {given[KG_BASELINE], given[KG_CANDIDATE]};
    if (sides[KG_BASELINE].items && run_count > 1 && !kg_plan_by_name(&plan, sides, &ignored) &&
        plan.workloads.count == run_count) {
        kg_str first = lettered_words(&plan.arena, plan.workloads.items[0].name);
        KG_EACH (workload, plan.workloads)
            differ |= !kg_str_equal(first, lettered_words(&plan.arena, workload->name));
    }
    kg_plan_free(&plan);
    return differ;
}
