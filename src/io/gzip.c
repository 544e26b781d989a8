#include "io/gzip.h"

#include "base/memory.h"

#ifdef KG_HAVE_ISAL
#include <isa-l/igzip_lib.h>

void *kg_gzip_new(void) {
    struct inflate_state *inflater = KG_NEW(struct inflate_state, 1);
    isal_inflate_init(inflater);
    inflater->crc_flag = ISAL_GZIP;
    return inflater;
}

bool kg_gzip_step(void *state, kg_unpack_step *step) {
    struct inflate_state *inflater = state;
    inflater->next_in = (uint8_t *)step->packed.data;
    inflater->avail_in = (uint32_t)step->packed.len;
    inflater->next_out = (uint8_t *)step->to;
    inflater->avail_out = (uint32_t)step->room;
    if (isal_inflate(inflater) != ISAL_DECOMP_OK)
        return false;
    step->packed = (kg_str){(const char *)inflater->next_in, inflater->avail_in};
    step->made = step->room - inflater->avail_out;
    step->member_ended = inflater->block_state == ISAL_BLOCK_FINISH;
    if (step->member_ended) {
        isal_inflate_reset(inflater);
        inflater->crc_flag = ISAL_GZIP;
    }
    return true;
}

void kg_gzip_free(void *state) {
    free(state);
}

#else
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WRAPPER = 16 };

void *kg_gzip_new(void) {
    z_stream *inflater = KG_NEW(z_stream, 1);
    if (inflateInit2(inflater, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
        kg_out_of_memory();
    return inflater;
}

bool kg_gzip_step(void *state, kg_unpack_step *step) {
    z_stream *inflater = state;
    inflater->next_in = (const Bytef *)step->packed.data;
    inflater->avail_in = (uInt)step->packed.len;
    inflater->next_out = (Bytef *)step->to;
    inflater->avail_out = (uInt)step->room;
    int outcome = inflate(inflater, Z_NO_FLUSH);
    if (outcome == Z_MEM_ERROR)
        kg_out_of_memory();
    step->packed = (kg_str){(const char *)inflater->next_in, inflater->avail_in};
    step->made = step->room - inflater->avail_out;
    step->member_ended = outcome == Z_STREAM_END;
    if (step->member_ended)
        outcome = inflateReset(inflater);
    return outcome == Z_OK || outcome == Z_BUF_ERROR;
}

void kg_gzip_free(void *state) {
    inflateEnd(state);
    free(state);
}
#endif
