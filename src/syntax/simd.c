#include "syntax/simd.h"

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
