#include "support/wire.h"

#include <stdlib.h>

static void add_varint(kg_buf *out, uint64_t value, int least_bytes) {
    for (; value > 0x7F || least_bytes > 1; value >>= 7, least_bytes--)
        kg_buf_char(out, (char)(value | 0x80));
    kg_buf_char(out, (char)value);
}

void test_add_wire_bytes(kg_buf *out, uint32_t field, kg_str bytes) {
    add_varint(out, field << 3 | 2, 1);
    add_varint(out, bytes.len, 4);
    kg_buf_add(out, bytes);
}

static const char *encode_message(const char *at, kg_buf *out) {
    while (*at && *at != '}') {
        if (!kg_is_digit(*at)) {
            kg_buf_repeat(out, '\0', *at++ == '!');
            continue;
        }
        char *end = NULL;
        uint32_t field = (uint32_t)strtoul(at, &end, 10);
        char kind = *end;
        at = end + 1;
        if (kind == ':') {
            add_varint(out, field << 3, 1);
            add_varint(out, strtoull(at, &end, 10), 1);
            at = end;
        } else if (kind == '=') {
            double value = strtod(at, &end);
            add_varint(out, field << 3 | 1, 1);
            kg_buf_add(out, (kg_str){(const char *)&value, sizeof value});
            at = end;
        } else if (kind == '\'') {
            size_t len = strcspn(at, "'");
            test_add_wire_bytes(out, field, (kg_str){at, len});
            at += len + 1;
        } else {
            kg_buf inner = {0};
            at = encode_message(at, &inner) + 1;
            test_add_wire_bytes(out, field, kg_buf_str(&inner));
            kg_buf_free(&inner);
        }
    }
    return at;
}

void test_encode_wire(const char *notation, kg_buf *out) {
    encode_message(notation, out);
}
