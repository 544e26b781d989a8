#include "forge/unpack.h"

#include <sys/stat.h>
#include <zip.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "forge/carried.h"
#include "forge/url.h"
#include "ingest/folders/file_names.h"
#include "io/folder.h"
#include "io/output.h"

static const char store_again[] = "run the job on the target branch again, to store a new one";

typedef struct {
    const kg_artifact *artifact;
    const char *folder;
    zip_t *zip;
    uint64_t bytes;
    size_t count;
    kg_buf content;
    kg_arena arena;
} unpacker;

static bool stays_inside(kg_str name) {
    if (!name.len || name.data[0] == '/' || kg_str_has(name, "\\"))
        return false;
    while (name.len)
        if (kg_str_is(kg_str_split(&name, '/'), ".."))
            return false;
    return true;
}

static bool is_link(zip_t *zip, zip_uint64_t index) {
    zip_uint8_t system;
    zip_uint32_t attributes;
    return zip_file_get_external_attributes(zip, index, 0, &system, &attributes) == 0 &&
           system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

static kg_status damaged(const kg_artifact *artifact, const char *problem, kg_error *err) {
    return kg_fail(err, KG_ERR_MALFORMED, NULL, KG_NOWHERE, store_again, "the artifact '%s' is damaged: %s",
                   artifact->name, problem);
}

static kg_status too_large(const kg_artifact *artifact, kg_error *err) {
    return kg_fail(err, KG_ERR_LIMIT, NULL, KG_NOWHERE, "store snapshots as the baseline, not traces",
                   "the artifact '%s' holds more than %d files or %u MiB", artifact->name,
                   KG_MAX_ARTIFACT_FILES, KG_MAX_UNPACKED_BYTES >> 20);
}

/* Asking for a byte more than the stated size makes libzip check the CRC, and exposes a false size. */
static kg_status read_entry(unpacker *u, const zip_stat_t *entry, kg_error *err) {
    if (entry->size > KG_MAX_UNPACKED_BYTES - u->bytes || ++u->count > KG_MAX_ARTIFACT_FILES)
        return too_large(u->artifact, err);
    u->bytes += entry->size;
    zip_file_t *file = zip_fopen_index(u->zip, entry->index, 0);
    if (!file)
        return damaged(u->artifact, zip_strerror(u->zip), err);
    kg_buf_free(&u->content);
    char *room = kg_buf_reserve(&u->content, entry->size + 1);
    bool whole = zip_fread(file, room, entry->size) == (zip_int64_t)entry->size &&
                 zip_fread(file, room + entry->size, 1) == 0;
    zip_fclose(file);
    if (!whole)
        return damaged(u->artifact, "a file fails its checksum", err);
    kg_buf_set_len(&u->content, entry->size);
    return KG_OK;
}

static kg_status write_entry(unpacker *u, kg_str name, kg_str content, kg_error *err) {
    kg_str path = kg_str_of(kg_arena_printf(&u->arena, "%s/%.*s", u->folder, KG_FMT(name)));
    KG_TRY(kg_make_folder(kg_arena_copy(&u->arena, kg_folder_of(path)).data, err));
    return kg_write_file(path.data, content, err);
}

static kg_status unpack_entries(unpacker *u, kg_error *err) {
    kg_str within = kg_str_of(u->artifact->within);
    kg_str_take_prefix(&within, "./");
    kg_str_take_suffix(&within, "/");
    const char *prefix = within.len ? kg_arena_printf(&u->arena, "%.*s/", KG_FMT(within)) : "";
    for (zip_int64_t i = 0; i < zip_get_num_entries(u->zip, 0); i++) {
        zip_stat_t entry;
        if (zip_stat_index(u->zip, i, 0, &entry))
            return damaged(u->artifact, zip_strerror(u->zip), err);
        kg_str name = kg_str_of(entry.name);
        if (!stays_inside(name) || is_link(u->zip, i))
            return kg_fail(err, KG_ERR_MALFORMED, NULL, KG_NOWHERE,
                           "delete that artifact, and find out what made it",
                           "the artifact '%s' has an entry that leads out of its folder: %s",
                           u->artifact->name, entry.name);
        if (kg_str_ends(name, "/") || !kg_str_take_prefix(&name, prefix))
            continue;
        if (kg_str_is(name, KG_BINARY_FILE) || kg_str_is(name, KG_HIDDEN_BINARY_FILE))
            name = KG_STR(KG_HIDDEN_BINARY_FILE);
        else if (kg_str_starts(kg_file_name(name), ".") || kg_str_starts(name, "."))
            continue;
        KG_TRY(read_entry(u, &entry, err));
        if (u->artifact->carried && kg_str_is(name, KG_CARRIED_FILE)) {
            kg_buf_add(u->artifact->carried, kg_buf_str(&u->content));
            u->count--;
        } else {
            KG_TRY(write_entry(u, name, kg_buf_str(&u->content), err));
        }
    }
    return KG_OK;
}

static kg_status unpack_zip(unpacker *u, kg_error *err) {
    zip_error_t problem;
    zip_error_init(&problem);
    zip_source_t *source =
        zip_source_buffer_create(u->artifact->bytes.data, u->artifact->bytes.len, 0, &problem);
    if (!source)
        kg_out_of_memory();
    u->zip = zip_open_from_source(source, ZIP_RDONLY, &problem);
    kg_status status =
        u->zip ? unpack_entries(u, err) : damaged(u->artifact, zip_error_strerror(&problem), err);
    if (u->zip)
        zip_discard(u->zip);
    else
        zip_source_free(source);
    zip_error_fini(&problem);
    return status;
}

kg_status kg_unpack_artifact(const kg_artifact *artifact, const char *folder, size_t *count, kg_error *err) {
    unpacker u = {.artifact = artifact, .folder = folder};
    kg_status status;
    if (kg_str_starts(artifact->bytes, "PK")) {
        status = unpack_zip(&u, err);
    } else if (!artifact->bytes.len || kg_str_starts(kg_str_trim(artifact->bytes), "<")) {
        status = damaged(artifact, "the download is empty, or a web page", err);
    } else { /* GitHub can store a single file as it is */
        u.count = 1;
        status = write_entry(&u, kg_str_of(kg_url_encode(&u.arena, artifact->name)), artifact->bytes, err);
    }
    *count = u.count;
    kg_buf_free(&u.content);
    kg_arena_free(&u.arena);
    return status;
}
