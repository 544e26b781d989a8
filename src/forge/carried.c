#include "forge/carried.h"

#include <sys/stat.h>
#include <zip.h>

#include "forge/unpack.h"
#include "io/folder.h"

typedef struct {
    zip_t *zip;
    uint64_t bytes;
    size_t files;
    bool failed;
    kg_arena arena;
} packer;

/* Snapshots are compressed already. */
static void add_entry(packer *p, const char *name, zip_source_t *source) {
    zip_int64_t index = source ? zip_file_add(p->zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    p->failed |= index < 0 || zip_set_file_compression(p->zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0;
}

static void list_files(packer *p, const char *folder, kg_strs *files) {
    kg_strs entries = {0};
    kg_error ignored;
    p->failed |= kg_list_folder(folder, &p->arena, &entries, &ignored) != KG_OK;
    KG_EACH (entry, entries) {
        struct stat about;
        if (stat(entry->data, &about) != 0) {
            p->failed = true;
        } else if (S_ISDIR(about.st_mode)) {
            list_files(p, entry->data, files);
        } else {
            KG_PUSH(*files, *entry);
            p->bytes += (uint64_t)about.st_size;
            p->files++;
        }
    }
    KG_FREE(entries);
}

static bool add_run(packer *p, const kg_stored_run *run, size_t number) {
    kg_strs files = {0};
    list_files(p, run->folder, &files);
    bool fits = p->bytes <= KG_MAX_CARRIED_BYTES && p->files < KG_MAX_ARTIFACT_FILES;
    for (size_t i = 0; i < files.count && fits; i++) {
        const char *path = files.items[i].data;
        add_entry(p,
                  kg_arena_printf(&p->arena, "%03zu-%s%s", number, run->commit, path + strlen(run->folder)),
                  zip_source_file(p->zip, path, 0, 0));
    }
    KG_FREE(files);
    return fits;
}

kg_status kg_write_carried(const kg_stored_runs *runs, bool complete, const char *path, kg_error *err) {
    packer p = {.zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL)};
    size_t added = 0;
    while (p.zip && added < runs->count && add_run(&p, &runs->items[added], runs->count - added))
        added++;
    if (p.zip && added == runs->count && complete)
        add_entry(&p, KG_CARRIED_ALL, zip_source_buffer(p.zip, "", 0, 0));
    kg_status status = KG_OK;
    if (!p.zip || p.failed || zip_close(p.zip) != 0) {
        status = kg_fail(err, KG_ERR_OUTPUT, path, KG_NOWHERE, "free some disk space", "cannot write it: %s",
                         p.zip ? zip_strerror(p.zip) : "it cannot be made");
        zip_discard(p.zip);
    }
    kg_arena_free(&p.arena);
    return status;
}
