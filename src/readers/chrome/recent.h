/* Ids of the short names seen lately. Most events have one of a few dozen, and this spares them a hash. */
#ifndef KG_READERS_CHROME_RECENT_H
#define KG_READERS_CHROME_RECENT_H

#include "syntax/simd.h"

enum { KG_RECENT_WORDS = 4, KG_RECENT_BITS = 9 };

typedef struct {
    uint64_t words[KG_RECENT_WORDS];
    uint32_t len, id_plus_one;
} kg_recent_name;

/* Zeroed means empty. The last slot takes what is too long or too short to remember. */
typedef struct {
    kg_recent_name slots[(1 << KG_RECENT_BITS) + 1];
} kg_recent_names;

/* Where the name's id plus one is kept; the caller fills it in when it is 0. */
static inline uint32_t *kg_recent_id(kg_recent_names *recent, kg_str name) {
    kg_recent_name *slot = &recent->slots[1 << KG_RECENT_BITS];
    if (name.len < 8 || name.len > sizeof slot->words) {
        slot->id_plus_one = 0;
        return &slot->id_plus_one;
    }
    /* Four words that overlap cover any such name. */
    size_t last = name.len - 8, second = KG_MIN(last, (size_t)8);
    uint64_t a = kg_load_word(name.data), b = kg_load_word(name.data + second);
    uint64_t c = kg_load_word(name.data + last - second), d = kg_load_word(name.data + last);
    slot = &recent->slots[(a + 3 * b + 5 * d) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - KG_RECENT_BITS)];
    if ((slot->words[0] ^ a) | (slot->words[1] ^ b) | (slot->words[2] ^ c) | (slot->words[3] ^ d) |
        (slot->len ^ name.len))
        *slot = (kg_recent_name){{a, b, c, d}, (uint32_t)name.len};
    return &slot->id_plus_one;
}

#endif
