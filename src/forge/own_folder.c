#include "forge/own_folder.h"

#include <unistd.h>

#include "io/folder.h"

kg_status kg_check_own_folder(const char *folder, const char *marker, bool *made_earlier, kg_error *err) {
    kg_arena arena = {0};
    kg_strs files = {0};
    *made_earlier = access(kg_arena_printf(&arena, "%s/%s", folder, marker), F_OK) == 0;
    kg_status status =
        !*made_earlier && kg_is_folder(folder) ? kg_list_folder(folder, &arena, &files, err) : KG_OK;
    if (files.count)
        status = kg_fail(err, KG_ERR_OUTPUT, folder, KG_NOWHERE, "give --output-dir a new or empty folder",
                         "the folder holds files that this command did not put there");
    KG_FREE(files);
    kg_arena_free(&arena);
    return status;
}
