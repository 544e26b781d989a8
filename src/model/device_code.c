#include "model/device_code.h"

#include "base/limits.h"

static kg_str keep(kg_device_code *build, kg_str text, uint32_t *id) {
    *id = kg_intern_add(&build->texts, text);
    return build->texts.keys.items[*id];
}

void kg_device_code_add(kg_device_code *build, const kg_compiled_kernel *kernel) {
    struct {
        uint64_t fingerprint;
        kg_resources uses;
        uint32_t name, arch, unused;
    } identity = {kernel->fingerprint, kernel->uses};
    kg_compiled_kernel copy = *kernel;
    copy.name = keep(build, kernel->name, &identity.name);
    copy.arch = keep(build, kernel->arch, &identity.arch);
    if (kg_intern_add(&build->identities, KG_BYTES_OF(identity)) < build->kernels.count)
        return;
    copy.file = keep(build, kernel->file, &identity.unused);
    copy.compiler = keep(build, kernel->compiler, &identity.unused);
    bool fits = kernel->code.len && build->kept_bytes + kernel->code.len <= KG_MAX_KEPT_CODE_BYTES;
    copy.code = fits ? kg_arena_copy(&build->arena, kernel->code) : KG_STR("");
    build->kept_bytes += copy.code.len;
    KG_PUSH(build->kernels, copy);
}

void kg_device_code_free(kg_device_code *build) {
    KG_FREE(build->kernels);
    kg_intern_free(&build->texts);
    kg_intern_free(&build->identities);
    kg_arena_free(&build->arena);
    *build = (kg_device_code){0};
}

bool kg_same_code(const kg_compiled_kernel *a, const kg_compiled_kernel *b) {
    /* Whether spills are recorded depends on the compiler's version, and not on the code. */
    kg_resources uses = a->uses;
    uses.spills = b->uses.spills;
    return a->fingerprint == b->fingerprint && kg_str_equal(KG_BYTES_OF(uses), KG_BYTES_OF(b->uses));
}

kg_str kg_device_arch(kg_str arch) {
    if (kg_is_nvidia(arch) && !kg_str_take_suffix(&arch, "a"))
        kg_str_take_suffix(&arch, "f");
    return arch;
}

void kg_tag_name(kg_buf *name, kg_str symbol, kg_str arch) {
    name->len = 0;
    kg_buf_add(name, symbol);
    kg_buf_printf(name, " [%.*s]", KG_FMT(kg_device_arch(arch)));
}

kg_str kg_take_arch_tag(kg_str *name) {
    const char *open = kg_str_ends(*name, "]") ? kg_str_last(*name, '[') : NULL;
    if (!open || open == name->data || open[-1] != ' ')
        return KG_STR("");
    kg_str arch = kg_str_between(open + 1, name->data + name->len - 1);
    if (!kg_is_nvidia(arch) && !kg_str_starts(arch, "gfx") && !kg_str_starts(arch, "amdgcn-"))
        return KG_STR("");
    *name = kg_str_between(name->data, open - 1);
    return arch;
}
