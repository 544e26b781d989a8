#include "analysis/code/mix.h"

static bool is_one_of(kg_str word, const char *words) {
    for (kg_str rest = kg_str_of(words); rest.len;)
        if (kg_str_equal(word, kg_str_split(&rest, ' ')))
            return true;
    return false;
}

/* By the first part of the mnemonic that names a width. */
static size_t width_of(kg_str modifiers, char separator) {
    static const char *const spellings[KG_ACCESS_WIDTHS] = {
        "U8 S8 byte ubyte sbyte b8 u8 i8",
        "U16 S16 short ushort sshort b16 u16 i16",
        "32 dword b32",
        "64 dwordx2 dwordx3 b64 b96",
        "128 dwordx4 b128",
        "256",
    };
    while (modifiers.len) {
        kg_str modifier = kg_str_split(&modifiers, separator);
        for (size_t width = 0; width < KG_ACCESS_WIDTHS; width++)
            if (is_one_of(modifier, spellings[width]))
                return width;
    }
    return 2;
}

static void count_nvidia(kg_gpu_mix *mix, kg_str modifiers) {
    kg_str opcode = kg_str_split(&modifiers, '.');
    if (is_one_of(opcode, "LDG LD LDGSTS"))
        mix->loads[width_of(modifiers, '.')]++;
    else if (is_one_of(opcode, "STG ST"))
        mix->stores[width_of(modifiers, '.')]++;
    else if (is_one_of(opcode, "LDL STL"))
        mix->local++;
    else if (kg_str_ends(opcode, "MMA"))
        mix->tensor++;
    else if (is_one_of(opcode, "DADD DMUL DFMA DSETP DMNMX") || kg_str_has(modifiers, "F64") ||
             kg_str_has(modifiers, "64H"))
        mix->fp64++;
}

static void count_amd(kg_gpu_mix *mix, kg_str mnemonic, bool scratch_is_a_buffer) {
    kg_str rest = mnemonic, unit = kg_str_split(&rest, '_'), action = kg_str_split(&rest, '_');
    bool is_access = is_one_of(action, "load store");
    if (is_access && (kg_str_is(unit, "scratch") || (scratch_is_a_buffer && kg_str_is(unit, "buffer"))))
        mix->local++;
    else if (is_access && is_one_of(unit, "global flat buffer"))
        (kg_str_is(action, "load") ? mix->loads : mix->stores)[width_of(rest, '_')]++;
    else if (is_one_of(action, "mfma smfmac wmma swmmac"))
        mix->tensor++;
    else if (kg_str_has(mnemonic, "_f64"))
        mix->fp64++;
}

kg_gpu_mix kg_gpu_mix_of(const kg_compiled_kernel *kernel, kg_listing listing) {
    kg_gpu_mix mix = {0};
    bool scratch_is_a_buffer = kernel->uses.scratch_bytes &&
                               (kg_str_starts(kernel->arch, "gfx90") || kg_str_starts(kernel->arch, "gfx10"));
    KG_EACH (instruction, listing) {
        kg_str rest = instruction->text, mnemonic = kg_str_split(&rest, ' ');
        if (kg_str_starts(mnemonic, "@")) /* a predicate */
            mnemonic = kg_str_split(&rest, ' ');
        if (kg_is_nvidia(kernel->arch))
            count_nvidia(&mix, mnemonic);
        else
            count_amd(&mix, mnemonic, scratch_is_a_buffer);
    }
    return mix;
}
