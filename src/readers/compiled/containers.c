#include "readers/compiled/containers.h"

#include <ar.h>

#include "io/mapping.h"
#include "readers/compiled/elf_file.h"

#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"
#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define PACKED_BUNDLE_MAGIC "CCOB"
#define OFFLOAD_BINARY_MAGIC "\x10\xff\x10\xad"
#define BITCODE_MAGIC "BC\xc0\xde"

enum { MOST_WRAPPINGS = 8, FAT_HEADER_BYTES = 16, FAT_ENTRY_BYTES = 48, MOST_FAT_ENTRIES = 256 };

typedef struct {
    kg_image_queue *queue;
    kg_binary file;
    kg_uncompiled *uncompiled;
    unsigned depth;
} walk;

/* Reads what *rest starts with, and takes it off. */
typedef kg_status (*container_reader)(walk self, kg_str *rest, kg_error *err);

static kg_status read_any(walk self, kg_str bytes, kg_error *err);

static kg_str take(kg_str *rest, uint64_t size) {
    kg_str taken = kg_str_slice(*rest, 0, size);
    *rest = kg_str_slice(*rest, size, rest->len);
    return taken;
}

static kg_packed cubin_in(kg_str header, kg_str payload) {
    enum { ZLIB = 0x1000, LZ4 = 0x2000, ZSTD = 0x8000 };
    uint64_t flags = kg_field_at(header, 40, 8);
    if (!(flags & (ZLIB | LZ4 | ZSTD)))
        return (kg_packed){payload, KG_STORED, payload.len};
    return (kg_packed){kg_str_slice(payload, 0, kg_field_at(header, 16, 4)),
                       flags & ZSTD  ? KG_PACKED_ZSTD
                       : flags & LZ4 ? KG_PACKED_LZ4
                                     : KG_PACKED_ZLIB,
                       kg_field_at(header, 56, 8)};
}

static kg_status read_fat_binary(walk self, kg_str *rest, kg_error *err) {
    enum { PTX = 1, CUBIN = 2 };
    uint64_t header_size = kg_field_at(*rest, 6, 2), size = kg_field_at(*rest, 8, 8);
    if (rest->len < FAT_HEADER_BYTES || !kg_within(*rest, header_size, size))
        return kg_fail_cut_short(&self.file, rest->data, "a fat binary", err);
    if (header_size < FAT_HEADER_BYTES)
        return kg_fail_damaged(&self.file, rest->data, "a fat binary", err);
    take(rest, header_size);
    bool has_cubin = false, has_ptx = false;
    for (kg_str entries = take(rest, size); entries.len;) {
        uint64_t kind = kg_field_at(entries, 0, 2), entry_size = kg_field_at(entries, 4, 4),
                 payload_size = kg_field_at(entries, 8, 8);
        if (entry_size < FAT_ENTRY_BYTES || !kg_within(entries, entry_size, payload_size))
            return kg_fail_damaged(&self.file, entries.data, "a fat binary", err);
        kg_str header = take(&entries, entry_size), payload = take(&entries, payload_size);
        has_ptx |= kind == PTX;
        has_cubin |= kind == CUBIN;
        if (kind == CUBIN && kg_queue_wants_sm(self.queue, (unsigned)kg_field_at(header, 28, 4)))
            KG_TRY(kg_queue_image(self.queue, &self.file, cubin_in(header, payload), err));
    }
    self.uncompiled->ptx += !has_cubin && has_ptx;
    self.uncompiled->bitcode += !has_cubin && !has_ptx && size;
    return KG_OK;
}

/* Parts may overlap, so each counts against what the file may unpack to. */
static kg_status read_part(walk self, kg_str part, kg_error *err) {
    KG_TRY(kg_queue_admit(self.queue, &self.file, part.data, part.len, err));
    self.uncompiled->bitcode += kg_str_starts(part, BITCODE_MAGIC);
    return read_any(self, part, err);
}

static kg_status read_bundle(walk self, kg_str *rest, kg_error *err) {
    enum { HEADER_BYTES = 32, ENTRY_BYTES = 24 };
    uint64_t at = HEADER_BYTES, end = HEADER_BYTES;
    if (rest->len < HEADER_BYTES)
        return kg_fail_cut_short(&self.file, rest->data, "an offload bundle", err);
    for (uint64_t left = kg_field_at(*rest, 24, 8); left; left--) {
        uint64_t offset = kg_field_at(*rest, at, 8), size = kg_field_at(*rest, at + 8, 8),
                 id_size = kg_field_at(*rest, at + 16, 8);
        if (!kg_within(*rest, at + ENTRY_BYTES, id_size) || !kg_within(*rest, offset, size))
            return kg_fail_cut_short(&self.file, rest->data, "an offload bundle", err);
        at += ENTRY_BYTES + id_size;
        end = KG_MAX(end, KG_MAX(at, offset + size));
        KG_TRY(read_part(self, kg_str_slice(*rest, offset, offset + size), err));
    }
    take(rest, end);
    return KG_OK;
}

static kg_status read_packed_bundle(walk self, kg_str *rest, kg_error *err) {
    enum { ZLIB = 0, ZSTD = 1, HASH_BYTES = 8 };
    uint64_t version = kg_field_at(*rest, 4, 2), method = kg_field_at(*rest, 6, 2);
    size_t width = version < 3 ? 4 : 8, size_at = version < 2 ? 8 : 8 + width,
           start = size_at + width + HASH_BYTES;
    uint64_t end = version < 2 ? rest->len : kg_field_at(*rest, 8, width);
    if (rest->len < start || end > rest->len)
        return kg_fail_cut_short(&self.file, rest->data, "a compressed offload bundle", err);
    if (version > 3 || method > ZSTD || end < start)
        return kg_fail_damaged(&self.file, rest->data, "a compressed offload bundle", err);
    kg_packed packed = {kg_str_slice(*rest, start, end), method == ZLIB ? KG_PACKED_ZLIB : KG_PACKED_ZSTD,
                        kg_field_at(*rest, size_at, width)};
    if (version < 2 && method == ZSTD) /* it does not say where it ends, and another may follow */
        end = start +
              KG_MIN(ZSTD_findFrameCompressedSize(packed.bytes.data, packed.bytes.len), packed.bytes.len);
    KG_TRY(kg_queue_admit(self.queue, &self.file, rest->data, packed.size, err));
    kg_unpacker unpacker = {0};
    kg_str bundle;
    kg_status status = kg_unpack_image(&unpacker, &packed, &bundle)
                           ? read_any(self, bundle, err)
                           : kg_fail_damaged(&self.file, rest->data, "a compressed offload bundle", err);
    status = kg_queue_drain(self.queue, status, err);
    kg_unpacker_free(&unpacker);
    take(rest, end);
    return status;
}

/* What clang's newer driver and OpenMP offloading embed. */
static kg_status read_offload_binary(walk self, kg_str *rest, kg_error *err) {
    enum { HEADER_BYTES = 32, ENTRY_BYTES = 40, PTX = 5 };
    uint64_t size = kg_field_at(*rest, 8, 8), entry = kg_field_at(*rest, 16, 8);
    if (rest->len < HEADER_BYTES || size > rest->len)
        return kg_fail_cut_short(&self.file, rest->data, "an offload binary", err);
    kg_str binary = take(rest, size);
    uint64_t offset = kg_field_at(binary, entry + 24, 8), image_size = kg_field_at(binary, entry + 32, 8);
    if (!kg_within(binary, entry, ENTRY_BYTES) || !kg_within(binary, offset, image_size))
        return kg_fail_damaged(&self.file, binary.data, "an offload binary", err);
    self.uncompiled->ptx += kg_field_at(binary, entry, 2) == PTX;
    return read_part(self, kg_str_slice(binary, offset, offset + image_size), err);
}

static bool holds_device_code(const char *section) {
    static const char *const names[] = {".nv_fatbin", "__nv_relfatbin", ".hip_fatbin", ".llvm.offloading"};
    for (size_t i = 0; i < KG_COUNT(names); i++)
        if (!strcmp(section, names[i]))
            return true;
    return !strncmp(section, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC));
}

static kg_status read_section(walk self, const kg_section *section, kg_error *err) {
    bool is_bundled = !strncmp(section->name, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)); /* of any content */
    if (!is_bundled && section->bytes.len && !kg_is_container(section->bytes))
        return kg_fail_damaged(&self.file, section->bytes.data, "the device code", err);
    self.uncompiled->bitcode += kg_str_starts(section->bytes, BITCODE_MAGIC);
    return read_any(self, section->bytes, err);
}

static kg_status read_elf(walk self, kg_str *rest, kg_error *err) {
    kg_str bytes = take(rest, rest->len);
    uint64_t machine = kg_field_at(bytes, offsetof(Elf64_Ehdr, e_machine), 2);
    if (machine == EM_CUDA || machine == EM_AMDGPU)
        return kg_queue_image(self.queue, &self.file, (kg_packed){bytes, KG_STORED, bytes.len}, err);
    kg_elf elf;
    kg_status status = kg_elf_open(&self.file, bytes, &elf, err);
    /* A linker keeps the relocatable code beside what it made of it, whose figures are the real ones. */
    bool is_linked = elf.header.e_type != ET_REL && kg_elf_section(&elf, ".nv_fatbin")->bytes.len;
    KG_EACH (section, elf.sections) {
        if (status || !holds_device_code(section->name) ||
            (is_linked && !strcmp(section->name, "__nv_relfatbin")))
            continue;
        status = kg_elf_spend(&elf, section->bytes.len, err);
        status = status ? status : read_section(self, section, err);
    }
    kg_elf_close(&elf);
    return status;
}

static kg_status read_member(walk self, const char *name, kg_str bytes, kg_error *err) {
    kg_buf full_name = {0};
    kg_buf_printf(&full_name, "%s(%.255s)", self.file.name, name);
    self.file = (kg_binary){full_name.data, bytes};
    kg_status status = kg_queue_drain(self.queue, read_any(self, bytes, err), err);
    kg_buf_free(&full_name);
    return status;
}

static kg_status read_archive(walk self, kg_str *rest, kg_error *err) {
    kg_str bytes = take(rest, rest->len);
    Elf *archive = kg_libelf_open(bytes), *member = NULL;
    kg_status status = KG_OK;
    uint64_t end = SARMAG;
    for (Elf_Cmd next = ELF_C_READ_MMAP; !status && archive && (member = elf_begin(-1, next, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        uint64_t start = (uint64_t)elf_getbase(member);
        if (header && kg_within(bytes, start, (uint64_t)header->ar_size)) {
            end = start + (uint64_t)header->ar_size;
            if (header->ar_name[0] != '/') /* the archive's own tables */
                status = read_member(self, header->ar_name, kg_str_slice(bytes, start, end), err);
        }
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    /* The index of symbols starts with their count, and then has the place of each one's member. */
    bool has_index = kg_str_starts(kg_str_slice(bytes, SARMAG, bytes.len), "/ ");
    uint64_t index = SARMAG + sizeof(struct ar_hdr),
             count = __builtin_bswap32((uint32_t)kg_field_at(bytes, index, 4));
    bool lost_members =
        has_index && (!kg_within(bytes, index, 4 * count + 4) ||
                      __builtin_bswap32((uint32_t)kg_field_at(bytes, index + 4 * count, 4)) >= bytes.len);
    if (!status && (end + 1 < bytes.len || lost_members))
        return kg_fail_cut_short(&self.file, bytes.data + end, "an archive", err);
    return status;
}

static container_reader reader_of(kg_str head) {
    static const struct {
        const char *magic;
        container_reader read;
    } readers[] = {
        {ELFMAG, read_elf},
        {ARMAG, read_archive},
        {FAT_BINARY_MAGIC, read_fat_binary},
        {BUNDLE_MAGIC, read_bundle},
        {PACKED_BUNDLE_MAGIC, read_packed_bundle},
        {OFFLOAD_BINARY_MAGIC, read_offload_binary},
    };
    for (size_t i = 0; i < KG_COUNT(readers); i++)
        if (kg_str_starts(head, readers[i].magic))
            return readers[i].read;
    return NULL;
}

/* A linker lays the translation units' containers end to end, with zeros between them. */
static kg_status read_any(walk self, kg_str bytes, kg_error *err) {
    if (!reader_of(bytes))
        return KG_OK;
    if (++self.depth > MOST_WRAPPINGS)
        return kg_fail(err, KG_ERR_LIMIT, self.file.name, KG_NOWHERE, "give the files that are inside it",
                       "its device code is wrapped more than %d times", MOST_WRAPPINGS);
    while (bytes.len) {
        container_reader read = reader_of(bytes);
        if (!read)
            return kg_fail_damaged(&self.file, bytes.data, "the device code", err);
        KG_TRY(read(self, &bytes, err));
        while (bytes.len && !bytes.data[0])
            take(&bytes, 1);
    }
    return KG_OK;
}

bool kg_is_container(kg_str head) {
    return reader_of(head);
}

kg_status kg_read_container(kg_image_queue *queue, const kg_binary *file, kg_uncompiled *uncompiled,
                            kg_error *err) {
    return kg_queue_drain(queue, read_any((walk){queue, *file, uncompiled}, file->bytes, err), err);
}

/* Whether it starts with a whole fat binary, whose entries fill it exactly. */
static bool is_fat_binary(kg_str bytes) {
    uint64_t size = kg_field_at(bytes, 8, 8), at = FAT_HEADER_BYTES;
    if (!kg_within(bytes, at, size))
        return false;
    for (size_t left = MOST_FAT_ENTRIES; left && at < FAT_HEADER_BYTES + size; left--) {
        uint64_t entry_size = kg_field_at(bytes, at + 4, 4), payload_size = kg_field_at(bytes, at + 8, 8);
        if (entry_size < FAT_ENTRY_BYTES || !kg_within(bytes, at + entry_size, payload_size))
            return false;
        at += entry_size + payload_size;
    }
    return size && at == FAT_HEADER_BYTES + size;
}

kg_status kg_read_embedded(kg_image_queue *queue, const kg_binary *file, kg_uncompiled *uncompiled,
                           kg_error *err) {
    enum { STRETCH = 16 << 20 };
    static const char start[] = FAT_BINARY_MAGIC "\x01\x00\x10";
    kg_status status = KG_OK;
    const char *released = file->bytes.data;
    for (kg_str rest = file->bytes; !status && rest.len;) {
        const char *found = memmem(rest.data, KG_MIN(rest.len, STRETCH + sizeof start), start, sizeof start);
        take(&rest, found ? (size_t)(found - rest.data) : STRETCH);
        if (found && is_fat_binary(rest))
            status = read_fat_binary((walk){queue, *file, uncompiled}, &rest, err);
        else if (found)
            take(&rest, 1);
        if (rest.data - released >= STRETCH) {
            kg_mapping_release(queue->mapping);
            released = rest.data;
        }
    }
    return kg_queue_drain(queue, status, err);
}
