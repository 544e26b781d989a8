/* From bundles to parts: reads them in parallel, and settles what becomes of the files that have no work. */
#ifndef KG_INGEST_FOLDERS_PARTS_H
#define KG_INGEST_FOLDERS_PARTS_H

#include "ingest/folders/part.h"
#include "ingest/load.h"

/* Gives at least one part. Drop each, also after a failure. */
kg_status kg_read_parts(kg_bundles *bundles, const kg_load_options *options, kg_parts *parts, kg_notes *notes,
                        kg_error *err);

#endif
