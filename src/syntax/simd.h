/* Byte searches, 64 bytes at a time, in AVX2, NEON and plain C. A scanner writes its hot loop once, as a
 * KG_KERNEL function whose first parameter is a kg_simd, and KG_SIMD_VARIANTS compiles it for each. */
#ifndef KG_SYNTAX_SIMD_H
#define KG_SYNTAX_SIMD_H

#include "base/str.h"

#define KG_BLOCK 64
#define KG_KERNEL static inline __attribute__((always_inline))

/* Bit n of a mask stands for byte n. Each function loads a whole block, or half a block. */
typedef struct {
    uint64_t (*find)(const char *block, char byte);
    uint32_t (*find_half)(const char *half, char byte);
    uint32_t (*differ_half)(const char *half, const char *other);
    uint32_t (*digits_half)(const char *half);
} kg_simd;

typedef enum { KG_ISA_BEST, KG_ISA_SCALAR } kg_isa;

/* For tests and benchmarks. Call it while nothing is being scanned. */
void kg_simd_choose(kg_isa isa);
bool kg_simd_enabled(void);

/* Bit n is the parity of bits 0 to n: from the quotes, it gives the bytes inside them. */
static inline uint64_t kg_prefix_parity(uint64_t mask) {
    for (unsigned shift = 1; shift < KG_BLOCK; shift *= 2)
        mask ^= mask << shift;
    return mask;
}

#define KG_LOW_BITS UINT64_C(0x7F7F7F7F7F7F7F7F)
#define KG_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (unsigned char)(byte))

/* Eight bytes, the first in the lowest bits. */
static inline uint64_t kg_load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* A bit for each byte of the word that is above `most`, which is below 128. */
static inline uint32_t kg_bytes_above(uint64_t word, unsigned char most) {
    uint64_t high_bits = (((word & KG_LOW_BITS) + KG_EVERY_BYTE(127 - most)) | word) & ~KG_LOW_BITS;
    return (uint32_t)((high_bits >> 7) * UINT64_C(0x0102040810204080) >> 56);
}

static inline uint32_t kg_scalar_find_half(const char *half, char byte) {
    uint32_t others = 0;
    for (unsigned at = 0; at < 32; at += 8)
        others |= kg_bytes_above(kg_load_word(half + at) ^ KG_EVERY_BYTE(byte), 0) << at;
    return ~others;
}

static inline uint64_t kg_scalar_find(const char *block, char byte) {
    return kg_scalar_find_half(block, byte) | (uint64_t)kg_scalar_find_half(block + 32, byte) << 32;
}

static inline uint32_t kg_scalar_differ_half(const char *half, const char *other) {
    uint32_t mask = 0;
    for (unsigned at = 0; at < 32; at += 8)
        mask |= kg_bytes_above(kg_load_word(half + at) ^ kg_load_word(other + at), 0) << at;
    return mask;
}

static inline uint32_t kg_scalar_digits_half(const char *half) {
    uint32_t others = 0;
    for (unsigned at = 0; at < 32; at += 8)
        others |= kg_bytes_above(kg_load_word(half + at) ^ KG_EVERY_BYTE('0'), 9) << at;
    return ~others;
}

#define KG_SCALAR \
    ((kg_simd){kg_scalar_find, kg_scalar_find_half, kg_scalar_differ_half, kg_scalar_digits_half})
#define KG_VECTOR \
    ((kg_simd){kg_vector_find, kg_vector_find_half, kg_vector_differ_half, kg_vector_digits_half})

#if defined(__x86_64__) && !defined(__clang_analyzer__)
#include <immintrin.h>
#define KG_VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

KG_VECTOR_TARGET static inline __m256i kg_vector_load(const char *half) {
    return _mm256_loadu_si256((const __m256i *)(const void *)half);
}

/* Each byte value, 32 times. gcc would build a constant afresh at each use, in three instructions. */
extern const char kg_repeated_bytes[256][32] __attribute__((visibility("hidden")));

KG_VECTOR_TARGET static inline __m256i kg_vector_of(int byte) {
    return kg_vector_load(kg_repeated_bytes[(unsigned char)byte]);
}

KG_VECTOR_TARGET static inline uint32_t kg_vector_find_half(const char *half, char byte) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(kg_vector_load(half), kg_vector_of(byte)));
}

KG_VECTOR_TARGET static inline uint32_t kg_vector_differ_half(const char *half, const char *other) {
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(kg_vector_load(half), kg_vector_load(other)));
}

KG_VECTOR_TARGET static inline uint32_t kg_vector_digits_half(const char *half) {
    /* The shift puts '0' at the lowest signed value, so that one comparison tests both ends. */
    __m256i shifted = _mm256_add_epi8(kg_vector_load(half), kg_vector_of(128 - '0'));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(kg_vector_of(-128 + 10), shifted));
}

#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#include <arm_neon.h>
#define KG_VECTOR_TARGET

static inline uint8x16_t kg_vector_load(const char *quarter) {
    return vld1q_u8((const uint8_t *)quarter);
}

/* NEON has no instruction that gathers a bit from each byte, so weighted bytes are added in pairs. */
static inline uint32_t kg_vector_mask(uint8x16_t low, uint8x16_t high) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t sums = vpaddq_u8(vandq_u8(low, weights), vandq_u8(high, weights));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint32_t kg_vector_find_half(const char *half, char byte) {
    uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    return kg_vector_mask(vceqq_u8(kg_vector_load(half), wanted),
                          vceqq_u8(kg_vector_load(half + 16), wanted));
}

static inline uint32_t kg_vector_differ_half(const char *half, const char *other) {
    return ~kg_vector_mask(vceqq_u8(kg_vector_load(half), kg_vector_load(other)),
                           vceqq_u8(kg_vector_load(half + 16), kg_vector_load(other + 16)));
}

static inline uint32_t kg_vector_digits_half(const char *half) {
    uint8x16_t zero = vdupq_n_u8('0'), ten = vdupq_n_u8(10);
    return kg_vector_mask(vcltq_u8(vsubq_u8(kg_vector_load(half), zero), ten),
                          vcltq_u8(vsubq_u8(kg_vector_load(half + 16), zero), ten));
}

#else
#define KG_VECTOR_TARGET
#define kg_vector_find_half kg_scalar_find_half
#define kg_vector_differ_half kg_scalar_differ_half
#define kg_vector_digits_half kg_scalar_digits_half
#endif

KG_VECTOR_TARGET static inline uint64_t kg_vector_find(const char *block, char byte) {
    return kg_vector_find_half(block, byte) | (uint64_t)kg_vector_find_half(block + 32, byte) << 32;
}

/* Defines `static type name parameters`, which runs name_kernel(simd, arguments...) in the best variant:
 *     KG_SIMD_VARIANTS(size_t, count_rows, (const char *at, size_t len), at, len) */
/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` is a parameter list */
#define KG_SIMD_VARIANTS(type, name, parameters, ...)                                       \
    KG_VECTOR_TARGET static type name##_vector parameters {                                 \
        return name##_kernel(KG_VECTOR, __VA_ARGS__);                                       \
    }                                                                                       \
    __attribute__((noinline)) static type name##_scalar parameters {                        \
        return name##_kernel(KG_SCALAR, __VA_ARGS__);                                       \
    }                                                                                       \
    static type name parameters {                                                           \
        return kg_simd_enabled() ? name##_vector(__VA_ARGS__) : name##_scalar(__VA_ARGS__); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
