#include "readers/compiled/elf_file.h"

#include <pthread.h>

enum { MOST_READINGS = 8 };

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

Elf *kg_libelf_open(kg_str bytes) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libelf);
    return elf_memory((char *)bytes.data, bytes.len);
}

/* Without libelf's own check of each string, which takes time in the size of the table. */
static const char *string_at(kg_str table, uint64_t offset) {
    return offset < table.len && !table.data[table.len - 1] ? table.data + offset : "";
}

/* NVIDIA's sections for shared, local and global memory have types of their own before they are linked. */
static bool takes_room(const kg_elf *elf, const GElf_Shdr *header) {
    bool is_memory =
        elf->header.e_machine == EM_CUDA && header->sh_type > SHT_LOPROC && header->sh_flags & SHF_WRITE;
    return header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL && !is_memory;
}

static kg_status read_sections(kg_elf *elf, kg_error *err) {
    size_t count = 0, names = 0;
    if (elf_getshdrnum(elf->handle, &count) || (elf->header.e_shoff && !count))
        return kg_fail_cut_short(elf->file, elf->bytes.data, "an ELF file", err);
    KG_RESERVE(elf->sections, count);
    for (size_t i = 0; i < count; i++) {
        kg_section section = {""};
        if (!gelf_getshdr(elf_getscn(elf->handle, i), &section.header))
            return kg_fail_cut_short(elf->file, elf->bytes.data, "an ELF file", err);
        if (takes_room(elf, &section.header)) {
            if (!kg_within(elf->bytes, section.header.sh_offset, section.header.sh_size))
                return kg_fail_cut_short(elf->file, elf->bytes.data, "an ELF file", err);
            section.bytes = (kg_str){elf->bytes.data + section.header.sh_offset, section.header.sh_size};
        }
        KG_PUSH(elf->sections, section);
    }
    if (count && (elf_getshdrstrndx(elf->handle, &names) || names >= count))
        return kg_fail_damaged(elf->file, elf->bytes.data, "an ELF file's table of sections", err);
    KG_EACH (section, elf->sections)
        section->name = string_at(elf->sections.items[names].bytes, section->header.sh_name);
    return KG_OK;
}

kg_status kg_elf_open(const kg_binary *file, kg_str bytes, kg_elf *elf, kg_error *err) {
    *elf = (kg_elf){file, bytes, .allowance = MOST_READINGS * (uint64_t)bytes.len};
    if (bytes.len < sizeof(Elf64_Ehdr))
        return kg_fail_cut_short(file, bytes.data, "an ELF header", err);
    elf->handle = kg_libelf_open(bytes);
    if (!elf->handle || !gelf_getehdr(elf->handle, &elf->header))
        return kg_fail_damaged(file, bytes.data, "an ELF header", err);
    return read_sections(elf, err);
}

static size_t section_of_type(const kg_elf *elf, uint32_t type) {
    for (size_t i = 0; i < elf->sections.count; i++)
        if (elf->sections.items[i].header.sh_type == type)
            return i;
    return 0;
}

kg_status kg_elf_read_symbols(kg_elf *elf, kg_error *err) {
    size_t table = section_of_type(elf, SHT_SYMTAB), wide = section_of_type(elf, SHT_SYMTAB_SHNDX);
    table = table ? table : section_of_type(elf, SHT_DYNSYM);
    if (!table)
        return KG_OK;
    const kg_section *section = &elf->sections.items[table];
    Elf_Data *symbols = elf_getdata(elf_getscn(elf->handle, table), NULL);
    Elf_Data *indexes = wide ? elf_getdata(elf_getscn(elf->handle, wide), NULL) : NULL;
    if (!symbols || section->header.sh_link >= elf->sections.count)
        return kg_fail_damaged(elf->file, section->bytes.data, "a table of symbols", err);
    kg_str names = elf->sections.items[section->header.sh_link].bytes;
    GElf_Sym entry;
    Elf32_Word index = 0;
    for (int i = 0; gelf_getsymshndx(symbols, indexes, i, &entry, &index); i++) {
        uint32_t in = entry.st_shndx == SHN_XINDEX     ? index
                      : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                       : 0;
        KG_PUSH(elf->symbols,
                (kg_symbol){string_at(names, entry.st_name), entry.st_value, entry.st_size,
                            in < elf->sections.count ? in : 0, GELF_ST_TYPE(entry.st_info), entry.st_other});
    }
    return KG_OK;
}

kg_status kg_elf_spend(kg_elf *elf, uint64_t bytes, kg_error *err) {
    if (bytes > elf->allowance)
        return kg_fail_damaged(elf->file, elf->bytes.data, "an ELF file, whose parts overlap,", err);
    elf->allowance -= bytes;
    return KG_OK;
}

const kg_section *kg_elf_section(const kg_elf *elf, const char *name) {
    static const kg_section none = {""};
    KG_EACH (section, elf->sections)
        if (!strcmp(section->name, name))
            return section;
    return &none;
}

void kg_elf_close(kg_elf *elf) {
    elf_end(elf->handle);
    KG_FREE(elf->sections);
    KG_FREE(elf->symbols);
}
