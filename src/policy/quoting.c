#include "policy/quoting.h"

#include "base/glob.h"
#include "base/utf8.h"
#include "match/words.h"

enum { LONG_NAME = 160, SHORT_START = 72, MOST_WORDS = 8 };

void kg_add_yaml_text(kg_buf *out, kg_str text) {
    kg_buf_char(out, '"');
    while (text.len) {
        uint32_t c = kg_utf8_next(&text);
        if (c == '"' || c == '\\')
            kg_buf_printf(out, "\\%c", (char)c);
        else if (c >= ' ' && c <= '~' && c != '#' && c != '`')
            kg_buf_char(out, (char)c);
        else
            kg_buf_printf(out, c > 0xFFFF ? "\\U%08X" : "\\u%04X", c);
    }
    kg_buf_char(out, '"');
}

/* A byte that a policy cannot hold, or would trim, becomes a `?`. */
static void add_literal(kg_buf *glob, kg_str text) {
    for (kg_str rest = text; rest.len;) {
        const char *start = rest.data;
        uint32_t c = kg_utf8_next(&rest);
        kg_str bytes = kg_str_between(start, rest.data);
        bool is_at_edge = start == text.data || !rest.len;
        bool is_curly_quote = c == 0x2018 || c == 0x201C || c == 0x201E;
        if (c == '*' || c == '?' || c == '\\')
            kg_buf_char(glob, '\\');
        if (!c || c == KG_REPLACEMENT_CHARACTER || (is_at_edge && (kg_is_space(*start) || is_curly_quote)))
            kg_buf_repeat(glob, '?', bytes.len);
        else
            kg_buf_add(glob, bytes);
    }
}

/* The longest word of `rest` that the rival lacks; empty when it has them all. */
static kg_str telling_word(kg_str rest, kg_str rival) {
    kg_str best = KG_STR("");
    for (size_t start = 0, end = 0; start < rest.len; start = ++end) {
        while (end < rest.len && kg_is_identifier(rest.data[end]))
            end++;
        if (end - start > best.len && !memmem(rival.data, rival.len, rest.data + start, end - start))
            best = kg_str_slice(rest, start, end);
    }
    return best;
}

static int in_name_order(const void *left, const void *right) {
    return KG_ORDER(((const kg_str *)left)->data, ((const kg_str *)right)->data);
}

/* The name's start, and as few of its words as set it apart from the rivals. */
static bool find_short_glob(kg_buf *glob, kg_str name, const kg_strs *rivals) {
    kg_str words[MOST_WORDS],
        start = kg_str_slice(name, 0, KG_MIN(kg_str_find(name, "<"), SHORT_START - 1) + 1);
    size_t left = rivals->count;
    for (size_t count = 0; count < MOST_WORDS; count++) {
        kg_sort(words, count, sizeof words[0], in_name_order);
        kg_buf_set_len(glob, 0);
        add_literal(glob, start);
        for (size_t i = 0; i <= count; i++) {
            kg_buf_char(glob, '*');
            add_literal(glob, i < count ? words[i] : KG_STR(""));
        }
        while (left && (kg_str_equal(rivals->items[left - 1], name) ||
                        !kg_glob_match(kg_buf_str(glob), rivals->items[left - 1])))
            left--;
        if (!left)
            return true;
        words[count] = telling_word(kg_str_slice(name, start.len, name.len), rivals->items[left - 1]);
        if (!words[count].len)
            break;
    }
    return false;
}

bool kg_may_shorten_glob(kg_str name) {
    return name.len > LONG_NAME;
}

void kg_add_yaml_glob(kg_buf *out, kg_str name, const kg_strs *rivals) {
    kg_buf glob = {0};
    if (!kg_may_shorten_glob(name) || !find_short_glob(&glob, name, rivals)) {
        kg_buf_free(&glob);
        add_literal(&glob, name);
    }
    kg_add_yaml_text(out, kg_buf_str(&glob));
    kg_buf_free(&glob);
}
