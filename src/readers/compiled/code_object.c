/* AMD's code objects, of version 3 and later: a note in MessagePack describes the kernels. */
#include <msgpack.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/limits.h"
#include "readers/compiled/functions.h"
#include "readers/compiled/images.h"

enum { NOTE_METADATA = 32, NOTE_METADATA_AS_YAML = 10, MACHINE_MASK = 0xff, UNBOUNDED_THREADS = 1024 };

typedef struct {
    kg_elf *elf;
    const kg_kernel_sink *sink;
    KG_VEC(kg_symbol) entries; /* of functions, by place */
    kg_functions functions;    /* in the same order */
    kg_intern names;
    kg_ids named; /* for each name, its function */
    kg_buf scratch;
} code_object;

static int by_place(const void *left, const void *right) {
    const kg_symbol *a = left, *b = right;
    return a->section != b->section ? KG_ORDER(a->section, b->section) : KG_ORDER(a->value, b->value);
}

/* Code takes an address as s_getpc_b64 and then two additions of a distance, which changes whenever anything
 * moves. This clears the distances in `scratch`, and notes the functions that they lead to. */
static void clear_distances(code_object *self, const kg_symbol *entry, kg_function *function, size_t at) {
    enum { REACH = 40 };
    const uint32_t add = 0x8000ff00, add_with_carry = 0x8200ff00, both_operands = 0x10001;
    uint32_t pair = (uint32_t)kg_field_at(function->code, at, 4) >> 16 & 0x7f;
    for (size_t next = at + 4; next < at + REACH && next + 8 <= function->code.len; next += 4) {
        uint64_t word = kg_field_at(function->code, next, 4);
        bool is_high = word == (add_with_carry | (pair + 1) * both_operands);
        if (!is_high && word != (add | pair * both_operands))
            continue;
        next += 4;
        memset(self->scratch.data + next, 0, 4);
        if (is_high)
            return;
        kg_symbol target = *entry;
        target.value += at + 4 + (uint64_t)(int32_t)kg_field_at(function->code, next, 4);
        const kg_symbol *callee =
            bsearch(&target, self->entries.items, self->entries.count, sizeof target, by_place);
        if (callee)
            KG_PUSH(function->callees, (uint32_t)(callee - self->entries.items));
    }
}

static void hash_function(code_object *self, const kg_symbol *entry, kg_function *function) {
    self->scratch.len = 0;
    kg_buf_add(&self->scratch, function->code);
    for (size_t at = 0; at + 4 <= function->code.len; at += 4) {
        uint64_t word = kg_field_at(function->code, at, 4) & 0xff80ffff;
        if (word == 0xbe801c00 || word == 0xbe801f00 || word == 0xbe804700) /* gfx9, gfx10, later ones */
            clear_distances(self, entry, function, at);
    }
    function->hash = kg_hash(kg_buf_str(&self->scratch));
}

/* Kernels written in assembly often state no size; they run to the next function. */
static kg_str code_of(const code_object *self, size_t index) {
    const kg_symbol *entry = &self->entries.items[index], *next = entry + 1;
    const kg_section *text = &self->elf->sections.items[entry->section];
    kg_str rest = kg_str_slice(text->bytes, entry->value - text->header.sh_addr, text->bytes.len);
    bool is_last = index + 1 == self->entries.count || next->section != entry->section;
    return kg_str_slice(rest, 0, entry->size ? entry->size : is_last ? rest.len : next->value - entry->value);
}

static kg_status read_functions(code_object *self, kg_error *err) {
    KG_EACH (symbol, self->elf->symbols)
        if (symbol->type == STT_FUNC && symbol->section)
            KG_PUSH(self->entries, *symbol);
    KG_SORT(self->entries, by_place);
    for (uint32_t i = 0; i < self->entries.count; i++) {
        kg_str name = kg_str_of(self->entries.items[i].name);
        KG_PUSH(self->functions, (kg_function){code_of(self, i)});
        KG_TRY(kg_elf_spend(self->elf, name.len + KG_LAST(self->functions).code.len, err));
        if (kg_intern_add(&self->names, name) == self->named.count)
            KG_PUSH(self->named, i);
        if (self->sink->with_code)
            hash_function(self, &self->entries.items[i], &KG_LAST(self->functions));
    }
    return KG_OK;
}

static kg_str text_of(msgpack_object value) {
    return value.type == MSGPACK_OBJECT_STR ? (kg_str){value.via.str.ptr, value.via.str.size} : KG_STR("");
}

static uint32_t number_of(msgpack_object value, uint32_t absent) {
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (uint32_t)KG_MIN(value.via.u64, INT32_MAX)
                                                         : absent;
}

static msgpack_object_array items_of(msgpack_object value) {
    return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

static msgpack_object member(msgpack_object map, const char *key) {
    for (size_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (kg_str_is(text_of(map.via.map.ptr[i].key), key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){MSGPACK_OBJECT_NIL};
}

static uint32_t launch_bound_of(msgpack_object described) {
    msgpack_object_array required = items_of(member(described, ".reqd_workgroup_size"));
    if (required.size == 3)
        return number_of(required.ptr[0], 1) * number_of(required.ptr[1], 1) * number_of(required.ptr[2], 1);
    uint32_t most = number_of(member(described, ".max_flat_workgroup_size"), 0);
    return most < UNBOUNDED_THREADS ? most : 0;
}

static kg_status give_kernel(code_object *self, msgpack_object described, kg_compiled_kernel kernel,
                             kg_error *err) {
    kernel.name = text_of(member(described, ".symbol"));
    kg_str_take_suffix(&kernel.name, ".kd");
    uint32_t name = kg_intern_find(&self->names, kernel.name);
    kernel.uses = (kg_resources){
        .registers = number_of(member(described, ".vgpr_count"), KG_NOT_RECORDED),
        .accumulator_registers = number_of(member(described, ".agpr_count"), KG_NOT_RECORDED),
        .scalar_registers = number_of(member(described, ".sgpr_count"), KG_NOT_RECORDED),
        .shared_bytes = number_of(member(described, ".group_segment_fixed_size"), 0),
        .scratch_bytes = number_of(member(described, ".private_segment_fixed_size"), 0),
        .spills = number_of(member(described, ".vgpr_spill_count"), KG_NOT_RECORDED),
        .scalar_spills = number_of(member(described, ".sgpr_spill_count"), KG_NOT_RECORDED),
        .launch_bound = launch_bound_of(described),
        .warp_size = number_of(member(described, ".wavefront_size"), 0),
    };
    if (name == KG_NO_ID || kernel.uses.registers == KG_NOT_RECORDED)
        return kg_fail_damaged(self->elf->file, kernel.name.data, "the description of a kernel", err);
    uint32_t function = self->named.items[name];
    kg_str code = self->functions.items[function].code;
    kernel.uses.code_bytes = (uint32_t)code.len;
    KG_TRY(kg_elf_spend(self->elf, code.len, err));
    if (self->sink->with_code) {
        kernel.code = code;
        KG_TRY(kg_fingerprint(self->elf, &self->functions, function, &kernel.fingerprint, err));
    }
    return self->sink->take(self->sink->context, &kernel, err);
}

/* "gfx90a" of "amdgcn-amd-amdhsa--gfx90a:xnack-". Version 3 has only the machine's number in its flags. */
static kg_str arch_of(const kg_elf *elf, msgpack_object metadata, char number[32]) {
    static const char *const machines[MACHINE_MASK + 1] = {
        [0x2a] = "gfx803",  [0x2c] = "gfx900",  [0x2f] = "gfx906",  [0x30] = "gfx908",  [0x33] = "gfx1010",
        [0x34] = "gfx1011", [0x35] = "gfx1012", [0x36] = "gfx1030", [0x37] = "gfx1031", [0x38] = "gfx1032",
        [0x3f] = "gfx90a",  [0x40] = "gfx940",  [0x41] = "gfx1100", [0x46] = "gfx1101", [0x47] = "gfx1102",
        [0x48] = "gfx1200", [0x4b] = "gfx941",  [0x4c] = "gfx942",  [0x4e] = "gfx1201", [0x4f] = "gfx950",
    };
    kg_str target = text_of(member(metadata, "amdhsa.target"));
    size_t at = kg_str_find(target, "gfx");
    if (at != KG_NOT_FOUND) {
        target = kg_str_slice(target, at, at + 32);
        return kg_str_split(&target, ':');
    }
    unsigned machine = elf->header.e_flags & MACHINE_MASK;
    snprintf(number, 32, "amdgcn-%#x", machine);
    return kg_str_of(machines[machine] ? machines[machine] : number);
}

/* Linked libraries add their compilers' names, after the one that matters. */
static kg_str compiler_of(const kg_elf *elf) {
    for (kg_str rest = kg_str_slice(kg_elf_section(elf, ".comment")->bytes, 0, 4096); rest.len;) {
        kg_str line = kg_str_split(&rest, '\0');
        if (line.len && !kg_str_starts(line, "Linker:"))
            return kg_str_trim(kg_str_split(&line, '('));
    }
    return KG_STR("");
}

static kg_status read_metadata(code_object *self, kg_str note, kg_str compiler, kg_error *err) {
    if (note.len > KG_MAX_KERNEL_METADATA_BYTES)
        return kg_fail_too_large(self->elf->file, note.data, "a code object's metadata",
                                 KG_MAX_KERNEL_METADATA_BYTES, err);
    msgpack_unpacked tree;
    msgpack_unpacked_init(&tree);
    size_t used = 0;
    kg_status status = KG_OK;
    if (msgpack_unpack_next(&tree, note.data, note.len, &used) != MSGPACK_UNPACK_SUCCESS ||
        tree.data.type != MSGPACK_OBJECT_MAP) {
        msgpack_unpacked_destroy(&tree);
        return kg_fail_damaged(self->elf->file, note.data, "a code object's metadata", err);
    }
    char number[32];
    kg_compiled_kernel common = {.arch = arch_of(self->elf, tree.data, number),
                                 .compiler = compiler,
                                 .elf_flags = self->elf->header.e_flags};
    msgpack_object_array kernels = items_of(member(tree.data, "amdhsa.kernels"));
    for (size_t i = 0; !status && i < kernels.size; i++)
        status = give_kernel(self, kernels.ptr[i], common, err);
    msgpack_unpacked_destroy(&tree);
    return status;
}

static kg_status read_notes(code_object *self, size_t section, kg_str compiler, kg_error *err) {
    kg_elf *elf = self->elf;
    KG_TRY(kg_elf_spend(elf, elf->sections.items[section].bytes.len, err));
    Elf_Data *data = elf_getdata(elf_getscn(elf->handle, section), NULL);
    GElf_Nhdr note;
    for (size_t at = 0, name = 0, content = 0; data && at < data->d_size;) {
        at = gelf_getnote(data, at, &note, &name, &content);
        if (!at)
            return kg_fail_damaged(elf->file, elf->sections.items[section].bytes.data, "a code object's note",
                                   err);
        const char *bytes = data->d_buf;
        if (!kg_str_starts((kg_str){bytes + name, note.n_namesz}, "AMD"))
            continue;
        if (note.n_type == NOTE_METADATA_AS_YAML)
            return kg_fail(err, KG_ERR_UNKNOWN_FORMAT, elf->file->name, KG_NOWHERE,
                           "build it with ROCm 3 or later",
                           "it holds a code object of version 2, which is not read");
        if (note.n_type == NOTE_METADATA)
            KG_TRY(read_metadata(self, (kg_str){bytes + content, note.n_descsz}, compiler, err));
    }
    return KG_OK;
}

kg_status kg_read_code_object(kg_elf *elf, const kg_kernel_sink *sink, kg_error *err) {
    code_object self = {elf, sink};
    kg_str compiler = compiler_of(elf);
    kg_status status = read_functions(&self, err);
    for (size_t i = 0; !status && i < elf->sections.count; i++)
        if (elf->sections.items[i].header.sh_type == SHT_NOTE)
            status = read_notes(&self, i, compiler, err);
    KG_FREE(self.entries);
    kg_functions_free(&self.functions);
    kg_intern_free(&self.names);
    KG_FREE(self.named);
    kg_buf_free(&self.scratch);
    return status;
}
