/* Unpacks a stream on a thread of its own, while the caller scans. Private to src/io. */
#ifndef KG_IO_READAHEAD_H
#define KG_IO_READAHEAD_H

#include "io/stream.h"

/* A block's bytes start here. The room before them takes the end of the previous block, uncopied. */
#define KG_BLOCK_HEADROOM (16u << 10)

typedef struct kg_readahead kg_readahead;

/* NULL when no thread can be started. */
kg_readahead *kg_readahead_start(kg_stream *stream, size_t block_bytes, size_t padding);
/* Trades *block for the next filled one, which is empty at the end. */
kg_status kg_readahead_swap(kg_readahead *ahead, kg_buf *block, kg_error *err);
void kg_readahead_stop(kg_readahead *ahead);

#endif
