/* A table of texts by id. Only those asked for are read, since such a table can dwarf the launches, and
 * also holds the process's command line and environment. */
#ifndef KG_READERS_SQLITE_NAMES_H
#define KG_READERS_SQLITE_NAMES_H

#include "readers/sqlite/database.h"

typedef struct {
    kg_db *db;
    const char *table;
    const char *columns[3]; /* the id, the text, and one to use where that is empty (or NULL) */
    kg_rows by_rowid;
    bool opened, loaded;
    kg_number_map texts;                  /* id -> 1 + index in `kept` */
    kg_number_map kernels[KG_KIND_COUNT]; /* id -> 1 + kernel */
    kg_intern kept;
} kg_names;

/* `data` is NULL when there is no such id. The text lasts until kg_names_free. */
kg_str kg_name_of(kg_names *names, int64_t id);
/* The kernel that a cell names by id. A dangling id fails the database, and gives false. */
bool kg_named_kernel(kg_names *names, kg_kind kind, kg_rows *rows, size_t column, uint32_t *kernel);
/* The same in a table that mixes API calls with other things, for which it gives false. */
bool kg_named_api_call(kg_names *names, kg_rows *rows, size_t column, uint32_t *kernel);
void kg_names_free(kg_names *names);

#endif
