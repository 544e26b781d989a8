#include "io/window.h"

#include "base/limits.h"
#include "io/mapping.h"
#include "io/source_state.h"

/* A huge page. Mappings end at multiples of it, so that the system can map each in one step. */
enum { MAPPED_BYTES = 2 << 20 };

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
    kg_str unread = kg_str_between(window->at, window->end);
    if (window->mapping.len) {
        window->storage.len = 0;
        kg_buf_add(&window->storage, unread);
        kg_unmap_file(&window->mapping);
    } else if ((window->storage.len = unread.len)) {
        memmove(window->storage.data, unread.data, unread.len);
    }
}

/* False where copying is better: for a glance at the file, for a long record, and at the file's end. */
static bool map_chunk(kg_window *window) {
    kg_source *in = window->source;
    size_t unread = (size_t)(window->end - window->at);
    uint64_t fresh = in->bom_bytes + window->end_offset, to = (fresh / MAPPED_BYTES + 1) * MAPPED_BYTES;
    kg_str mapping;
    if (!in->options.may_map || in->descriptor < 0 || !kg_source_seekable_size(in) || !window->storage.data ||
        unread > in->options.chunk_bytes || to >= in->stored_size)
        return false;
    const char *start = kg_map_stretch(in->descriptor, in->name, fresh - unread, to, &mapping);
    if (!start)
        return false;
    kg_unmap_file(&window->mapping);
    window->mapping = mapping;
    window->at = start;
    window->end = start + unread + (to - fresh);
    window->end_offset += to - fresh;
    kg_source_advance(in, (size_t)(to - fresh));
    return true;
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
    if (window->source->ahead)
        return take_block(window, err);
    return map_chunk(window) ? KG_OK : read_chunk(window, err);
}

void kg_window_close(kg_window *window) {
    kg_buf_free(&window->storage);
    kg_unmap_file(&window->mapping);
}
