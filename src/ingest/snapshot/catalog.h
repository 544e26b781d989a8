/* The part of a snapshot's content that holds a catalog. */
#ifndef KG_INGEST_SNAPSHOT_CATALOG_H
#define KG_INGEST_SNAPSHOT_CATALOG_H

#include "ingest/snapshot/coder.h"
#include "model/catalog.h"

#define KG_MOST_CODED_CALLS (UINT64_C(1) << 53)

/* Reads into an empty catalog; writing leaves it as it is. */
void kg_code_catalog(kg_coder *coder, kg_catalog *catalog);
/* Text that is read is copied into the arena. */
kg_str kg_code_kept_text(kg_coder *coder, kg_str text, kg_arena *arena);
/* Text that may quote a path: what is written keeps only the file's name. */
kg_str kg_code_prose(kg_coder *coder, kg_str text);
/* An id below `count`. */
uint32_t kg_code_id(kg_coder *coder, uint32_t id, size_t count);

#endif
