/* A snapshot's content, unpacked; snapshot.proto has its layout. It may come from a stranger's pull request,
 * so every id, count and figure is checked as it is read. */
#ifndef KG_INGEST_SNAPSHOT_CONTENT_H
#define KG_INGEST_SNAPSHOT_CONTENT_H

#include "base/buffer.h"
#include "model/profile.h"

#define KG_MAX_SNAPSHOT_RUNS 10000

/* Leaves out paths and process ids. */
void kg_encode_profiles(const kg_runs *runs, kg_buf *out);
/* These add to runs->profiles, each with this path. After a failure, the last may be incomplete. */
bool kg_decode_profiles(kg_str content, kg_str path, kg_runs *runs);
bool kg_decode_format_1(kg_str content, kg_str path, kg_runs *runs);

#endif
