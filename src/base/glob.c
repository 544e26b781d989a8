#include "base/glob.h"

bool kg_glob_match(kg_str pattern, kg_str text) {
    size_t p = 0, t = 0, after_star = 0, star_took_to = 0;
    while (t < text.len) {
        if (p < pattern.len && pattern.data[p] == '*') {
            after_star = ++p;
            star_took_to = t;
        } else if (p < pattern.len && (pattern.data[p] == '?' || pattern.data[p] == text.data[t])) {
            p++, t++;
        } else if (after_star) {
            p = after_star;
            t = ++star_took_to;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.data[p] == '*')
        p++;
    return p == pattern.len;
}
