#include "syntax/protobuf.h"

enum { LONGEST_VARINT = 10, LARGEST_FIELD_NUMBER = (1 << 29) - 1 };

static void drop(kg_str *text, size_t count) {
    text->data += count;
    text->len -= count;
}

static kg_proto_state take_varint(kg_str *text, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < LONGEST_VARINT; i++) {
        if (i == text->len)
            return KG_PROTO_CUT;
        unsigned char byte = (unsigned char)text->data[i];
        *value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            drop(text, i + 1);
            return KG_PROTO_GOOD;
        }
    }
    return KG_PROTO_BROKEN;
}

static kg_proto_state take_fixed(kg_str *text, size_t size, uint64_t *value) {
    if (text->len < size)
        return KG_PROTO_CUT;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(unsigned char)text->data[i] << (8 * i);
    drop(text, size);
    return KG_PROTO_GOOD;
}

static kg_proto_state take_bytes(kg_str *text, kg_str *bytes) {
    uint64_t size = 0;
    kg_proto_state state = take_varint(text, &size);
    if (state || size > text->len)
        return state ? state : KG_PROTO_CUT;
    *bytes = (kg_str){text->data, (size_t)size};
    drop(text, bytes->len);
    return KG_PROTO_GOOD;
}

static kg_proto_state take_field(kg_str *text, kg_proto *field) {
    uint64_t tag = 0;
    kg_proto_state state = take_varint(text, &tag);
    if (state || tag >> 3 == 0 || tag >> 3 > LARGEST_FIELD_NUMBER)
        return state ? state : KG_PROTO_BROKEN;
    field->number = (uint32_t)(tag >> 3);
    field->type = (kg_wire_type)(tag & 7);
    field->value = 0;
    field->bytes = KG_STR("");
    switch (field->type) {
    case KG_WIRE_VARINT:
        return take_varint(text, &field->value);
    case KG_WIRE_BYTES:
        return take_bytes(text, &field->bytes);
    case KG_WIRE_FIXED64:
        return take_fixed(text, 8, &field->value);
    case KG_WIRE_FIXED32:
        return take_fixed(text, 4, &field->value);
    }
    return KG_PROTO_BROKEN;
}

bool kg_proto_next(kg_proto *fields) {
    kg_str rest = fields->rest;
    if (!rest.len || (fields->state = take_field(&rest, fields)))
        return false;
    fields->rest = rest;
    return true;
}

double kg_proto_double(const kg_proto *field) {
    double value;
    memcpy(&value, &field->value, sizeof value);
    return value;
}
