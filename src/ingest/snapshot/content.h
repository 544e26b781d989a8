/* A snapshot's content, unpacked. It may come from a stranger's pull request, so every id, count and
 * figure is checked as it is read. Any change here needs a new KG_SNAPSHOT_VERSION. */
#ifndef KG_INGEST_SNAPSHOT_CONTENT_H
#define KG_INGEST_SNAPSHOT_CONTENT_H

#include "base/buffer.h"
#include "model/profile.h"

#define KG_MAX_SNAPSHOT_RUNS 10000

/* Leaves out paths and process ids. False when a value is out of the format's bounds. */
bool kg_encode_profiles(const kg_runs *runs, kg_buf *out);
/* Adds to runs->profiles, each with this path. On failure it adds none, and sets the offset in *fault. */
bool kg_decode_profiles(kg_str content, kg_str path, kg_runs *runs, size_t *fault);

#endif
