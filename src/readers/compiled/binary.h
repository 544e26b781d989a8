/* Fields of a binary file, and what to say when they are wrong. */
#ifndef KG_READERS_COMPILED_BINARY_H
#define KG_READERS_COMPILED_BINARY_H

#include "base/error.h"

typedef struct {
    const char *name; /* a member is named as in "libk.a(k.o)" */
    kg_str bytes;     /* as stored; what lies outside them was unpacked, and has no place */
} kg_binary;

static inline bool kg_within(kg_str bytes, uint64_t offset, uint64_t size) {
    return offset <= bytes.len && size <= bytes.len - offset;
}

/* A little-endian number of `size` bytes; 0 where it lies past the end. */
static inline uint64_t kg_field_at(kg_str bytes, uint64_t offset, size_t size) {
    uint64_t value = 0;
    if (kg_within(bytes, offset, size))
        memcpy(&value, bytes.data + offset, size);
    return value;
}

/* `part` is what is wrong, such as "a fat binary", and starts at `at`. */
kg_status kg_fail_cut_short(const kg_binary *file, const char *at, const char *part, kg_error *err);
kg_status kg_fail_damaged(const kg_binary *file, const char *at, const char *part, kg_error *err);
kg_status kg_fail_too_large(const kg_binary *file, const char *at, const char *part, uint64_t most_bytes,
                            kg_error *err);

#endif
