/* The compression that fat binaries and offload bundles use. */
#ifndef KG_READERS_COMPILED_UNPACK_H
#define KG_READERS_COMPILED_UNPACK_H

#include <zstd.h>

#include "base/buffer.h"

typedef enum { KG_STORED, KG_PACKED_LZ4, KG_PACKED_ZSTD, KG_PACKED_ZLIB } kg_packing;

typedef struct {
    kg_str bytes;
    kg_packing packing;
    uint64_t size; /* once unpacked */
} kg_packed;

/* Zeroed means ready. It is reused, since fresh pages cost as much as the unpacking. */
typedef struct {
    char *room;
    size_t capacity;
    ZSTD_DCtx *zstd;
} kg_unpacker;

/* False when it does not unpack to its stated size. *out lasts until the next call. */
bool kg_unpack_image(kg_unpacker *unpacker, const kg_packed *packed, kg_str *out);
void kg_unpacker_free(kg_unpacker *unpacker);

#endif
