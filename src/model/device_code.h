/* The GPU kernels in a build's output, as the compiler left them. */
#ifndef KG_MODEL_DEVICE_CODE_H
#define KG_MODEL_DEVICE_CODE_H

#include "base/buffer.h"
#include "base/intern.h"

#define KG_NOT_RECORDED UINT32_MAX

/* What a kernel takes of the device. Has no padding, so that its bytes are a key. */
typedef struct {
    uint32_t registers;                               /* a thread's; on AMD, vector and accumulator */
    uint32_t accumulator_registers, scalar_registers; /* or KG_NOT_RECORDED */
    uint32_t shared_bytes;                            /* a block's */
    uint32_t dynamic_shared_bytes;                    /* the part of that which Triton asks for at launch */
    uint32_t scratch_bytes;                           /* a thread's: spills, local arrays and call frames */
    uint32_t spills, scalar_spills;                   /* or KG_NOT_RECORDED */
    uint32_t launch_bound;                            /* most threads in a block; 0 when it has none */
    uint32_t warp_size;
    uint32_t code_bytes;
} kg_resources;

/* One kernel for one architecture. Its text belongs to the build, and is NUL-terminated. */
typedef struct {
    kg_str name;     /* the symbol */
    kg_str arch;     /* such as "sm_90a" or "gfx90a" */
    kg_str file;     /* the first that holds it */
    kg_str compiler; /* empty when unknown */
    kg_resources uses;
    uint32_t elf_flags;   /* they name the target to a disassembler */
    uint64_t fingerprint; /* of its instructions and its callees', wherever symbols lie; 0: not taken */
    kg_str code;          /* empty when it was not kept */
} kg_compiled_kernel;

/* Zeroed means empty. A name may occur several times for one architecture, as Triton's variants do. */
typedef struct {
    KG_VEC(kg_compiled_kernel) kernels;
    uint32_t uncompiled; /* translation units that hold PTX or bitcode, and no machine code */
    uint64_t kept_bytes; /* of code */
    kg_intern texts, identities;
    kg_arena arena;
} kg_device_code;

/* Copies it, unless the build has an equal one. */
void kg_device_code_add(kg_device_code *build, const kg_compiled_kernel *kernel);
void kg_device_code_free(kg_device_code *build);

/* The same instructions, with the same resources. */
bool kg_same_code(const kg_compiled_kernel *a, const kg_compiled_kernel *b);

static inline bool kg_is_nvidia(kg_str arch) {
    return kg_str_starts(arch, "sm_");
}

/* "sm_90" of "sm_90a": both run on the same device. */
kg_str kg_device_arch(kg_str arch);

/* In a run, a compiled kernel is named as in "_Z4gemmPf [sm_90]". This replaces the content of *name. */
void kg_tag_name(kg_buf *name, kg_str symbol, kg_str arch);
/* Takes such a tag off, and returns its architecture; empty when there is none. */
kg_str kg_take_arch_tag(kg_str *name);

#endif
