/* The stage that turns UTF-16, which PowerShell and Excel write, into UTF-8. */
#include <errno.h>
#include <iconv.h>

#include "base/memory.h"
#include "io/stream.h"

enum { WIDE_CHUNK = 64 << 10, NARROW_CHUNK = 2 * WIDE_CHUNK };

typedef struct {
    kg_stream stream;
    iconv_t converter;
    bool ended;
    kg_buf wide; /* between chunks, the part of a character that the last one ended in */
    char narrow[NARROW_CHUNK];
    kg_str unread;
} utf16_stream;

static bool is_open(iconv_t converter) {
    return (intptr_t)converter != -1;
}

static kg_status convert_chunk(utf16_stream *self, kg_error *err) {
    const char *name = self->stream.name, *fix = "save the file again, as UTF-8";
    if (!is_open(self->converter))
        return kg_fail(err, KG_ERR_UNREADABLE, name, KG_NOWHERE, fix, "this system cannot convert UTF-16");
    KG_TRY(kg_stream_fill(self->stream.below, &self->wide, WIDE_CHUNK - self->wide.len, err));
    self->ended = self->wide.len < WIDE_CHUNK;
    char *from = self->wide.data, *to = self->narrow;
    size_t left = self->wide.len, room = sizeof self->narrow;
    if (left && iconv(self->converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ)
        return kg_fail(err, KG_ERR_MALFORMED, name, KG_NOWHERE, fix, "its UTF-16 text has half a character");
    if (left && self->ended)
        return kg_fail(err, KG_ERR_TRUNCATED, name, KG_NOWHERE, fix,
                       "its UTF-16 text ends inside a character");
    memmove(self->wide.data, from, left);
    kg_buf_set_len(&self->wide, left);
    self->unread = kg_str_between(self->narrow, to);
    return KG_OK;
}

static kg_status read_utf16(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err) {
    utf16_stream *self = (utf16_stream *)stream;
    *got = 0;
    while (!self->unread.len && !self->ended)
        KG_TRY(convert_chunk(self, err));
    *got = KG_MIN(room, self->unread.len);
    memcpy(to, self->unread.data, *got);
    self->unread = kg_str_slice(self->unread, *got, self->unread.len);
    return KG_OK;
}

static void release_utf16(kg_stream *stream) {
    utf16_stream *self = (utf16_stream *)stream;
    if (is_open(self->converter))
        iconv_close(self->converter);
    kg_buf_free(&self->wide);
}

kg_stream *kg_stream_from_utf16(kg_stream *below, kg_str head) {
    if (!kg_str_starts(head, "\xFF\xFE") && !kg_str_starts(head, "\xFE\xFF"))
        return below;
    utf16_stream *self = KG_NEW(utf16_stream, 1);
    self->stream = (kg_stream){read_utf16, release_utf16, below, below->name};
    self->converter = iconv_open("UTF-8", "UTF-16");
    self->unread.data = self->narrow;
    return &self->stream;
}
