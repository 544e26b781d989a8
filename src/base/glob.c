/* The pieces between stars are found one after another, so nothing is ever tried twice. */
#include "base/glob.h"

#include "base/vec.h"

enum { ANY_BYTE = 256, STAR, END, WORD_BITS = 64 };

typedef struct {
    kg_str pattern; /* has no star */
    size_t len;     /* of the text that it matches */
    bool is_plain;
} piece;

static int take_token(kg_str *pattern) {
    if (!pattern->len)
        return END;
    const char *at = pattern->data;
    bool escapes = at[0] == '\\' && pattern->len > 1 && (at[1] == '*' || at[1] == '?' || at[1] == '\\');
    pattern->data += 1 + escapes;
    pattern->len -= 1 + escapes;
    return at[0] == '*' ? STAR : at[0] == '?' ? ANY_BYTE : (unsigned char)at[escapes];
}

/* Takes from both while they agree, and returns the token that stopped it. */
static int take_common_start(kg_str *pattern, kg_str *text) {
    int token = take_token(pattern);
    while (text->len && (token == ANY_BYTE || token == (unsigned char)text->data[0])) {
        text->data++;
        text->len--;
        token = take_token(pattern);
    }
    return token;
}

static bool stands_at(piece wanted, kg_str text, size_t at) {
    text = kg_str_slice(text, at, text.len);
    return take_common_start(&wanted.pattern, &text) == END;
}

/* Baeza-Yates and Gonnet's shift-and: bit i of the state says that the last i + 1 bytes match. */
static size_t find_by_bits(piece wanted, kg_str text) {
    size_t words = (wanted.len + WORD_BITS - 1) / WORD_BITS, last = wanted.len - 1, found = SIZE_MAX;
    uint64_t *masks = KG_NEW(uint64_t, (ANY_BYTE + 2) * words), *any = masks + ANY_BYTE * words,
             *state = any + words;
    for (size_t i = 0; i < wanted.len; i++)
        masks[take_token(&wanted.pattern) * words + i / WORD_BITS] |= 1ULL << i % WORD_BITS;
    for (size_t at = 0; at < text.len && found == SIZE_MAX; at++) {
        const uint64_t *mask = masks + (unsigned char)text.data[at] * words;
        for (size_t w = words - 1; w > 0; w--)
            state[w] = (state[w] << 1 | state[w - 1] >> (WORD_BITS - 1)) & (mask[w] | any[w]);
        state[0] = (state[0] << 1 | 1) & (mask[0] | any[0]);
        if (state[last / WORD_BITS] >> last % WORD_BITS & 1)
            found = at - last;
    }
    free(masks);
    return found;
}

/* SIZE_MAX when it is not there. The text is at least as long as the piece. */
static size_t find(piece wanted, kg_str text) {
    if (wanted.is_plain) {
        const char *found = memmem(text.data, text.len, wanted.pattern.data, wanted.len);
        return found ? (size_t)(found - text.data) : SIZE_MAX;
    }
    if (KG_MIN(wanted.len, text.len - wanted.len) > WORD_BITS)
        return find_by_bits(wanted, text);
    for (size_t at = 0; at + wanted.len <= text.len; at++)
        if (stands_at(wanted, text, at))
            return at;
    return SIZE_MAX;
}

bool kg_glob_match(kg_str pattern, kg_str text) {
    int token = take_common_start(&pattern, &text);
    if (token != STAR)
        return token == END && !text.len;
    for (;;) {
        piece next = {{pattern.data, 0}, .is_plain = true};
        while ((token = take_token(&pattern)) < STAR) {
            if (++next.len > text.len)
                return false;
            next.pattern.len = (size_t)(pattern.data - next.pattern.data);
            next.is_plain &= token != ANY_BYTE && next.len == next.pattern.len;
        }
        if (token == END)
            return stands_at(next, text, text.len - next.len);
        size_t at = next.len ? find(next, text) : 0;
        if (at == SIZE_MAX)
            return false;
        text = kg_str_slice(text, at + next.len, text.len);
    }
}

bool kg_glob_is_literal(kg_str pattern, kg_buf *text) {
    int token;
    kg_buf_free(text);
    while ((token = take_token(&pattern)) < ANY_BYTE)
        kg_buf_char(text, (char)token);
    return token == END;
}
