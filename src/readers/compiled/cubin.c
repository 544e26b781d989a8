/* NVIDIA's cubins. Each kernel has a section of code, which its other sections name in sh_info. */
#include <stdio.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "readers/compiled/functions.h"
#include "readers/compiled/images.h"

enum { SECTION_INFO = SHT_LOPROC, SYMBOL_IS_KERNEL = 0x10, WARP_SIZE = 32 };
/* From this ABI version on (CUDA 12.8 for Blackwell, then all of CUDA 13), the flags are laid out anew. */
enum { SECOND_LAYOUT = 8, FIRST_LAYOUT_SPECIFIC = 0x800, SECOND_LAYOUT_SPECIFIC = 0x8 };
enum { SIZED_VALUE = 4, COMPAT_SPECIFIC = 9, ANNOTATION_SPILL = 1 };
enum {
    MAX_THREADS = 0x05,
    REQUIRED_THREADS = 0x10,
    FRAME_SIZE = 0x11,
    MIN_STACK_SIZE = 0x12,
    REGISTER_COUNT = 0x2f,
    ANNOTATIONS = 0x55,
};
enum { INSTRUCTION_BYTES = 16, USER_BANK = 3, ADDRESS_BANK = 4 };

/* What belongs to one section of code. */
typedef struct {
    kg_resources uses;
    uint32_t frame_bytes, stack_bytes, local_bytes;
} section_facts;

typedef struct {
    kg_elf *elf;
    unsigned sm;
    section_facts *facts;       /* by section */
    kg_functions functions;     /* by section */
    KG_VEC(uint64_t) constants; /* where each __constant__ variable starts, in order */
    kg_buf scratch;
} cubin;

typedef struct {
    unsigned id;
    kg_str value;
} attribute;

/* False at the end, and for one that runs past it; *rest is then not empty. */
static bool take_attribute(kg_str *rest, attribute *out) {
    bool sized = kg_field_at(*rest, 0, 1) == SIZED_VALUE;
    size_t size = 4 + (sized ? kg_field_at(*rest, 2, 2) : 0);
    if (size > rest->len)
        return false;
    *out = (attribute){(unsigned)kg_field_at(*rest, 1, 1), kg_str_slice(*rest, sized ? 4 : 2, size)};
    *rest = kg_str_slice(*rest, size, rest->len);
    return true;
}

static uint32_t word_at(kg_str bytes, size_t index) {
    return (uint32_t)kg_field_at(bytes, 4 * index, 4);
}

static void read_symbol_attribute(cubin *self, attribute found) {
    uint32_t symbol = word_at(found.value, 0), value = word_at(found.value, 1);
    if (symbol >= self->elf->symbols.count)
        return;
    const kg_symbol *owner = &self->elf->symbols.items[symbol];
    if (!(owner->other & SYMBOL_IS_KERNEL)) /* a kernel's section also holds the functions that it calls */
        return;
    section_facts *facts = &self->facts[owner->section];
    if (found.id == REGISTER_COUNT)
        facts->uses.registers = value;
    else if (found.id == FRAME_SIZE)
        facts->frame_bytes = value;
    else if (value != UINT32_MAX) /* which recursion gives */
        facts->stack_bytes = value;
}

static kg_status read_attributes(cubin *self, const kg_section *section, section_facts *owner,
                                 kg_error *err) {
    KG_TRY(kg_elf_spend(self->elf, section->bytes.len, err));
    kg_str rest = section->bytes;
    for (attribute found; take_attribute(&rest, &found);)
        if (found.id == REGISTER_COUNT || found.id == FRAME_SIZE || found.id == MIN_STACK_SIZE)
            read_symbol_attribute(self, found);
        else if (found.id == MAX_THREADS || found.id == REQUIRED_THREADS)
            owner->uses.launch_bound =
                word_at(found.value, 0) * word_at(found.value, 1) * word_at(found.value, 2);
        else if (found.id == ANNOTATIONS)
            for (size_t i = 0; i < found.value.len / 8; i++)
                owner->uses.spills += word_at(found.value, 2 * i) == ANNOTATION_SPILL;
    return rest.len ? kg_fail_damaged(self->elf->file, rest.data, "a cubin's list of attributes", err)
                    : KG_OK;
}

static bool starts(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static size_t owner_of(const cubin *self, const kg_section *section) {
    return section->header.sh_info < self->elf->sections.count ? section->header.sh_info : 0;
}

static kg_status read_facts(cubin *self, kg_error *err) {
    KG_EACH (section, self->elf->sections) {
        section_facts *owner = &self->facts[owner_of(self, section)];
        uint32_t size = (uint32_t)KG_MIN(section->header.sh_size, INT32_MAX);
        if (section->header.sh_type == SECTION_INFO)
            KG_TRY(read_attributes(self, section, owner, err));
        else if (starts(section->name, ".nv.shared."))
            owner->uses.shared_bytes = size;
        else if (starts(section->name, ".nv.local."))
            owner->local_bytes = size;
    }
    return KG_OK;
}

static int by_value(const void *left, const void *right) {
    return KG_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t start_of_constant(const cubin *self, uint64_t offset) {
    size_t low = 0, high = self->constants.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->constants.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? self->constants.items[low - 1] : 0;
}

/* An instruction names a __constant__ variable, or the address of a __device__ one, by its offset in a bank.
 * That moves when another is added, so the variable is numbered by its first use instead. */
static uint64_t without_place(const cubin *self, uint64_t low_word, kg_intern *variables, kg_buf *numbers) {
    enum { BARRIER = 0xb1d, UNIFORM_LOAD = 0x7ac };
    uint64_t opcode = low_word & 0xfff, form = opcode >> 9, bank = low_word >> 54 & 31;
    if ((bank != USER_BANK && bank != ADDRESS_BANK) || (form != 3 && form != 5) || opcode == BARRIER)
        return low_word;
    unsigned shift = opcode == UNIFORM_LOAD ? 37 : 38;
    uint64_t offset = low_word >> shift & 0xffff;
    uint64_t start = bank == USER_BANK ? start_of_constant(self, offset) : offset / 8 * 8;
    uint64_t variable = bank << 32 | start;
    uint32_t number = kg_intern_add(variables, KG_BYTES_OF(variable));
    kg_buf_add(numbers, KG_BYTES_OF(number));
    return low_word - (start << shift);
}

static uint64_t hash_code(cubin *self, kg_str code) {
    kg_intern variables = {0};
    self->scratch.len = 0;
    kg_buf_add(&self->scratch, code);
    for (size_t at = 0; self->sm >= 70 && at + INSTRUCTION_BYTES <= code.len; at += INSTRUCTION_BYTES) {
        uint64_t word = without_place(self, kg_field_at(code, at, 8), &variables, &self->scratch);
        memcpy(self->scratch.data + at, &word, sizeof word);
    }
    kg_intern_free(&variables);
    return kg_hash(kg_buf_str(&self->scratch));
}

static void add_callees(cubin *self, const kg_section *relocations, kg_function *caller) {
    size_t size = relocations->header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    for (size_t at = 0; at + size <= relocations->bytes.len; at += size) {
        uint64_t symbol = ELF64_R_SYM(kg_field_at(relocations->bytes, at + offsetof(Elf64_Rel, r_info), 8));
        if (symbol < self->elf->symbols.count && self->elf->symbols.items[symbol].type == STT_FUNC &&
            self->elf->symbols.items[symbol].section)
            KG_PUSH(caller->callees, self->elf->symbols.items[symbol].section);
    }
}

static kg_status read_functions(cubin *self, kg_error *err) {
    kg_elf *elf = self->elf;
    const kg_section *bank = kg_elf_section(elf, ".nv.constant3");
    KG_EACH (symbol, elf->symbols)
        if (&elf->sections.items[symbol->section] == bank)
            KG_PUSH(self->constants, symbol->value);
    KG_SORT(self->constants, by_value);
    for (size_t i = 0; i < elf->sections.count; i++)
        KG_PUSH(self->functions, (kg_function){elf->sections.items[i].bytes});
    KG_EACH (section, elf->sections) {
        KG_TRY(kg_elf_spend(elf, section->bytes.len, err));
        kg_function *owner = &self->functions.items[owner_of(self, section)];
        if (section->header.sh_flags & SHF_EXECINSTR)
            self->functions.items[section - elf->sections.items].hash += hash_code(self, section->bytes);
        else if (starts(section->name, ".nv.constant2.")) /* literals too wide for an instruction */
            owner->hash += kg_hash(section->bytes);
        else if (section->header.sh_type == SHT_REL || section->header.sh_type == SHT_RELA)
            add_callees(self, section, owner);
    }
    return KG_OK;
}

/* Whether it uses what only this very architecture has, as sm_90a does. */
static bool is_specific(const kg_elf *elf) {
    if (elf->header.e_ident[EI_ABIVERSION] < SECOND_LAYOUT)
        return elf->header.e_flags & FIRST_LAYOUT_SPECIFIC;
    kg_str rest = kg_elf_section(elf, ".nv.compat")->bytes;
    for (attribute found; take_attribute(&rest, &found);)
        if (found.id == COMPAT_SPECIFIC)
            return kg_field_at(found.value, 0, 1);
    return elf->header.e_flags & SECOND_LAYOUT_SPECIFIC;
}

/* As in 128 for CUDA 12.8. */
static unsigned toolkit_of(const kg_elf *elf) {
    kg_str rest = kg_elf_section(elf, ".note.nv.tkinfo")->bytes;
    size_t at = kg_str_find(rest, "release ");
    if (at == KG_NOT_FOUND)
        return elf->header.e_version > EV_CURRENT ? elf->header.e_version : 0;
    unsigned version = 0;
    for (at += strlen("release "); at < rest.len && (kg_is_digit(rest.data[at]) || rest.data[at] == '.');
         at++)
        version = rest.data[at] == '.' ? version : 10 * version + (unsigned)(rest.data[at] - '0');
    return version;
}

static kg_status give_kernels(cubin *self, const kg_kernel_sink *sink, kg_error *err) {
    enum { FIRST_TO_MARK_SPILLS = 126 };
    kg_elf *elf = self->elf;
    char arch[16], compiler[32] = "";
    unsigned toolkit = toolkit_of(elf);
    snprintf(arch, sizeof arch, "sm_%u%s", self->sm, is_specific(elf) ? "a" : "");
    if (toolkit)
        snprintf(compiler, sizeof compiler, "CUDA %u.%u", toolkit / 10, toolkit % 10);
    KG_EACH (symbol, elf->symbols) {
        if (symbol->type != STT_FUNC || !(symbol->other & SYMBOL_IS_KERNEL) || !symbol->section)
            continue;
        const kg_section *text = &elf->sections.items[symbol->section];
        const section_facts *facts = &self->facts[symbol->section];
        kg_compiled_kernel kernel = {kg_str_of(symbol->name), kg_str_of(arch),
                                     .compiler = kg_str_of(compiler), .uses = facts->uses,
                                     .elf_flags = elf->header.e_flags};
        kg_resources *uses = &kernel.uses;
        KG_TRY(kg_elf_spend(elf, kernel.name.len + text->bytes.len, err));
        if (!uses->registers)
            uses->registers = text->header.sh_info >> 24;
        uses->accumulator_registers = uses->scalar_registers = uses->scalar_spills = KG_NOT_RECORDED;
        uses->scratch_bytes = KG_MAX(facts->stack_bytes, facts->frame_bytes) + facts->local_bytes;
        if (!uses->spills && uses->scratch_bytes && toolkit < FIRST_TO_MARK_SPILLS)
            uses->spills = KG_NOT_RECORDED;
        uses->warp_size = WARP_SIZE;
        uses->code_bytes = (uint32_t)text->bytes.len;
        if (sink->with_code) {
            kernel.code = text->bytes;
            KG_TRY(kg_fingerprint(elf, &self->functions, symbol->section, &kernel.fingerprint, err));
        }
        KG_TRY(sink->take(sink->context, &kernel, err));
    }
    return KG_OK;
}

kg_status kg_read_cubin(kg_elf *elf, const kg_kernel_sink *sink, kg_error *err) {
    unsigned shift = elf->header.e_ident[EI_ABIVERSION] < SECOND_LAYOUT ? 0 : 8;
    cubin self = {elf, elf->header.e_flags >> shift & 0xff, KG_NEW(section_facts, elf->sections.count + 1)};
    kg_status status = read_facts(&self, err);
    if (!status && sink->with_code)
        status = read_functions(&self, err);
    status = status ? status : give_kernels(&self, sink, err);
    free(self.facts);
    kg_functions_free(&self.functions);
    KG_FREE(self.constants);
    kg_buf_free(&self.scratch);
    return status;
}
