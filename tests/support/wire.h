/* Protobuf bytes from a short notation. A field is its number and then
 *   :123 a varint     =1.5 a double     'text' a string     { fields } a message
 * and ! is a stray zero byte. Lengths are padded to four bytes, as Perfetto pads them. */
#ifndef KG_TESTS_WIRE_H
#define KG_TESTS_WIRE_H

#include "base/buffer.h"

void test_encode_wire(const char *notation, kg_buf *out);
void test_add_wire_bytes(kg_buf *out, uint32_t field, kg_str bytes);

#endif
