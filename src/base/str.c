#include "base/str.h"

bool kg_str_ends(kg_str s, const char *suffix) {
    size_t len = strlen(suffix);
    return s.len >= len && kg_str_is(kg_str_slice(s, s.len - len, s.len), suffix);
}

bool kg_str_is_any_case(kg_str s, const char *text) {
    for (size_t i = 0; i < s.len; i++)
        if (!text[i] || kg_lower(s.data[i]) != kg_lower(text[i]))
            return false;
    return !text[s.len];
}

bool kg_str_starts_any_case(kg_str s, const char *prefix) {
    return kg_str_is_any_case(kg_str_slice(s, 0, strlen(prefix)), prefix);
}

bool kg_str_has_any_case(kg_str s, const char *part) {
    size_t len = strlen(part);
    for (size_t at = 0; at + len <= s.len; at++)
        if (!len || (kg_lower(s.data[at]) == kg_lower(part[0]) &&
                     kg_str_is_any_case((kg_str){s.data + at, len}, part)))
            return true;
    return false;
}

int kg_str_compare(kg_str a, kg_str b) {
    int order = a.len && b.len ? memcmp(a.data, b.data, KG_MIN(a.len, b.len)) : 0;
    return order ? order : KG_ORDER(a.len, b.len);
}

size_t kg_str_find(kg_str s, const char *part) {
    const char *at = s.len ? memmem(s.data, s.len, part, strlen(part)) : NULL;
    return at ? (size_t)(at - s.data) : KG_NOT_FOUND;
}

const char *kg_str_last(kg_str s, char byte) {
    for (size_t at = s.len; at--;)
        if (s.data[at] == byte)
            return s.data + at;
    return NULL;
}

bool kg_str_has(kg_str s, const char *part) {
    return kg_str_find(s, part) != KG_NOT_FOUND;
}

kg_str kg_str_slice(kg_str s, size_t from, size_t to) {
    to = KG_MIN(to, s.len);
    from = KG_MIN(from, to);
    return (kg_str){s.data ? s.data + from : "", to - from};
}

kg_str kg_str_trim(kg_str s) {
    while (s.len && kg_is_space(s.data[s.len - 1]))
        s.len--;
    while (s.len && kg_is_space(s.data[0]))
        s.data++, s.len--;
    return s;
}

bool kg_str_take_prefix(kg_str *s, const char *prefix) {
    if (!kg_str_starts(*s, prefix))
        return false;
    *s = kg_str_slice(*s, strlen(prefix), s->len);
    return true;
}

bool kg_str_take_suffix(kg_str *s, const char *suffix) {
    if (!kg_str_ends(*s, suffix))
        return false;
    s->len -= strlen(suffix);
    return true;
}

kg_str kg_str_take_digits(kg_str *s) {
    size_t len = 0;
    while (len < s->len && kg_is_digit(s->data[len]))
        len++;
    kg_str digits = kg_str_slice(*s, 0, len);
    *s = kg_str_slice(*s, len, s->len);
    return digits;
}

kg_str kg_str_take_last_digits(kg_str *s) {
    kg_str whole = *s;
    while (s->len && kg_is_digit(s->data[s->len - 1]))
        s->len--;
    return kg_str_slice(whole, s->len, whole.len);
}

kg_str kg_str_split(kg_str *rest, char separator) {
    const char *at = rest->len ? memchr(rest->data, separator, rest->len) : NULL;
    size_t len = at ? (size_t)(at - rest->data) : rest->len;
    kg_str first = kg_str_slice(*rest, 0, len);
    *rest = kg_str_slice(*rest, len + 1, rest->len);
    return first;
}
