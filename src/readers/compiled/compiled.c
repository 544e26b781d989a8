/* Files, wheels and folders. */
#include "readers/compiled/compiled.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <json-c/json.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/limits.h"
#include "base/quantity.h"
#include "io/folder.h"
#include "io/mapping.h"
#include "io/whole_file.h"
#include "readers/compiled/containers.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

enum { HEAD_BYTES = 1024, TRITON_METADATA_BYTES = 1 << 20 };

typedef struct {
    kg_image_queue queue;
    kg_notes *notes;
    kg_uncompiled uncompiled;
    bool is_one_file, saw_ptx_text;
    kg_intern inodes;
    size_t entries;
} reading;

static kg_str head_of(const char *path, char room[HEAD_BYTES]) {
    struct stat facts;
    int file = !stat(path, &facts) && S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file < 0 ? 0 : read(file, room, HEAD_BYTES);
    if (file >= 0)
        close(file);
    return (kg_str){room, (size_t)KG_MAX(size, 0)};
}

static bool is_ptx(kg_str head) {
    return (kg_str_starts(head, "//") || kg_str_starts(head, ".version")) &&
           kg_str_has(head, "\n.target sm_");
}

static bool is_wheel(const char *path, kg_str head) {
    return kg_str_starts(head, "PK") && kg_str_ends(kg_str_of(path), ".whl");
}

bool kg_is_compiled_file(const char *path) {
    char room[HEAD_BYTES];
    kg_str head = head_of(path, room);
    return kg_is_container(head) || is_wheel(path, head) || is_ptx(head) ||
           kg_str_starts(head, THIN_ARCHIVE_MAGIC);
}

static uint64_t allowance_for(uint64_t size) {
    return KG_MAX(KG_EXPANSION_FREE_BYTES, size * KG_MAX_EXPANSION);
}

static kg_status read_bytes(reading *self, const char *name, kg_str bytes, kg_error *err) {
    kg_uncompiled before = self->uncompiled;
    KG_TRY(kg_read_container(&self->queue, &(kg_binary){name, bytes}, &self->uncompiled, err));
    if (self->is_one_file && !self->queue.kernel_count && kg_str_starts(bytes, "\177ELF")) {
        kg_uncompiled embedded = {0};
        KG_TRY(kg_read_embedded(&self->queue, &(kg_binary){name, bytes}, &embedded, err));
        self->uncompiled.ptx = KG_MAX(self->uncompiled.ptx, embedded.ptx);
    }
    uint32_t ptx = self->uncompiled.ptx - before.ptx, bitcode = self->uncompiled.bitcode - before.bitcode;
    self->queue.build->uncompiled += ptx + bitcode;
    if (ptx) /* bitcode is usual beside the library that was linked from it */
        kg_notes_add(self->notes, "only-ptx",
                     "%s: %u of its translation units %s only PTX, whose kernels are left out", name, ptx,
                     ptx > 1 ? "hold" : "holds");
    return KG_OK;
}

static kg_status read_mapped(reading *self, const char *path, const char *name, kg_error *err) {
    KG_TRY(kg_map_file(path, &self->queue.mapping, err));
    kg_status status = read_bytes(self, name, self->queue.mapping, err);
    kg_unmap_file(&self->queue.mapping);
    return status;
}

/* Through a file, since a wheel's library may have gigabytes. */
static kg_status extract(reading *self, zip_file_t *member, const char *name, const char *path, bool *wanted,
                         kg_error *err) {
    char block[1 << 16];
    zip_int64_t size = zip_fread(member, block, sizeof block);
    *wanted = size > 0 && kg_is_container((kg_str){block, (size_t)size});
    FILE *out = *wanted ? fopen(path, "wbe") : NULL;
    kg_status status = KG_OK;
    bool written = out || !*wanted;
    for (; out && written && !status && size > 0; size = zip_fread(member, block, sizeof block)) {
        status = kg_queue_admit(&self->queue, &(kg_binary){name}, NULL, (uint64_t)size, err);
        written = fwrite(block, 1, (size_t)size, out) == (size_t)size;
    }
    if ((out && fclose(out)) || !written)
        return kg_fail(err, KG_ERR_OUTPUT, name, KG_NOWHERE, "make room in TMPDIR, or unzip the wheel",
                       "it cannot be unpacked: %s", strerror(errno));
    return !status && size < 0 ? kg_fail_damaged(&(kg_binary){name}, NULL, "the wheel", err) : status;
}

static kg_status read_wheel(reading *self, const char *path, kg_error *err) {
    zip_t *wheel = zip_open(path, ZIP_RDONLY, NULL);
    if (!wheel)
        return kg_fail_cut_short(&(kg_binary){path}, NULL, "a wheel", err);
    kg_arena arena = {0};
    kg_buf name = {0};
    const char *folder = NULL;
    kg_status status = kg_make_temporary_folder(&arena, &folder, err);
    const char *copy = status ? NULL : kg_arena_printf(&arena, "%s/member", folder);
    for (zip_int64_t i = 0; !status && i < zip_get_num_entries(wheel, 0); i++) {
        zip_file_t *member = zip_fopen_index(wheel, (zip_uint64_t)i, 0);
        if (!member) {
            status = kg_fail_damaged(&(kg_binary){path}, NULL, "the wheel", err);
            break;
        }
        bool wanted = false;
        name.len = 0;
        kg_buf_printf(&name, "%s(%s)", path, zip_get_name(wheel, (zip_uint64_t)i, 0));
        status = extract(self, member, name.data, copy, &wanted, err);
        zip_fclose(member);
        if (!status && wanted)
            status = read_mapped(self, copy, name.data, err);
    }
    zip_discard(wheel);
    kg_remove_folder(folder);
    kg_buf_free(&name);
    kg_arena_free(&arena);
    return status;
}

static uint32_t count_in(json_object *object, const char *key) {
    return (uint32_t)KG_MAX(json_object_get_int(json_object_object_get(object, key)), 0);
}

/* Triton's kernels get their shared memory at launch. NAME.json, beside NAME.cubin, says how much. */
static kg_status read_triton_launch(const char *path, kg_triton_launch *launch, kg_error *err) {
    *launch = (kg_triton_launch){0};
    kg_str stem = kg_str_of(path);
    if (!kg_str_take_suffix(&stem, ".cubin") && !kg_str_take_suffix(&stem, ".hsaco"))
        return KG_OK;
    kg_buf beside = {0}, text = {0};
    kg_buf_printf(&beside, "%.*s.json", KG_FMT(stem));
    kg_status status =
        access(beside.data, F_OK) ? KG_OK : kg_read_file(beside.data, TRITON_METADATA_BYTES, &text, err);
    json_object *metadata = !status && text.len ? json_tokener_parse(text.data) : NULL;
    if (!status && text.len && !metadata)
        status = kg_fail_damaged(&(kg_binary){beside.data}, NULL, "Triton's description of a kernel", err);
    if (count_in(metadata, "num_warps")) {
        const char *version = json_object_get_string(json_object_object_get(metadata, "triton_version"));
        *launch = (kg_triton_launch){count_in(metadata, "shared"), count_in(metadata, "num_warps")};
        snprintf(launch->version, sizeof launch->version, "%s", version ? version : "");
    }
    json_object_put(metadata);
    kg_buf_free(&beside);
    kg_buf_free(&text);
    return status;
}

static kg_status unreadable(const char *path, kg_error *err) {
    return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE, "check the path and its permissions",
                   "it cannot be read: %s", strerror(errno));
}

static bool is_named_as_device_code(kg_str path) {
    return kg_str_ends(path, ".cubin") || kg_str_ends(path, ".fatbin") || kg_str_ends(path, ".hsaco");
}

static kg_status read_file(reading *self, const char *path, const struct stat *facts, kg_error *err) {
    const uint64_t inode[] = {facts->st_dev, facts->st_ino};
    size_t seen = self->inodes.keys.count;
    if (access(path, R_OK))
        return unreadable(path, err);
    char room[HEAD_BYTES];
    kg_str head = head_of(path, room);
    self->saw_ptx_text |= is_ptx(head);
    self->queue.allowance = allowance_for((uint64_t)facts->st_size);
    self->queue.triton = (kg_triton_launch){0};
    if (!head.len && is_named_as_device_code(kg_str_of(path)))
        return kg_fail_cut_short(&(kg_binary){path}, NULL, "its header", err);
    if (is_wheel(path, head))
        return read_wheel(self, path, err);
    if (!kg_is_container(head) || kg_intern_add(&self->inodes, KG_BYTES_OF(inode)) < seen)
        return KG_OK;
    KG_TRY(read_triton_launch(path, &self->queue.triton, err));
    return read_mapped(self, path, path, err);
}

static int is_searched(const struct dirent *entry) {
    static const char *const skipped[] = {".", "..", ".git"};
    for (size_t i = 0; i < KG_COUNT(skipped); i++)
        if (!strcmp(entry->d_name, skipped[i]))
            return false;
    return true;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Links to files are followed, and links to folders are not. */
static kg_status read_folder(reading *self, kg_buf *path, unsigned depth, kg_error *err) {
    struct dirent **entries = NULL;
    int count = scandir(path->data, &entries, is_searched, by_bytes);
    if (count < 0)
        return unreadable(path->data, err);
    kg_status status = KG_OK;
    self->entries += (size_t)count;
    if (depth > KG_MAX_NESTING || self->entries > KG_MAX_BUILD_FILES)
        status =
            kg_fail(err, KG_ERR_LIMIT, path->data, KG_NOWHERE, "give the libraries or objects themselves",
                    "the folder has more than %s files, or %d levels", kg_show_count(KG_MAX_BUILD_FILES).text,
                    KG_MAX_NESTING);
    size_t length = path->len;
    for (int i = 0; i < count; i++) {
        struct stat facts;
        kg_buf_printf(path, "%s%s", path->data[length - 1] == '/' ? "" : "/", entries[i]->d_name);
        if (!status && !lstat(path->data, &facts) && S_ISDIR(facts.st_mode))
            status = read_folder(self, path, depth + 1, err);
        else if (!status && !stat(path->data, &facts) && S_ISREG(facts.st_mode))
            status = read_file(self, path->data, &facts, err);
        kg_buf_set_len(path, length);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static kg_status no_kernels(reading *self, const char *path, kg_error *err) {
    if (self->queue.other_archs.keys.count) {
        kg_buf archs = {0};
        KG_EACH (arch, self->queue.other_archs.keys)
            kg_buf_printf(&archs, "%s%s", archs.len ? ", " : "", arch->data);
        kg_error_set(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "give --arch one of those",
                     "it has kernels only for %s", archs.data);
        kg_buf_free(&archs);
        return KG_ERR_NO_KERNELS;
    }
    if (self->uncompiled.ptx || self->saw_ptx_text)
        return kg_fail(
            err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
            "build for a real architecture, as with `nvcc -arch=sm_90` or CMAKE_CUDA_ARCHITECTURES=90",
            "it holds only PTX, which has no registers or spills until the driver compiles it");
    char room[HEAD_BYTES];
    if (!self->uncompiled.bitcode && self->is_one_file && kg_str_starts(head_of(path, room), "\177ELF"))
        return kg_fail(
            err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
            "give the object or library that nvcc or hipcc built; of a CPU program, give what perf recorded",
            "it is an ELF file with no GPU kernels");
    if (self->uncompiled.bitcode)
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "give the linked library or program",
                       "it holds only bitcode, which becomes machine code when it is linked");
    return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                   "give what nvcc, hipcc or Triton wrote: an object, a library, a wheel or their folder",
                   "it holds no GPU kernels");
}

static kg_status finish(reading *self, const char *path, kg_status status, kg_error *err) {
    if (!status && !self->queue.kernel_count)
        status = no_kernels(self, path, err);
    kg_queue_free(&self->queue);
    kg_intern_free(&self->inodes);
    return status;
}

kg_status kg_read_compiled(const char *path, const kg_compiled_options *options, kg_device_code *build,
                           kg_notes *notes, kg_error *err) {
    struct stat facts;
    char room[HEAD_BYTES];
    if (stat(path, &facts))
        return unreadable(path, err);
    if (!S_ISDIR(facts.st_mode) && !S_ISREG(facts.st_mode))
        return kg_fail(err, KG_ERR_UNREADABLE, path, KG_NOWHERE, "save it to a file first",
                       "compiled code is not read from a pipe or a device");
    if (kg_str_starts(head_of(path, room), THIN_ARCHIVE_MAGIC))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE, "give the objects, or their folder",
                       "it is a thin archive, which only names its objects");
    reading self = {{options, build, .lock = PTHREAD_MUTEX_INITIALIZER},
                    notes,
                    .is_one_file = S_ISREG(facts.st_mode) && !kg_str_ends(kg_str_of(path), ".whl")};
    kg_buf folder = {0};
    kg_buf_add(&folder, kg_str_of(path));
    kg_status status =
        S_ISDIR(facts.st_mode) ? read_folder(&self, &folder, 0, err) : read_file(&self, path, &facts, err);
    kg_buf_free(&folder);
    return finish(&self, path, status, err);
}

kg_status kg_read_compiled_bytes(const char *name, kg_str bytes, const kg_compiled_options *options,
                                 kg_device_code *build, kg_notes *notes, kg_error *err) {
    reading self = {
        {options, build, .allowance = allowance_for(bytes.len), .lock = PTHREAD_MUTEX_INITIALIZER},
        notes,
        .is_one_file = true};
    return finish(&self, name, read_bytes(&self, name, bytes, err), err);
}
