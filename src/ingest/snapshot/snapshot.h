/* Snapshots: a side's profiles in a small file. docs/architecture.md has the format. */
#ifndef KG_INGEST_SNAPSHOT_SNAPSHOT_H
#define KG_INGEST_SNAPSHOT_SNAPSHOT_H

#include "ingest/load.h"

#define KG_SNAPSHOT_VERSION 2
#define KG_MAX_SNAPSHOT_BYTES (256u << 20) /* unpacked */

bool kg_is_snapshot(kg_str head);
/* Fills runs->profiles, unless the snapshot was made under another scope than the options have. */
kg_status kg_read_snapshot(kg_source *in, const kg_load_options *options, kg_runs *runs, kg_error *err);
/* Adds the file's bytes to `out`. `name` is for errors. */
kg_status kg_write_snapshot(const kg_runs *runs, const char *name, kg_buf *out, kg_error *err);

#endif
