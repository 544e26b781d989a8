/* The stages behind a source. Each reads from the one below it, and owns it. Private to src/io. */
#ifndef KG_IO_STREAM_H
#define KG_IO_STREAM_H

#include "base/buffer.h"
#include "base/error.h"

typedef struct kg_stream kg_stream;

/* The first member of each stage's own struct. */
struct kg_stream {
    /* Gives at least one byte, or none at the end. After a failure, *got bytes are still good. */
    kg_status (*read)(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err);
    void (*release)(kg_stream *stream); /* may be NULL */
    kg_stream *below;
    const char *name;
};

/* Appends until `buf` has grown by `count` bytes or the stream ends. */
kg_status kg_stream_fill(kg_stream *stream, kg_buf *buf, size_t count, kg_error *err);
/* Puts a stage on *stream that shows its first bytes. They are still there to read.
 * A failure behind those bytes is returned now, and again when reading gets there. */
kg_status kg_stream_peek(kg_stream **stream, size_t count, kg_str *head, kg_error *err);
/* Drops bytes from the front of what kg_stream_peek has just shown. */
void kg_stream_drop(kg_stream *peeked, size_t count);
void kg_stream_close(kg_stream *stream);

/* Each of these returns `below` itself when `head` shows that the stage is not needed. */
kg_stream *kg_stream_unpacked(kg_stream *below, kg_str head);
kg_stream *kg_stream_from_utf16(kg_stream *below, kg_str head);

#endif
