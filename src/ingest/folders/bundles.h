/* From paths to bundles: the files that, going by their names, one process left behind. */
#ifndef KG_INGEST_FOLDERS_BUNDLES_H
#define KG_INGEST_FOLDERS_BUNDLES_H

#include "readers/reader.h"

#define KG_MAX_INPUT_FILES 100000
#define KG_MAX_FOLDER_DEPTH 12

typedef struct {
    kg_strs files; /* NUL-terminated */
    kg_str folder;
    kg_str root;                    /* the given folder that it was found in */
    bool named;                     /* its files were given one by one, and `root` is empty */
    const kg_folder_layout *layout; /* zeroed for ordinary files */
} kg_bundle;

/* Zeroed means empty. */
typedef struct {
    kg_bundle *items;
    size_t count, capacity;
    size_t files_used; /* once they were read: those that were not passed over */
    kg_arena arena;
} kg_bundles;

/* In the order of the paths, and within a folder by name. A folder with no file is an error. */
kg_status kg_find_bundles(const kg_str *paths, size_t count, kg_bundles *bundles, kg_error *err);
/* Numbers a folder within the path that led to the bundle: the same folder, given twice, is two places. */
uint32_t kg_place_id(kg_intern *places, const kg_bundle *bundle, kg_str folder);
void kg_bundles_free(kg_bundles *bundles);

#endif
