/* The databases that profilers write, one file each. */
#ifndef KG_READERS_SQLITE_SCHEMAS_H
#define KG_READERS_SQLITE_SCHEMAS_H

#include "readers/sqlite/database.h"

typedef struct {
    const char *format, *producer;
    bool (*matches)(kg_db *db);
    void (*read)(kg_db *db);
} kg_schema;

extern const kg_schema kg_schema_nsys, kg_schema_nvprof, kg_schema_rocpd, kg_schema_rocprof, kg_schema_rpd;

#endif
