/* A downloaded artifact, as files. */
#ifndef KG_FORGE_UNPACK_H
#define KG_FORGE_UNPACK_H

#include "base/buffer.h"
#include "base/error.h"

#define KG_MAX_ARTIFACT_FILES 10000
#define KG_MAX_UNPACKED_BYTES (1u << 30)

/* The snapshot of the build that was traced. An artifact cannot hold a hidden file; everywhere else it is
 * one, so that it is not read as a run. */
#define KG_BINARY_FILE "traced-binary.kgs"
#define KG_HIDDEN_BINARY_FILE "." KG_BINARY_FILE

typedef struct {
    const char *name;   /* for messages, and for the file of an artifact that is no zip */
    const char *within; /* only this folder of the zip; empty for all of it */
    kg_str bytes;
    kg_buf *carried; /* takes KG_CARRIED_FILE, which is then neither written nor counted; may be NULL */
} kg_artifact;

/* Writes plain files under `folder`, and counts them. An entry that leads elsewhere fails the whole. */
kg_status kg_unpack_artifact(const kg_artifact *artifact, const char *folder, size_t *count, kg_error *err);

#endif
