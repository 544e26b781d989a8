#include "readers/compiled/unpack.h"

#include <lz4.h>
#include <zlib.h>

#include "base/memory.h"

bool kg_unpack_image(kg_unpacker *unpacker, const kg_packed *packed, kg_str *out) {
    kg_str in = packed->bytes;
    size_t size = packed->size;
    *out = in;
    if (packed->packing == KG_STORED)
        return true;
    if (size >= unpacker->capacity) {
        unpacker->room = kg_resize(unpacker->room, size + 1, 1);
        unpacker->capacity = size + 1;
    }
    *out = (kg_str){unpacker->room, size};
    if (packed->packing == KG_PACKED_LZ4)
        return in.len <= INT32_MAX && size <= INT32_MAX &&
               LZ4_decompress_safe(in.data, unpacker->room, (int)in.len, (int)size) == (int)size;
    if (packed->packing == KG_PACKED_ZLIB) {
        uLongf made = size;
        return uncompress((Bytef *)unpacker->room, &made, (const Bytef *)in.data, in.len) == Z_OK &&
               made == size;
    }
    unpacker->zstd = unpacker->zstd ? unpacker->zstd : ZSTD_createDCtx();
    if (!unpacker->zstd)
        kg_out_of_memory();
    size_t frame = ZSTD_findFrameCompressedSize(in.data, in.len); /* padding may follow */
    return !ZSTD_isError(frame) &&
           ZSTD_decompressDCtx(unpacker->zstd, unpacker->room, size, in.data, frame) == size;
}

void kg_unpacker_free(kg_unpacker *unpacker) {
    free(unpacker->room);
    ZSTD_freeDCtx(unpacker->zstd);
    *unpacker = (kg_unpacker){0};
}
