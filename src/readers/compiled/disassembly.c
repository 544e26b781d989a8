/* The programs get bare code, so that a snapshot serves as well as the file that it was made from. */
#include "readers/compiled/disassembly.h"

#include <elf.h>
#include <stdio.h>

#include "io/folder.h"
#include "io/output.h"
#include "io/process.h"
#include "readers/compiled/reread.h"

enum { MOST_SECONDS = 120, NEWEST_LLVM = 30, OLDEST_LLVM = 15, HSA_ABI = 64, CODE_OBJECT_4 = 2 };

/* Kernels of one architecture, laid end to end. */
typedef struct {
    kg_listing_order *orders;
    size_t count;
    kg_str arch;
    kg_arena *arena;
} batch;

static void add_code(kg_buf *file, const batch *self) {
    for (size_t i = 0; i < self->count; i++)
        kg_buf_add(file, self->orders[i].kernel->code);
}

static void add_as_code_object(kg_buf *file, const batch *self) {
    static const char names[24] = "\0.text\0.shstrtab";
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                     HSA_ABI, CODE_OBJECT_4},
                         .e_type = ET_REL,
                         .e_machine = EM_AMDGPU,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header,
                         .e_flags = self->orders->kernel->elf_flags,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = 3,
                         .e_shstrndx = 2};
    Elf64_Shdr sections[3] = {
        {0}, {1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR}, {sizeof ".text" + 1, SHT_STRTAB}};
    sections[2].sh_offset = sizeof header + sizeof sections;
    sections[2].sh_size = sizeof names;
    sections[1].sh_offset = sections[2].sh_offset + sizeof names;
    for (size_t i = 0; i < self->count; i++)
        sections[1].sh_size += self->orders[i].kernel->code.len;
    kg_buf_add(file, KG_BYTES_OF(header));
    kg_buf_add(file, KG_BYTES_OF(sections));
    kg_buf_add(file, KG_BYTES_OF(names));
    add_code(file, self);
}

/* An instruction comes after its address in a comment (nvdisasm), or before it (llvm-objdump). */
static bool parse_line(kg_str line, uint64_t *address, kg_str *text) {
    line = kg_str_trim(line);
    size_t comment = kg_str_find(line, "// ");
    char *end = NULL;
    if (kg_str_starts(line, "/*")) {
        *address = strtoull(line.data + 2, &end, 16);
        line = kg_str_slice(line, (size_t)(end - line.data) + 2, line.len);
        *text = kg_str_trim(kg_str_split(&line, ';'));
        return *end == '*' && text->len;
    }
    if (comment == KG_NOT_FOUND || !comment)
        return false;
    *address = strtoull(line.data + comment + 3, &end, 16);
    *text = kg_str_trim(kg_str_slice(line, 0, comment));
    return *end == ':';
}

/* nvdisasm counts a branch's target from the start of the batch. */
static kg_str with_own_target(kg_arena *arena, kg_str text, uint64_t start) {
    static const char *const branches[] = {"BRA", "BSSY", "CALL.REL", "RET.REL", "WARPSYNC.COLLECTIVE",
                                           "LEPC"};
    const char *last = kg_str_last(text, ' ');
    for (size_t i = 0; last && i < KG_COUNT(branches); i++)
        if (kg_str_has(text, branches[i]) && !strncmp(last, " 0x", 3) && strtoull(last, NULL, 16) >= start)
            return kg_str_of(kg_arena_printf(arena, "%.*s 0x%llx", (int)(last - text.data), text.data,
                                             strtoull(last, NULL, 16) - (unsigned long long)start));
    return kg_arena_copy(arena, text);
}

static bool is_padding(kg_str text) {
    return kg_str_is(text, "NOP") || kg_str_is(text, "s_code_end") || kg_str_is(text, "s_nop 0");
}

static bool parse_listings(const batch *self, kg_str output) {
    KG_VEC(kg_instruction) all = {0};
    while (output.len) {
        kg_instruction found = {0};
        if (parse_line(kg_str_split(&output, '\n'), &found.address, &found.text))
            KG_PUSH(all, found);
    }
    kg_instruction *kept = KG_ARENA_NEW(self->arena, kg_instruction, all.count);
    size_t next = 0;
    uint64_t start = 0;
    for (size_t i = 0; i < self->count; start += self->orders[i++].kernel->code.len) {
        kg_listing *listing = self->orders[i].listing;
        *listing = (kg_listing){kept + next};
        for (; next < all.count && all.items[next].address < start + self->orders[i].kernel->code.len;
             next++, listing->count++)
            kept[next] = (kg_instruction){all.items[next].address - start,
                                          with_own_target(self->arena, all.items[next].text, start)};
        while (listing->count && is_padding(listing->items[listing->count - 1].text))
            listing->count--;
    }
    KG_FREE(all);
    return next;
}

static bool try_program(const batch *self, const char *const *argv) {
    kg_buf output = {0};
    kg_process_end end;
    kg_error ignored;
    bool listed =
        kg_program_exists(argv[0]) &&
        !kg_process_run(&(kg_process){.argv = argv, .output = &output, .timeout_seconds = MOST_SECONDS}, &end,
                        &ignored) &&
        !end.exit_code && parse_listings(self, kg_buf_str(&output));
    kg_buf_free(&output);
    return listed;
}

static bool run_disassembler(const batch *self, const char *path) {
    char option[64], program[32] = "llvm-objdump";
    if (kg_is_nvidia(self->arch)) {
        snprintf(option, sizeof option, "--binary=SM%s", self->arch.data + strlen("sm_"));
        return try_program(self, (const char *[]){"nvdisasm", option, path, NULL});
    }
    /* The usual one may be older than the architecture, while a distribution has a newer one beside it. */
    snprintf(option, sizeof option, "--mcpu=%s", self->arch.data);
    for (int version = NEWEST_LLVM; version + 1 >= OLDEST_LLVM; version--) {
        if (try_program(self, (const char *[]){program, "--disassemble", option, path, NULL}))
            return true;
        snprintf(program, sizeof program, "llvm-objdump-%d", version);
    }
    return false;
}

static bool list_batch(const batch *self) {
    kg_buf file = {0};
    kg_error ignored;
    const char *folder = NULL;
    if (kg_make_temporary_folder(self->arena, &folder, &ignored))
        return false;
    const char *path = kg_arena_printf(self->arena, "%s/code", folder);
    (kg_is_nvidia(self->arch) ? add_code : add_as_code_object)(&file, self);
    bool listed = !kg_write_file(path, kg_buf_str(&file), &ignored) && run_disassembler(self, path);
    kg_remove_folder(folder);
    kg_buf_free(&file);
    return listed;
}

static int by_arch(const void *left, const void *right) {
    const kg_listing_order *a = left, *b = right;
    int order = kg_str_compare(a->kernel->arch, b->kernel->arch);
    return order ? order : KG_ORDER(a->listing, b->listing);
}

void kg_disassemble(kg_listing_order *orders, size_t count, kg_arena *arena, kg_notes *notes) {
    kg_reread_code(orders, count, arena);
    kg_sort(orders, count, sizeof *orders, by_arch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        kg_str arch = orders[first].kernel->arch;
        while (end < count && kg_str_equal(orders[end].kernel->arch, arch))
            end++;
        const char *program = kg_is_nvidia(arch) ? "nvdisasm" : "llvm-objdump";
        if (list_batch(&(batch){orders + first, end - first, arch, arena}))
            continue;
        if (kg_program_exists(program))
            kg_notes_add(notes, "no-disassembler",
                         "the %s on PATH cannot read %s, so its changed instructions are not named", program,
                         arch.data);
        else
            kg_notes_add(notes, "no-disassembler",
                         "with %s on PATH, the causes would name the instructions that changed", program);
    }
}
