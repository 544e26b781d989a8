#include "io/window.h"

#include "base/limits.h"
#include "io/source_state.h"

void kg_window_open(kg_window *window, kg_source *in, uint64_t offset) {
    static const char nothing[KG_WINDOW_PADDING];
    *window = (kg_window){.at = nothing, .end = nothing, .end_offset = offset, .source = in};
    if (in->decoded && in->options.threads > 1 && !in->ahead && in->head.len + in->bom_bytes == KG_HEAD_BYTES)
        in->ahead = kg_readahead_start(in->stream, 2 * in->options.chunk_bytes, KG_WINDOW_PADDING);
}

/* Shows the storage from `from` on, of which `added` bytes are new. */
static void show(kg_window *window, size_t from, size_t added) {
    memset(kg_buf_reserve(&window->storage, KG_WINDOW_PADDING), 0, KG_WINDOW_PADDING);
    window->at = window->storage.data + from;
    window->end = window->storage.data + window->storage.len;
    window->end_offset += added;
}

static void move_unread_to_front(kg_window *window) {
    window->storage.len = (size_t)(window->end - window->at);
    if (window->storage.len)
        memmove(window->storage.data, window->at, window->storage.len);
}

static kg_status take_block(kg_window *window, kg_error *err) {
    kg_source *in = window->source;
    kg_buf *block = &in->spare_block;
    KG_TRY(kg_readahead_swap(in->ahead, block, err));
    kg_str fresh = kg_str_slice(kg_buf_str(block), KG_BLOCK_HEADROOM, block->len);
    size_t unread = (size_t)(window->end - window->at);
    window->last = !fresh.len;
    if (window->last || unread > KG_BLOCK_HEADROOM) {
        move_unread_to_front(window);
        kg_buf_add(&window->storage, fresh);
        show(window, 0, fresh.len);
        return KG_OK;
    }
    memcpy(block->data + KG_BLOCK_HEADROOM - unread, window->at, unread);
    kg_buf used = window->storage;
    window->storage = *block;
    *block = used;
    show(window, KG_BLOCK_HEADROOM - unread, fresh.len);
    return KG_OK;
}

static kg_status read_chunk(kg_window *window, kg_error *err) {
    kg_source *in = window->source;
    move_unread_to_front(window);
    size_t unread = window->storage.len;
    /* Doubling keeps a long record from being scanned again for each chunk. */
    size_t wanted = KG_MIN(KG_MAX(in->options.chunk_bytes, unread), KG_MAX_RECORD_BYTES - unread);
    uint64_t size = kg_source_seekable_size(in);
    kg_status status;
    if (size) {
        wanted = (size_t)KG_MIN(wanted, size - KG_MIN(size, window->end_offset));
        char *to = kg_buf_reserve(&window->storage, wanted + KG_WINDOW_PADDING);
        status = kg_source_read_at(in, window->end_offset, to, wanted, err);
        window->storage.len += status ? 0 : wanted;
        window->last = !status && window->end_offset + wanted >= size;
    } else {
        status = in->deferred.code ? in->deferred.code
                                   : kg_stream_fill(in->stream, &window->storage, wanted, &in->deferred);
        window->last = !status && window->storage.len - unread < wanted;
        if (window->storage.len > unread)
            status = KG_OK;
        else if (status)
            *err = in->deferred;
    }
    show(window, 0, window->storage.len - unread);
    return status;
}

kg_status kg_window_refill(kg_window *window, kg_error *err) {
    if (window->last)
        return KG_OK;
    if ((size_t)(window->end - window->at) >= KG_MAX_RECORD_BYTES)
        return kg_fail(err, KG_ERR_LIMIT, window->source->name,
                       KG_AT_OFFSET(kg_window_offset(window, window->at)),
                       "check that this is a profiler's file, and that it is not damaged",
                       "past a limit: one record is longer than %u MiB", KG_MAX_RECORD_BYTES >> 20);
    return window->source->ahead ? take_block(window, err) : read_chunk(window, err);
}

void kg_window_close(kg_window *window) {
    kg_buf_free(&window->storage);
}
