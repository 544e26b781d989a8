#include "syntax/json_text.h"

#include "base/utf8.h"

typedef enum { NO, YES, UNDECIDED } answer;

const char *kg_json_skip_space(const char *at, const char *end) {
    while (at < end && kg_is_space(*at))
        at++;
    return at;
}

const char *kg_json_word_end(const char *at, const char *end) {
    while (at < end && (unsigned char)*at > ' ' && !strchr(",:{}[]\"", *at))
        at++;
    return at;
}

/* The next quote that no backslash escapes. */
static const char *next_quote(const char *text, const char *end) {
    for (const char *at = text; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *backslashes = at;
        while (backslashes > text && backslashes[-1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            return at;
    }
    return NULL;
}

/* Whether an object goes on here, after a comma: with a key and its colon, or with its end. */
static answer member_follows(const char *at, const char *end) {
    at = kg_json_skip_space(at, end);
    if (at == end)
        return UNDECIDED;
    if (*at != '"')
        return *at == '}' || *at == ',';
    const char *quote = next_quote(at + 1, end);
    at = quote ? kg_json_skip_space(quote + 1, end) : end;
    return at == end ? UNDECIDED : *at == ':';
}

static answer closes_string(const char *quote, const char *end, char closer) {
    if (closer != '}')
        return YES;
    const char *at = kg_json_skip_space(quote + 1, end);
    if (at == end)
        return UNDECIDED;
    return *at == ',' ? member_follows(at + 1, end) : *at == '}';
}

const char *kg_json_string_end(const char *at, const char *end, char closer, bool last) {
    for (const char *quote; (quote = next_quote(at, end)); at = quote + 1) {
        answer closes = closes_string(quote, end, closer);
        if (closes != NO)
            return closes == YES || last ? quote : NULL;
    }
    return NULL;
}

static bool take_code_unit(kg_str *text, uint32_t *unit) {
    if (text->len < 6 || !kg_str_starts(*text, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < 6; i++) {
        char digit = kg_lower(text->data[i]);
        if (!kg_is_digit(digit) && (digit < 'a' || digit > 'f'))
            return false;
        *unit = *unit << 4 | (uint32_t)(kg_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    *text = kg_str_slice(*text, 6, text->len);
    return true;
}

/* Takes the escape at the front of *text. */
static void unescape_one(kg_str *text, kg_buf *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t high = 0, low = 0;
    if (take_code_unit(text, &high)) {
        kg_str after = *text;
        if ((high & 0xFC00) == 0xD800 && take_code_unit(&after, &low) && (low & 0xFC00) == 0xDC00) {
            high = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
            *text = after;
        }
        kg_utf8_add(out, high);
        return;
    }
    const char *letter = text->len > 1 ? memchr(letters, text->data[1], sizeof letters - 1) : NULL;
    kg_buf_char(out, (char)(letter ? meanings[letter - letters] : '\\'));
    *text = kg_str_slice(*text, letter ? 2 : 1, text->len);
}

void kg_json_unescape(kg_str raw, kg_buf *out) {
    while (raw.len) {
        const char *backslash = memchr(raw.data, '\\', raw.len);
        size_t plain = backslash ? (size_t)(backslash - raw.data) : raw.len;
        kg_buf_add(out, kg_str_slice(raw, 0, plain));
        raw = kg_str_slice(raw, plain, raw.len);
        if (backslash)
            unescape_one(&raw, out);
    }
}
