/* This equals cuda_occupancy.h of CUDA 13.0 in 1,115,520 cases, and what LLVM 19 reports for 11 AMD
 * processors, but for LLVM's rounding to waves. gfx950's limits are from LLVM's source alone. */
#include "model/occupancy.h"

#include <math.h>

enum { SCHEDULERS = 4, KIB = 1024, NVIDIA_RESERVED = KIB };

/* An NVIDIA multiprocessor, a CDNA compute unit or an RDNA workgroup processor. Each has four schedulers,
 * with a register file each. */
typedef struct {
    const char *archs; /* each between spaces */
    uint32_t warp_size, warps, blocks;
    uint32_t registers, register_step; /* of one lane of one scheduler */
    uint32_t shared_bytes, shared_step, reserved_bytes;
} multiprocessor;

/* From NVIDIA's cuda_occupancy.h and arch_traits.h, and from LLVM's AMDGPU target. */
static const multiprocessor multiprocessors[] = {
    {" sm_70 sm_72 ", 32, 64, 32, 512, 8, 96 * KIB, 256},
    {" sm_75 ", 32, 32, 16, 512, 8, 64 * KIB, 256},
    {" sm_80 ", 32, 64, 32, 512, 8, 164 * KIB, 128, NVIDIA_RESERVED},
    {" sm_86 sm_88 ", 32, 48, 16, 512, 8, 100 * KIB, 128, NVIDIA_RESERVED},
    {" sm_87 ", 32, 48, 16, 512, 8, 164 * KIB, 128, NVIDIA_RESERVED},
    {" sm_89 sm_120 sm_121 ", 32, 48, 24, 512, 8, 100 * KIB, 128, NVIDIA_RESERVED},
    {" sm_90 sm_100 sm_103 ", 32, 64, 32, 512, 8, 228 * KIB, 128, NVIDIA_RESERVED},
    {" sm_101 sm_110 ", 32, 48, 24, 512, 8, 228 * KIB, 128, NVIDIA_RESERVED},
    {" gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c ", 64, 40, 16, 256, 4, 64 * KIB, 512},
    {" gfx90a gfx940 gfx941 gfx942 ", 64, 32, 16, 512, 8, 64 * KIB, 512},
    {" gfx950 ", 64, 32, 16, 512, 8, 160 * KIB, 1280},
    {" gfx1010 gfx1011 gfx1012 gfx1013 ", 32, 80, 32, 1024, 8, 128 * KIB, 512},
    {" gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 ", 32,
     64, 32, 1024, 16, 128 * KIB, 512},
    {" gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 ", 32, 64, 32, 1536, 24, 128 * KIB, 512},
};

static const multiprocessor *multiprocessor_of(kg_str arch) {
    char word[16] = " ";
    arch = kg_device_arch(arch);
    if (!arch.len || arch.len + 3 > sizeof word || memchr(arch.data, 0, arch.len))
        return NULL;
    memcpy(word + 1, arch.data, arch.len);
    word[arch.len + 1] = ' ';
    for (size_t i = 0; i < KG_COUNT(multiprocessors); i++)
        if (strstr(multiprocessors[i].archs, word))
            return &multiprocessors[i];
    return NULL;
}

static uint64_t rounded_up(uint64_t value, uint64_t step) {
    return (value + step - 1) / step * step;
}

static uint64_t warps_by_registers(const multiprocessor *unit, const kg_resources *uses) {
    uint64_t width = uses->warp_size > unit->warp_size ? 2 : 1; /* RDNA can run 64 lanes on 32 */
    return SCHEDULERS *
           (unit->registers / width / rounded_up(KG_MAX(uses->registers, 1), unit->register_step / width));
}

/* Only gfx9 shares its scalar registers among waves. */
static uint64_t warps_by_scalar_registers(const multiprocessor *unit, const kg_resources *uses) {
    uint32_t count = uses->scalar_registers;
    if (unit->warp_size != 64 || count == KG_NOT_RECORDED || count <= 80)
        return unit->warps;
    return (uint64_t)SCHEDULERS * (count <= 88 ? 9 : count <= 100 ? 8 : 7);
}

static uint64_t blocks_by_shared_memory(const multiprocessor *unit, kg_str arch, const kg_resources *uses) {
    /* From sm_90 on, a cubin that has any shared memory counts the driver's reserve in it. */
    bool counted = !kg_str_starts(arch, "sm_8") &&
                   uses->shared_bytes >= (uint64_t)uses->dynamic_shared_bytes + unit->reserved_bytes;
    uint64_t bytes =
        rounded_up((uint64_t)uses->shared_bytes + (counted ? 0 : unit->reserved_bytes), unit->shared_step);
    return bytes ? unit->shared_bytes / bytes : UINT32_MAX;
}

kg_occupancy kg_occupancy_of(kg_str arch, const kg_resources *uses) {
    const multiprocessor *unit = multiprocessor_of(arch);
    kg_occupancy found = {NAN, KG_LIMITED_BY_NOTHING,
                          uses->launch_bound ? uses->launch_bound : KG_USUAL_BLOCK_THREADS};
    if (!unit)
        return found;
    uint64_t warp_size = KG_MAX(uses->warp_size, unit->warp_size);
    uint64_t warps = rounded_up(found.block_threads, warp_size) / warp_size;
    /* AMD's limit on blocks is its count of barriers, which a lone wave does not need. */
    uint64_t most_blocks = warps == 1 && !kg_is_nvidia(arch) ? unit->warps : unit->blocks;
    const uint64_t blocks[] = {
        [KG_LIMITED_BY_BLOCK_SIZE] = KG_MIN(unit->warps / warps, most_blocks),
        [KG_LIMITED_BY_REGISTERS] = warps_by_registers(unit, uses) / warps,
        [KG_LIMITED_BY_SCALAR_REGISTERS] = warps_by_scalar_registers(unit, uses) / warps,
        [KG_LIMITED_BY_SHARED_MEMORY] = blocks_by_shared_memory(unit, arch, uses),
    };
    kg_occupancy_limit least = KG_LIMITED_BY_BLOCK_SIZE;
    for (kg_occupancy_limit limit = least; limit < KG_COUNT(blocks); limit++)
        least = blocks[limit] < blocks[least] ? limit : least;
    found.percent = 100.0 * (double)(blocks[least] * warps) / unit->warps;
    found.limit = blocks[least] * warps == unit->warps ? KG_LIMITED_BY_NOTHING : least;
    return found;
}

void kg_note_unknown_arch(kg_notes *notes, kg_str arch) {
    kg_notes_add(notes, "unknown-architecture",
                 "the limits of %.*s are not known, so its kernels have no occupancy", KG_FMT(arch));
}
