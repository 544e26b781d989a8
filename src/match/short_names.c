#include "base/intern.h"
#include "base/utf8.h"
#include "match/names.h"
#include "match/words.h"

enum { ROUNDS = 4, LONGEST_HINT = 24, LONGEST_LEAD_IN = 12 };
#define GAP "..."

typedef struct {
    kg_str full, brief;
    kg_str hints; /* the places where it differs from names that came out the same */
    kg_str shown;
} entry;

static bool continues_character(char c) {
    return ((unsigned char)c & 0xC0) == 0x80;
}

static kg_str first_characters(kg_str text, size_t count) {
    size_t plain = kg_ascii_length(kg_str_slice(text, 0, count));
    kg_str rest = kg_after(text, plain);
    for (count -= plain; count && rest.len; count--)
        kg_utf8_next(&rest);
    return kg_str_slice(text, 0, text.len - rest.len);
}

static bool fits(kg_str text, size_t width) {
    return text.len <= width || first_characters(text, width).len == text.len;
}

/* Namespaces say little. A class, or the function around a lambda, says much. */
static bool is_namespace(kg_str word, kg_str rest) {
    return kg_str_take_prefix(&rest, "::") && rest.len && rest.data[0] != '{' &&
           (!kg_is_upper(word.data[0]) ||
            kg_starts_with_one_of(word, "CUB_|THRUST_|ROCPRIM_|Kokkos|Impl|RAJA"));
}

/* Skips what a reader can do without, and returns whether there was any. */
static bool skip_clutter(kg_str *rest, char before) {
    if (kg_str_starts(*rest, "(anonymous namespace")) {
        kg_skip_brackets(rest, '(', ')');
        kg_str_take_prefix(rest, "::");
    } else if (kg_str_starts(*rest, "::{lambda")) {
        *rest = kg_after(*rest, 2);
        kg_skip_brackets(rest, '{', '}');
    } else if (rest->data[0] == '(' && (kg_is_identifier(before) || before == '>')) {
        kg_skip_brackets(rest, '(', ')');
        kg_str_take_prefix(rest, " const");
    } else if (kg_str_starts(*rest, " >")) {
        *rest = kg_after(*rest, 1);
    } else {
        return kg_str_take_prefix(rest, "::operator()");
    }
    return true;
}

static kg_str brief_form(kg_arena *arena, kg_str name) {
    kg_buf out = {0};
    kg_str rest = name;
    kg_str_take_prefix(&rest, "void ");
    while (rest.len) {
        if (skip_clutter(&rest, (char)(out.len ? out.data[out.len - 1] : '\0')))
            continue;
        kg_str word = kg_take_identifier(&rest);
        if (!word.len) {
            kg_buf_char(&out, rest.data[0]);
            rest = kg_after(rest, 1);
        } else if (is_namespace(word, rest)) {
            rest = kg_after(rest, 2);
        } else {
            kg_buf_add(&out, word);
        }
    }
    kg_str brief = out.len ? kg_arena_copy(arena, kg_buf_str(&out)) : name;
    kg_buf_free(&out);
    return brief;
}

/* As much of `head` as leaves room for `tail`. */
static kg_str compose(kg_arena *arena, kg_str head, kg_str tail, size_t width) {
    kg_buf out = {0};
    size_t room = width - KG_MIN(width, tail.len);
    if (fits(head, room) || kg_str_starts(tail, GAP) || room <= strlen(GAP)) {
        kg_buf_add(&out, first_characters(head, room));
    } else {
        kg_buf_add(&out, first_characters(head, room - strlen(GAP)));
        kg_buf_lit(&out, GAP);
    }
    kg_buf_add(&out, tail);
    kg_str shown = kg_arena_copy(arena, first_characters(kg_buf_str(&out), width));
    kg_buf_free(&out);
    return shown;
}

static size_t common_prefix(kg_str a, kg_str b) {
    size_t count = 0;
    while (count < a.len && count < b.len && a.data[count] == b.data[count])
        count++;
    return count;
}

static bool is_in_word(char c) {
    return kg_is_alpha(c) || kg_is_digit(c) || c == '#';
}

/* The word around `at`, in at most `room` bytes. */
static kg_str word_at(kg_str text, size_t at, size_t room) {
    size_t from = at, to = KG_MIN(at + 1, text.len);
    while (from && at - from < KG_MIN((size_t)LONGEST_LEAD_IN, room / 2) && is_in_word(text.data[from - 1]))
        from--;
    while (from && from < text.len && continues_character(text.data[from]))
        from--;
    while (to < text.len &&
           (continues_character(text.data[to]) || (to - from < room && kg_is_identifier(text.data[to]))))
        to++;
    return kg_str_slice(text, from, to);
}

/* A tuned GEMM's name is mostly boilerplate. Its tile size, such as MT128x256x32, stays in view. */
static kg_str tile_hint(kg_arena *arena, kg_str brief, size_t width) {
    for (size_t at = fits(brief, width) ? brief.len : 1; at + 1 < brief.len; at++) {
        if (brief.data[at] != 'x' || !kg_is_digit(brief.data[at - 1]) || !kg_is_digit(brief.data[at + 1]))
            continue;
        size_t from = at, to = at;
        while (from && is_in_word(brief.data[from - 1]))
            from--;
        while (to < brief.len && is_in_word(brief.data[to]))
            to++;
        bool is_cut = to + strlen(GAP) > width, has_room = to - from + strlen(GAP) <= width / 2;
        return is_cut && has_room
                   ? kg_str_of(kg_arena_printf(arena, GAP "%.*s", KG_FMT(kg_str_slice(brief, from, to))))
                   : KG_STR("");
    }
    return KG_STR("");
}

/* Names that came out the same. */
typedef struct {
    const entry *first;
    size_t count, same_brief, same_full; /* the last two: bytes that they all start with */
    bool briefs_differ;
} clash;

static void add_hint(kg_arena *arena, entry *name, const clash *among, size_t width) {
    size_t room = KG_MIN((size_t)LONGEST_HINT, width / 3);
    kg_str hint = among->briefs_differ ? word_at(name->brief, among->same_brief, room)
                                       : word_at(name->full, among->same_full, room);
    if (!hint.len || name->hints.len + strlen(GAP) + hint.len > width * 3 / 4)
        return;
    name->hints = kg_str_of(kg_arena_printf(arena, "%.*s" GAP "%.*s", KG_FMT(name->hints), KG_FMT(hint)));
    name->shown = compose(arena, name->brief, name->hints, width);
}

/* Returns whether any two names were shown alike. */
static bool tell_apart(kg_arena *arena, entry *names, size_t count, size_t width) {
    kg_intern texts = {0};
    clash *clashes = KG_NEW(clash, count);
    uint32_t *clash_of = KG_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        clash *among = &clashes[clash_of[i] = kg_intern_add(&texts, names[i].shown)];
        if (!among->count++)
            *among = (clash){&names[i], 1, SIZE_MAX, SIZE_MAX};
        size_t brief = common_prefix(among->first->brief, names[i].brief);
        size_t full = common_prefix(among->first->full, names[i].full);
        among->same_brief = KG_MIN(among->same_brief, brief);
        among->same_full = KG_MIN(among->same_full, full);
        among->briefs_differ |= !kg_str_equal(among->first->brief, names[i].brief);
    }
    bool clashed = texts.keys.count < count;
    for (size_t i = 0; i < count; i++)
        if (clashes[clash_of[i]].count > 1 && !fits(names[i].full, width))
            add_hint(arena, &names[i], &clashes[clash_of[i]], width);
    free(clashes);
    free(clash_of);
    kg_intern_free(&texts);
    return clashed;
}

static void number_the_rest(kg_arena *arena, entry *names, size_t count, size_t width) {
    kg_intern texts = {0};
    size_t *seen = KG_NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        seen[kg_intern_add(&texts, names[i].shown)]++;
    for (size_t i = 0; i < count; i++)
        if (seen[kg_intern_find(&texts, names[i].shown)] > 1 && !fits(names[i].full, width))
            names[i].shown =
                compose(arena, names[i].shown, kg_str_of(kg_arena_printf(arena, "~%zu", i + 1)), width);
    free(seen);
    kg_intern_free(&texts);
}

void kg_shorten_names(kg_arena *arena, const kg_str *names, size_t count, size_t width, kg_str *shortened) {
    kg_intern distinct = {0};
    kg_arena scratch = {0};
    entry *entries = KG_NEW(entry, count);
    for (size_t i = 0; i < count; i++) {
        size_t known = distinct.keys.count;
        if (kg_intern_add(&distinct, names[i]) < known)
            continue;
        kg_str name = kg_without_place(names[i]), place = kg_after(names[i], name.len);
        kg_str brief = fits(names[i], width) ? name : brief_form(&scratch, name);
        kg_str kept = place.len ? place : tile_hint(&scratch, brief, width);
        entries[known] = (entry){names[i], brief, kept, compose(&scratch, brief, kept, width)};
    }
    int round = 0;
    while (round < ROUNDS && tell_apart(&scratch, entries, distinct.keys.count, width))
        round++;
    if (round == ROUNDS)
        number_the_rest(&scratch, entries, distinct.keys.count, width);
    for (size_t i = 0; i < count; i++)
        shortened[i] = kg_arena_copy(arena, entries[kg_intern_find(&distinct, names[i])].shown);
    free(entries);
    kg_arena_free(&scratch);
    kg_intern_free(&distinct);
}
