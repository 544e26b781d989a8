#include "base/word_lists.h"

static bool any_word(kg_str text, const char *words, bool (*fits)(kg_str text, kg_str word)) {
    for (kg_str rest = kg_str_of(words); rest.len;)
        if (fits(text, kg_str_split(&rest, '|')))
            return true;
    return false;
}

static bool has_word(kg_str text, kg_str word) {
    return text.len && memmem(text.data, text.len, word.data, word.len);
}

static bool starts_with_word(kg_str text, kg_str word) {
    return kg_str_equal(kg_str_slice(text, 0, word.len), word);
}

bool kg_is_one_of(kg_str text, const char *words) {
    return any_word(text, words, kg_str_equal);
}

bool kg_has_one_of(kg_str text, const char *words) {
    return any_word(text, words, has_word);
}

bool kg_starts_with_one_of(kg_str text, const char *words) {
    return any_word(text, words, starts_with_word);
}
