#include "policy/dates.h"

#include <time.h>

#include "base/buffer.h"

enum { LONGEST_DATE = 64 };

static bool is_filler(kg_str word) {
    static const char *const fillers[] = {"st", "nd", "rd", "th", "of", "the"};
    for (size_t i = 0; i < KG_COUNT(fillers); i++)
        if (kg_str_is_any_case(word, fillers[i]))
            return true;
    return false;
}

/* Numbers and words with one space between them, and without a time of day. */
static void add_words(kg_buf *out, kg_str text) {
    if (kg_str_has(text, ":")) {
        text = kg_str_slice(text, 0, kg_str_find(text, ":"));
        kg_str_take_last_digits(&text);
        kg_str_take_suffix(&text, "T");
    }
    for (size_t start = 0, end = 0; start < text.len; start = KG_MAX(end, start + 1)) {
        bool (*belongs)(char) = kg_is_digit(text.data[start]) ? kg_is_digit : kg_is_alpha;
        for (end = start; end < text.len && belongs(text.data[end]);)
            end++;
        kg_str word = kg_str_slice(text, start, end);
        if (word.len && !is_filler(word))
            kg_buf_printf(out, "%s%.*s", out->len ? " " : "",
                          kg_str_is_any_case(word, "sept") ? 3 : (int)word.len, word.data);
    }
}

/* 0 unless all of the text is a real day in this layout. */
static int read_as(const char *text, const char *layout) {
    struct tm date = {0};
    const char *end = strptime(text, layout, &date);
    int year = date.tm_year + 1900, day = date.tm_mday;
    if (!end || *end || year < 1970)
        return 0;
    timegm(&date); /* carries 30 February into March */
    return date.tm_mday == day ? year * 10000 + (date.tm_mon + 1) * 100 + day : 0;
}

kg_dates kg_dates_meant_by(kg_str text) {
    static const char *const layouts[] = {"%Y %m %d", "%d %m %Y", "%m %d %Y",    "%d %B %Y",
                                          "%B %d %Y", "%Y %B %d", "%A %d %B %Y", "%A %B %d %Y"};
    kg_dates found = {0};
    if (text.len > LONGEST_DATE)
        return found;
    kg_buf words = {0};
    add_words(&words, text);
    /* strptime would also split a run of digits, and read 2027 11 as 1 January. */
    size_t spaces = 0;
    for (size_t i = 0; i < words.len; i++)
        spaces += words.data[i] == ' ';
    size_t tried = spaces >= 2 ? KG_COUNT(layouts) : !spaces && words.len == strlen("20270301");
    for (size_t i = 0; i < tried && found.count < KG_COUNT(found.days); i++) {
        int day = read_as(words.data, layouts[i]);
        if (day && day != found.days[0])
            found.days[found.count++] = day;
    }
    kg_buf_free(&words);
    return found;
}
