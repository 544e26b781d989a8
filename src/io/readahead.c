#include "io/readahead.h"

#include <pthread.h>

#include "base/memory.h"

/* Each side sleeps until half the ring has turned, since a wake-up costs as much as a block. */
enum { BLOCKS = 16, BATCH = BLOCKS / 2 };

struct kg_readahead {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    kg_stream *stream;
    size_t block_bytes, padding;
    kg_buf blocks[BLOCKS];
    size_t filled, taken; /* running counts */
    bool finished, stopping;
    kg_error failure;
};

static kg_status fill_block(void *context, kg_error *err) {
    kg_readahead *ahead = context;
    kg_buf *block = &ahead->blocks[ahead->filled % BLOCKS];
    block->len = 0;
    kg_buf_reserve(block, KG_BLOCK_HEADROOM + ahead->block_bytes + ahead->padding);
    block->len = KG_BLOCK_HEADROOM;
    return kg_stream_fill(ahead->stream, block, ahead->block_bytes, err);
}

static void *produce(void *context) {
    kg_readahead *ahead = context;
    for (bool going = true; going;) {
        kg_status status = kg_guarded(fill_block, ahead, &ahead->failure);
        size_t len = ahead->blocks[ahead->filled % BLOCKS].len;
        pthread_mutex_lock(&ahead->lock);
        ahead->filled += len > KG_BLOCK_HEADROOM;
        ahead->finished = status || len < KG_BLOCK_HEADROOM + ahead->block_bytes;
        if (ahead->finished || ahead->filled - ahead->taken == BATCH)
            pthread_cond_signal(&ahead->changed);
        if (!ahead->finished && ahead->filled - ahead->taken == BLOCKS)
            while (!ahead->stopping && ahead->filled - ahead->taken > BATCH)
                pthread_cond_wait(&ahead->changed, &ahead->lock);
        going = !ahead->finished && !ahead->stopping;
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

static void release(kg_readahead *ahead) {
    for (size_t i = 0; i < BLOCKS; i++)
        kg_buf_free(&ahead->blocks[i]);
    pthread_mutex_destroy(&ahead->lock);
    pthread_cond_destroy(&ahead->changed);
    free(ahead);
}

kg_readahead *kg_readahead_start(kg_stream *stream, size_t block_bytes, size_t padding) {
    kg_readahead *ahead = KG_NEW(kg_readahead, 1);
    *ahead = (kg_readahead){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .stream = stream,
                            .block_bytes = block_bytes,
                            .padding = padding};
    if (pthread_create(&ahead->thread, NULL, produce, ahead) == 0)
        return ahead;
    release(ahead);
    return NULL;
}

kg_status kg_readahead_swap(kg_readahead *ahead, kg_buf *block, kg_error *err) {
    kg_status status = KG_OK;
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->taken && !ahead->finished)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    if (ahead->filled > ahead->taken) {
        kg_buf *slot = &ahead->blocks[ahead->taken++ % BLOCKS];
        kg_buf full = *slot;
        *slot = *block;
        *block = full;
        if (ahead->filled - ahead->taken == BATCH)
            pthread_cond_signal(&ahead->changed);
    } else {
        block->len = 0;
        status = ahead->failure.code;
        if (status)
            *err = ahead->failure;
    }
    pthread_mutex_unlock(&ahead->lock);
    return status;
}

void kg_readahead_stop(kg_readahead *ahead) {
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    release(ahead);
}
