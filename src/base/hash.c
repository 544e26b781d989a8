#include "base/hash.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t kg_hash(kg_str bytes) {
    return XXH3_64bits(bytes.data ? bytes.data : "", bytes.len);
}

uint64_t kg_hash_number(uint64_t value) {
    XXH64_canonical_t bytes;
    XXH64_canonicalFromHash(&bytes, value);
    return XXH3_64bits(&bytes, sizeof bytes);
}
