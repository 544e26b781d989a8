/* Output folders that a later run may empty again. */
#ifndef KG_FORGE_OWN_FOLDER_H
#define KG_FORGE_OWN_FOLDER_H

#include "base/error.h"

/* Refuses a folder with files, unless the file `marker` in it shows that an earlier run made it.
 * *made_earlier tells which. */
kg_status kg_check_own_folder(const char *folder, const char *marker, bool *made_earlier, kg_error *err);

#endif
