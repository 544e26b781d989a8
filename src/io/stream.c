#include "io/stream.h"

#include "base/memory.h"

kg_status kg_stream_fill(kg_stream *stream, kg_buf *buf, size_t count, kg_error *err) {
    kg_buf_reserve(buf, count);
    for (size_t got = 1; count && got; count -= got) {
        got = 0;
        kg_status status = stream->read(stream, buf->data + buf->len, count, &got, err);
        kg_buf_set_len(buf, buf->len + got);
        KG_TRY(status);
    }
    return KG_OK;
}

typedef struct {
    kg_stream stream;
    kg_buf head;
    size_t used;
    bool ended;
    kg_error failure;
} peeked_stream;

static kg_status read_peeked(kg_stream *stream, char *to, size_t room, size_t *got, kg_error *err) {
    peeked_stream *peeked = (peeked_stream *)stream;
    *got = KG_MIN(room, peeked->head.len - peeked->used);
    if (*got) {
        memcpy(to, peeked->head.data + peeked->used, *got);
        peeked->used += *got;
        return KG_OK;
    }
    if (peeked->failure.code) {
        *err = peeked->failure;
        return err->code;
    }
    return peeked->ended ? KG_OK : stream->below->read(stream->below, to, room, got, err);
}

static void release_peeked(kg_stream *stream) {
    kg_buf_free(&((peeked_stream *)stream)->head);
}

kg_status kg_stream_peek(kg_stream **stream, size_t count, kg_str *head, kg_error *err) {
    peeked_stream *peeked = KG_NEW(peeked_stream, 1);
    peeked->stream = (kg_stream){read_peeked, release_peeked, *stream, (*stream)->name};
    *stream = &peeked->stream;
    kg_status status = kg_stream_fill(peeked->stream.below, &peeked->head, count, err);
    if (status)
        peeked->failure = *err;
    peeked->ended = peeked->head.len < count;
    *head = kg_buf_str(&peeked->head);
    return status;
}

void kg_stream_drop(kg_stream *peeked, size_t count) {
    ((peeked_stream *)peeked)->used = count;
}

void kg_stream_close(kg_stream *stream) {
    for (kg_stream *below; stream; stream = below) {
        below = stream->below;
        if (stream->release)
            stream->release(stream);
        free(stream);
    }
}
