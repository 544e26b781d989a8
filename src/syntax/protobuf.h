/* Protobuf's wire format, field by field. It needs no schema and copies nothing. */
#ifndef KG_SYNTAX_PROTOBUF_H
#define KG_SYNTAX_PROTOBUF_H

#include "base/str.h"

typedef enum { KG_WIRE_VARINT = 0, KG_WIRE_FIXED64 = 1, KG_WIRE_BYTES = 2, KG_WIRE_FIXED32 = 5 } kg_wire_type;
typedef enum { KG_PROTO_GOOD, KG_PROTO_CUT, KG_PROTO_BROKEN } kg_proto_state;

/* Start with `kg_proto fields = {message}`. */
typedef struct {
    kg_str rest; /* after a failure, it starts at the field that failed */
    kg_proto_state state;
    uint32_t number;
    kg_wire_type type;
    uint64_t value; /* of a number; 0 for bytes */
    kg_str bytes;   /* of a string or a message; empty for a number */
} kg_proto;

/* False at the end of the message, and when `state` says what is wrong with the next field. */
bool kg_proto_next(kg_proto *fields);
double kg_proto_double(const kg_proto *field);

#endif
