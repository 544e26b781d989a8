/* A bundle is the files of one recording: those whose names differ only in the extension and in the
 * profiler's word for the table, as results.csv and results.stats.csv do. Hidden files are skipped. */
#include "ingest/folders/bundles.h"

#include <sys/stat.h>

#include "ingest/folders/file_names.h"
#include "io/folder.h"

static const kg_folder_layout ordinary = {0};

typedef struct {
    kg_bundles *bundles;
    kg_intern keys;    /* by bundle */
    kg_intern visited; /* folders under the current root, since links may lead to one twice */
    kg_intern given;
    size_t root_number, file_count;
    kg_str root;
} search;

static void add_file(search *walk, kg_str path, const kg_folder_layout *layout, bool named) {
    kg_buf key = {0};
    kg_str folder = kg_folder_of(path);
    kg_buf_printf(&key, "%zu/%.*s/", named ? 0 : walk->root_number, KG_FMT(folder));
    if (named && kg_intern_find(&walk->given, path) != KG_NO_ID)
        kg_buf_printf(&key, "again/%zu", walk->root_number);
    else if (layout->process_ends_names)
        kg_buf_printf(&key, "/%lld", (long long)kg_last_number_in_name(path));
    else if (layout->one_run)
        kg_buf_char(&key, '/');
    else
        kg_add_stem(&key, path);
    if (named)
        kg_intern_add(&walk->given, path);
    uint32_t id = kg_intern_add(&walk->keys, kg_buf_str(&key));
    if (id == walk->bundles->count)
        KG_PUSH(*walk->bundles, (kg_bundle){.folder = folder,
                                            .root = named ? KG_STR("") : walk->root,
                                            .named = named,
                                            .layout = layout});
    KG_PUSH(walk->bundles->items[id].files, path);
    kg_buf_free(&key);
}

static bool is_first_visit(search *walk, const struct stat *info) {
    uint64_t identity[2] = {info->st_dev, info->st_ino};
    size_t known = walk->visited.keys.count;
    return kg_intern_add(&walk->visited, KG_BYTES_OF(identity)) == known;
}

/* A pipe or a device would block the reading. A broken link stays, for its error. */
static void sort_entries(search *walk, const kg_strs *entries, kg_strs *files, kg_strs *folders) {
    KG_EACH (entry, *entries) {
        struct stat info;
        if (kg_is_skipped(*entry))
            continue;
        if (stat(entry->data, &info) || S_ISREG(info.st_mode))
            KG_PUSH(*files, *entry);
        else if (S_ISDIR(info.st_mode) && is_first_visit(walk, &info))
            KG_PUSH(*folders, *entry);
    }
}

static kg_status add_folder(search *walk, const char *path, int depth, kg_error *err) {
    kg_strs entries = {0}, files = {0}, folders = {0};
    kg_status status = kg_list_folder(path, &walk->bundles->arena, &entries, err);
    walk->file_count += entries.count;
    if (!status && (walk->file_count > KG_MAX_INPUT_FILES || depth > KG_MAX_FOLDER_DEPTH))
        status = kg_fail(err, KG_ERR_LIMIT, path, KG_NOWHERE,
                         "give the folder that the profiler wrote, not one above it",
                         "past a limit: one side may have %d files and folders, %d folders deep",
                         KG_MAX_INPUT_FILES, KG_MAX_FOLDER_DEPTH);
    if (!status)
        sort_entries(walk, &entries, &files, &folders);
    const kg_folder_layout *layout = kg_layout_of_folder(&files);
    if (layout && layout->leave_out)
        layout->leave_out(&files, &folders);
    KG_EACH (file, files)
        add_file(walk, *file, layout ? layout : &ordinary, false);
    for (size_t i = 0; !status && i < folders.count; i++)
        status = add_folder(walk, folders.items[i].data, depth + 1, err);
    KG_FREE(entries);
    KG_FREE(files);
    KG_FREE(folders);
    return status;
}

static kg_status add_path(search *walk, kg_str path, kg_error *err) {
    struct stat info;
    walk->root_number++;
    if (kg_str_is(path, "-") && kg_intern_find(&walk->given, path) != KG_NO_ID)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give the other runs as files",
                       "standard input can be read only once");
    if (kg_str_is(path, "-") || stat(path.data, &info) || !S_ISDIR(info.st_mode)) {
        add_file(walk, path, &ordinary, true);
        return KG_OK;
    }
    walk->root = path;
    while (kg_str_take_suffix(&walk->root, "/"))
        continue;
    kg_intern_free(&walk->visited);
    is_first_visit(walk, &info);
    size_t before = walk->bundles->count;
    KG_TRY(add_folder(walk, path.data, 0, err));
    if (walk->bundles->count == before)
        return kg_fail(err, KG_ERR_NO_KERNELS, path.data, KG_NOWHERE,
                       "check that the profiler ran, and where it wrote its output", "the folder is empty");
    return KG_OK;
}

kg_status kg_find_bundles(const kg_str *paths, size_t count, kg_bundles *bundles, kg_error *err) {
    search walk = {bundles};
    kg_status status = KG_OK;
    for (size_t i = 0; !status && i < count; i++)
        status = add_path(&walk, kg_arena_copy(&bundles->arena, paths[i]), err);
    kg_intern_free(&walk.keys);
    kg_intern_free(&walk.visited);
    kg_intern_free(&walk.given);
    return status;
}

uint32_t kg_place_id(kg_intern *places, const kg_bundle *bundle, kg_str folder) {
    kg_buf key = {0};
    kg_buf_add(&key, KG_BYTES_OF(bundle->root.data));
    kg_buf_add(&key, folder);
    uint32_t id = kg_intern_add(places, kg_buf_str(&key));
    kg_buf_free(&key);
    return id;
}

void kg_bundles_free(kg_bundles *bundles) {
    KG_EACH (bundle, *bundles)
        KG_FREE(bundle->files);
    KG_FREE(*bundles);
    kg_arena_free(&bundles->arena);
}
