/* Kinds overlap: a vector load is also data movement. 128-bit moves and bitwise operations are vector work
 * only beside other vector instructions, or in a function that moves 128 bits to or from memory and has no
 * scalar float. Clearing a register never counts. Architectures but x86-64 and AArch64 get no kinds. */
#include "readers/perf/instructions.h"

#include "readers/perf/text.h"

#define IS(class) (1u << KG_MIX_##class)
#define VECTOR_128 (IS(VECTOR) | IS(VECTOR_128))
/* Scalar code also uses these 128-bit instructions: to copy or negate a float, or to copy a struct. */
#define AUXILIARY (1u << KG_MIX_COUNT)
#define TOUCHES_MEMORY (2u << KG_MIX_COUNT)

typedef struct {
    kg_str name, operands;
} parsed;

static parsed parse(kg_str text) {
    static const char prefixes[] =
        "lock|rep|repz|repe|repnz|repne|notrack|bnd|data16|addr32|cs|ds|es|fs|gs|ss|"
        "rex|rex.W|{vex}|{vex3}|{evex}";
    static const char *const remarks[] = {"# ", "<", "//"};
    parsed out = {kg_take_word(&text)};
    while (text.len && kg_is_one_of(out.name, prefixes))
        out.name = kg_take_word(&text);
    for (size_t i = 0; i < KG_COUNT(remarks); i++)
        text = kg_str_slice(text, 0, kg_str_find(text, remarks[i]));
    out.operands = kg_str_trim(text);
    return out;
}

/* Whether an operand is a register such as x12: one of `letters`, then a number. */
static bool has_register(kg_str operands, const char *letters) {
    for (size_t i = 0; i + 1 < operands.len; i++) {
        const char *at = operands.data + i;
        if (*at && strchr(letters, *at) && kg_is_digit(at[1]) && (!i || strchr(" ,[{", at[-1])))
            return true;
    }
    return false;
}

/* The sources of "vpxor %xmm1,%xmm1,%xmm0" are its first two operands, or in Intel's syntax its last two. */
static bool clears_register(kg_str name, kg_str operands) {
    bool destination_last = kg_str_starts(operands, "%");
    kg_str a = kg_str_trim(kg_str_split(&operands, ',')), b = kg_str_trim(kg_str_split(&operands, ','));
    kg_str c = kg_str_trim(operands);
    return kg_str_has(name, "xor") && kg_str_equal(b, destination_last || !c.len ? a : c);
}

static bool is_x86_scalar(kg_str name) {
    if (kg_str_starts(name, "cvt"))
        return kg_has_one_of(name, "2ss|2sd|2sh|ss2|sd2|sh2");
    kg_str type = kg_str_slice(name, name.len - KG_MIN(name.len, 2), name.len);
    return kg_is_one_of(type, "ss|sd|sh") && !kg_starts_with_one_of(name, "p|broadcast");
}

static uint32_t classify_x86_move(kg_str name, bool memory) {
    if (!kg_starts_with_one_of(name,
                               "mov|cmov|kmov|push|pop|xchg|stos|lods|lddqu|broadcast|pbroadcast|gather|"
                               "pgather|scatter|pscatter|maskmov|pmaskmov|pmovzx|pmovsx|fld|fild|fst|fist") ||
        kg_starts_with_one_of(name, "popcnt|movmsk"))
        return 0;
    if (memory && kg_starts_with_one_of(name, "movap|movdqa|movntp|movntdq"))
        return IS(DATA_MOVEMENT) | IS(ALIGNED_MOVE);
    return IS(DATA_MOVEMENT) |
           (memory && kg_starts_with_one_of(name, "movup|movdqu|lddqu") ? IS(UNALIGNED_MOVE) : 0);
}

static uint32_t classify_x86(parsed op) {
    kg_str name = op.name, operands = op.operands;
    if (kg_starts_with_one_of(name, "j|call|ret|loop"))
        return IS(BRANCH);
    if (kg_str_starts(name, "prefetch"))
        return IS(PREFETCH);
    kg_str_take_prefix(&name, "v");
    bool memory = kg_has_one_of(operands, "(|[");
    uint32_t classes = classify_x86_move(name, memory);
    bool moves = classes != 0;
    if (kg_starts_with_one_of(name, "fmadd|fmsub|fnmadd|fnmsub|fcmadd"))
        classes |= IS(FMA);
    if (!kg_has_one_of(operands, "xmm|ymm|zmm"))
        return !moves && kg_str_starts(op.name, "f") ? IS(SCALAR_FLOAT) : classes;
    if (is_x86_scalar(name))
        return moves ? classes : classes | IS(SCALAR_FLOAT);
    if (kg_is_one_of(name, "movd|movq|movw") || clears_register(name, operands))
        return classes;
    if (kg_has_one_of(operands, "zmm|ZMMWORD"))
        return classes | IS(VECTOR) | IS(VECTOR_512);
    if (kg_has_one_of(operands, "ymm|YMMWORD"))
        return classes | IS(VECTOR) | IS(VECTOR_256);
    if (moves ||
        kg_starts_with_one_of(name, "and|or|xor|pand|por|pxor|blendv|unpck|punpck|pinsr|pextr|insertps"))
        return classes | AUXILIARY | (moves && memory ? TOUCHES_MEMORY : 0);
    return classes | VECTOR_128;
}

static uint32_t classify_aarch64(parsed op) {
    kg_str name = op.name, operands = op.operands;
    if (kg_is_one_of(name, "b|bl|br|cbz|cbnz|tbz|tbnz") || kg_starts_with_one_of(name, "b.|bc.|blr|bra|ret"))
        return IS(BRANCH);
    if (kg_str_starts(name, "prf"))
        return IS(PREFETCH);
    bool memory = kg_starts_with_one_of(name, "ld|st");
    bool moves = memory || kg_starts_with_one_of(name, "mov|fmov|umov|smov|dup|ins");
    uint32_t classes = moves ? IS(DATA_MOVEMENT) : 0;
    if (kg_starts_with_one_of(name,
                              "fmla|fmls|fmad|fmsub|fmsb|fnmad|fnmsub|fnmsb|fnmla|fnmls|fcmla|fmmla|bfmla"))
        classes |= IS(FMA);
    if (has_register(operands, "z"))
        return classes | IS(VECTOR); /* SVE: the processor sets the width */
    bool full = kg_has_one_of(operands, ".16b|.8h|.4s|.2d") || has_register(operands, "q");
    bool half = kg_has_one_of(operands, ".8b|.4h|.2s");
    if (kg_str_is(name, "movi"))
        return classes;
    if ((full || half) && (moves || kg_is_one_of(name, "and|orr|eor|bic|bit|bif|bsl")))
        return full ? classes | AUXILIARY | (memory ? TOUCHES_MEMORY : 0) : classes;
    if (full || half)
        return classes | (full ? VECTOR_128 : IS(VECTOR));
    return !moves && kg_starts_with_one_of(name, "f|scvtf|ucvtf") ? classes | IS(SCALAR_FLOAT) : classes;
}

void kg_classify_instructions(kg_instruction *items, size_t count) {
    size_t x86 = 0, aarch64 = 0;
    for (size_t i = 0; i < count; i++) {
        kg_str operands = parse(items[i].text).operands;
        x86 += kg_has_one_of(operands, "%r|%e|xmm|ymm|zmm|PTR|rax|rbx|rcx|rdx|rsi|rdi|rbp|rsp|eax|ecx|edx");
        aarch64 +=
            has_register(operands, "xwzq") || (has_register(operands, "v") && kg_str_has(operands, "."));
    }
    uint32_t seen = 0;
    for (size_t i = 0; i < count && (x86 || aarch64); i++) {
        parsed op = parse(items[i].text);
        items[i].classes = x86 >= aarch64 ? classify_x86(op) : classify_aarch64(op);
        seen |= items[i].classes;
    }
    bool only_copies = seen & TOUCHES_MEMORY && !(seen & IS(SCALAR_FLOAT));
    for (size_t i = 0; i < count; i++) {
        if (items[i].classes & AUXILIARY && (seen & IS(VECTOR) || only_copies))
            items[i].classes |= VECTOR_128;
        items[i].classes &= AUXILIARY - 1;
    }
}
