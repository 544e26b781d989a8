/* An ELF file's sections and symbols, each checked to lie within it. */
#ifndef KG_READERS_COMPILED_ELF_FILE_H
#define KG_READERS_COMPILED_ELF_FILE_H

#include <gelf.h>

#include "base/vec.h"
#include "readers/compiled/binary.h"

typedef struct {
    const char *name;
    kg_str bytes; /* empty for one that takes no room in the file */
    GElf_Shdr header;
} kg_section;

typedef struct {
    const char *name;
    uint64_t value, size;
    uint32_t section; /* 0 when it lies in none */
    unsigned char type, other;
} kg_symbol;

typedef struct {
    const kg_binary *file;
    kg_str bytes;
    Elf *handle;
    GElf_Ehdr header;
    KG_VEC(kg_section) sections;
    KG_VEC(kg_symbol) symbols;
    uint64_t allowance; /* see kg_elf_spend */
} kg_elf;

/* libelf's view of an ELF file or an archive; NULL when it is neither. */
Elf *kg_libelf_open(kg_str bytes);

/* Close it also after a failure. */
kg_status kg_elf_open(const kg_binary *file, kg_str bytes, kg_elf *elf, kg_error *err);
kg_status kg_elf_read_symbols(kg_elf *elf, kg_error *err);
/* Counts bytes about to be read. Parts that overlap could make a small file take any time, so it fails once
 * they add up to several times the file. */
kg_status kg_elf_spend(kg_elf *elf, uint64_t bytes, kg_error *err);
/* The first of that name, or else an empty one. */
const kg_section *kg_elf_section(const kg_elf *elf, const char *name);
void kg_elf_close(kg_elf *elf);

#endif
