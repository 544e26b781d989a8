/* Regular expressions run on PCRE2's DFA matcher. The backtracking one gives up on patterns such as (a+)+b,
 * and a rule that silently stopped matching would loosen the gate. */
#include "policy/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/glob.h"
#include "match/names.h"

#define MAX_REGEX_BYTES 4096

static void *from_arena(size_t size, void *arena) {
    return kg_arena_alloc(arena, 1, size);
}

static void leave_in_arena(void *memory, void *arena) {
    (void)memory;
    (void)arena;
}

static void *from_heap(size_t size, void *unused) {
    (void)unused;
    return kg_resize(NULL, 1, size);
}

static void back_to_heap(void *memory, void *unused) {
    (void)unused;
    free(memory);
}

/* The matcher learns of what it cannot do only on reaching it, so such patterns are refused by their text. */
static bool needs_backtracking(const pcre2_code *code, kg_str text) {
    uint32_t references = 0;
    pcre2_pattern_info(code, PCRE2_INFO_BACKREFMAX, &references);
    for (size_t i = 0; i + 1 < text.len; i++) {
        kg_str rest = kg_str_slice(text, i, text.len);
        if (kg_str_starts(rest, "\\K") || kg_str_starts(rest, "\\g") || kg_str_starts(rest, "(*") ||
            kg_str_starts(rest, "(?(") || kg_str_starts(rest, "(?R") || kg_str_starts(rest, "(?&") ||
            kg_str_starts(rest, "(?P>") ||
            (kg_str_starts(rest, "(?") && rest.len > 2 && kg_is_digit(rest.data[2])))
            return true;
        i += text.data[i] == '\\';
    }
    return references > 0;
}

kg_status kg_pattern_compile(kg_pattern *pattern, kg_arena *arena, const char *file, kg_error *err) {
    kg_place at = KG_AT_LINE(pattern->line);
    if (pattern->text.len > MAX_REGEX_BYTES)
        return kg_fail(err, KG_ERR_POLICY, file, at, "split it over several rules",
                       "a regex may be at most %d bytes long", MAX_REGEX_BYTES);
    pcre2_general_context *memory = pcre2_general_context_create(from_arena, leave_in_arena, arena);
    int problem;
    PCRE2_SIZE offset;
    pattern->regex = pcre2_compile((PCRE2_SPTR)pattern->text.data, pattern->text.len, PCRE2_NEVER_UTF,
                                   &problem, &offset, pcre2_compile_context_create(memory));
    if (!pattern->regex) {
        PCRE2_UCHAR message[200];
        pcre2_get_error_message(problem, message, sizeof message);
        return kg_fail(err, KG_ERR_POLICY, file, at, "correct it, or give a glob such as match: \"*gemm*\"",
                       "the regex '%.200s' is not valid at character %zu: %s", pattern->text.data, offset + 1,
                       (const char *)message);
    }
    if (needs_backtracking(pattern->regex, pattern->text))
        return kg_fail(
            err, KG_ERR_POLICY, file, at, "write the pattern without it",
            "the regex '%.200s' has a back reference, recursion, condition or verb, which is not supported",
            pattern->text.data);
    return KG_OK;
}

static bool regex_finds(const pcre2_code *code, kg_str text) {
    /* Without a context of its own, a match would allocate from the policy's arena, which threads share. */
    pcre2_general_context *memory = pcre2_general_context_create(from_heap, back_to_heap, NULL);
    pcre2_match_context *context = pcre2_match_context_create(memory);
    pcre2_match_data *match = pcre2_match_data_create(1, memory);
    pcre2_set_match_limit(context, UINT32_MAX);
    int found = PCRE2_ERROR_DFA_WSSIZE;
    for (size_t size = 256; found == PCRE2_ERROR_DFA_WSSIZE; size *= 4) {
        int *workspace = kg_resize(NULL, size, sizeof(int));
        found = pcre2_dfa_match(code, (PCRE2_SPTR)(text.len ? text.data : ""), text.len, 0,
                                PCRE2_DFA_SHORTEST, match, context, workspace, size);
        free(workspace);
    }
    pcre2_match_data_free(match);
    pcre2_match_context_free(context);
    pcre2_general_context_free(memory);
    return found >= 0;
}

static bool matches(const kg_pattern *pattern, kg_str name) {
    return pattern->regex ? regex_finds(pattern->regex, name) : kg_glob_match(pattern->text, name);
}

bool kg_pattern_matches(const kg_pattern *pattern, kg_str raw, kg_str clean) {
    if (pattern->mark.len && !kg_str_has(raw, pattern->mark.data))
        return false;
    kg_str unmarked = kg_without_place(raw);
    if (unmarked.len < raw.len && (matches(pattern, kg_without_place(clean)) || matches(pattern, unmarked)))
        return true;
    return matches(pattern, clean) || (!kg_str_equal(raw, clean) && matches(pattern, raw));
}
