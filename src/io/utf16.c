/* The stage that turns UTF-16, which PowerShell and Excel write, into UTF-8. */
#include "base/memory.h"
#include "base/utf8.h"
#include "io/stream.h"

enum { WIDE_CHUNK = 64 << 10, TELLING_UNITS = 8 };

typedef struct {
    kg_stream stream;
    bool big_endian, ended;
    uint32_t high_surrogate;
    kg_buf wide, narrow;
    size_t narrow_used;
} utf16_stream;

static uint32_t unit_at(const char *at, bool big_endian) {
    return (uint32_t)(unsigned char)at[!big_endian] << 8 | (unsigned char)at[big_endian];
}

static kg_status convert_chunk(utf16_stream *self, kg_error *err) {
    kg_buf_set_len(&self->wide, 0);
    kg_buf_set_len(&self->narrow, 0);
    self->narrow_used = 0;
    KG_TRY(kg_stream_fill(self->stream.below, &self->wide, WIDE_CHUNK, err));
    self->ended = self->wide.len < WIDE_CHUNK;
    if (self->wide.len % 2)
        return kg_fail(err, KG_ERR_TRUNCATED, self->stream.name, KG_NOWHERE, "save the file again, as UTF-8",
                       "its UTF-16 text ends inside a character");
    for (size_t at = 0; at < self->wide.len; at += 2) {
        uint32_t unit = unit_at(self->wide.data + at, self->big_endian);
        if (self->high_surrogate && (unit & 0xFC00) == 0xDC00)
            unit = 0x10000 + ((self->high_surrogate & 0x3FF) << 10 | (unit & 0x3FF));
        else if (self->high_surrogate)
            kg_utf8_add(&self->narrow, KG_REPLACEMENT_CHARACTER);
        self->high_surrogate = (unit & ~0x3FFu) == 0xD800 ? unit : 0;
        if (!self->high_surrogate)
            kg_utf8_add(&self->narrow, unit);
    }
    return KG_OK;
}

static kg_status read_utf16(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err) {
    utf16_stream *self = (utf16_stream *)stream;
    *got = 0;
    while (self->narrow_used == self->narrow.len && !self->ended)
        KG_TRY(convert_chunk(self, err));
    *got = KG_MIN(room, self->narrow.len - self->narrow_used);
    memcpy(to, kg_buf_str(&self->narrow).data + self->narrow_used, *got);
    self->narrow_used += *got;
    return KG_OK;
}

static void release_utf16(kg_stream *stream) {
    kg_buf_free(&((utf16_stream *)stream)->wide);
    kg_buf_free(&((utf16_stream *)stream)->narrow);
}

/* By its byte order mark, or else by a start that is all plain ASCII in that order. */
static bool is_utf16(kg_str head, bool big_endian) {
    if (head.len >= 2 && unit_at(head.data, big_endian) == 0xFEFF)
        return true;
    for (size_t i = 0; i < TELLING_UNITS; i++) {
        uint32_t unit = head.len >= 2 * i + 2 ? unit_at(head.data + 2 * i, big_endian) : 0;
        if (unit < '\t' || unit > '~')
            return false;
    }
    return true;
}

kg_stream *kg_stream_from_utf16(kg_stream *below, kg_str head) {
    bool big_endian = is_utf16(head, true);
    if (!big_endian && !is_utf16(head, false))
        return below;
    utf16_stream *self = KG_NEW(utf16_stream, 1);
    self->stream = (kg_stream){read_utf16, release_utf16, below, below->name};
    self->big_endian = big_endian;
    return &self->stream;
}
