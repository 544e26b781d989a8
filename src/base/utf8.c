#include "base/utf8.h"

#include <utf8proc.h>

uint32_t kg_utf8_next(kg_str *text) {
    utf8proc_int32_t character;
    utf8proc_ssize_t len =
        utf8proc_iterate((const utf8proc_uint8_t *)text->data, (utf8proc_ssize_t)text->len, &character);
    *text = kg_str_slice(*text, len > 0 ? (size_t)len : 1, text->len);
    return len > 0 ? (uint32_t)character : KG_REPLACEMENT_CHARACTER;
}

void kg_utf8_add(kg_buf *buf, uint32_t character) {
    if (!utf8proc_codepoint_valid((utf8proc_int32_t)character))
        character = KG_REPLACEMENT_CHARACTER;
    utf8proc_uint8_t bytes[4];
    utf8proc_ssize_t len = utf8proc_encode_char((utf8proc_int32_t)character, bytes);
    kg_buf_add(buf, (kg_str){(const char *)bytes, (size_t)len});
}

size_t kg_ascii_length(kg_str text) {
    size_t len = 0;
    for (uint64_t word; len + sizeof word <= text.len; len += sizeof word) {
        memcpy(&word, text.data + len, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (len < text.len && (unsigned char)text.data[len] < 0x80)
        len++;
    return len;
}
