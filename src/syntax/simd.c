#include "syntax/simd.h"

#ifdef __x86_64__
#define TIMES_8(byte)                                                                                 \
    (char)(byte), (char)(byte), (char)(byte), (char)(byte), (char)(byte), (char)(byte), (char)(byte), \
        (char)(byte)
#define ROW(byte) \
    { TIMES_8(byte), TIMES_8(byte), TIMES_8(byte), TIMES_8(byte) }
#define ROWS_4(first) ROW(first), ROW((first) + 1), ROW((first) + 2), ROW((first) + 3)
#define ROWS_16(first) ROWS_4(first), ROWS_4((first) + 4), ROWS_4((first) + 8), ROWS_4((first) + 12)
#define ROWS_64(first) ROWS_16(first), ROWS_16((first) + 16), ROWS_16((first) + 32), ROWS_16((first) + 48)

_Alignas(32) const char kg_repeated_bytes[256][32] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
#endif

static kg_isa chosen = KG_ISA_BEST;

void kg_simd_choose(kg_isa isa) {
    chosen = isa;
}

bool kg_simd_enabled(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return false;
#endif
    return chosen == KG_ISA_BEST;
}
