#include "base/utf8.h"

static bool is_character(uint32_t value) {
    return value <= 0x10FFFF && (value < 0xD800 || value > 0xDFFF);
}

static size_t encoded_length(uint32_t character) {
    return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
}

uint32_t kg_utf8_next(kg_str *text) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t len = bytes[0] < 0xC0 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t character = len == 1 ? bytes[0] : bytes[0] & (0xFFu >> len);
    bool valid = len <= text->len;
    for (size_t i = 1; valid && i < len; i++) {
        valid = (bytes[i] & 0xC0) == 0x80;
        character = character << 6 | (bytes[i] & 0x3Fu);
    }
    valid = valid && is_character(character) && encoded_length(character) == len;
    *text = kg_str_slice(*text, valid ? len : 1, text->len);
    return valid ? character : KG_REPLACEMENT_CHARACTER;
}

void kg_utf8_add(kg_buf *buf, uint32_t character) {
    static const unsigned char lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    if (!is_character(character))
        character = KG_REPLACEMENT_CHARACTER;
    size_t len = encoded_length(character);
    char bytes[4];
    for (size_t i = len - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3F));
    bytes[0] = (char)(lead_bits[len] | character);
    kg_buf_add(buf, (kg_str){bytes, len});
}
