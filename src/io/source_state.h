/* What a source and its windows share. Private to src/io. */
#ifndef KG_IO_SOURCE_STATE_H
#define KG_IO_SOURCE_STATE_H

#include <stdatomic.h>

#include "base/arena.h"
#include "io/readahead.h"
#include "io/source.h"

struct kg_source {
    const char *name;
    kg_source_options options;
    int descriptor;       /* -1 for bytes in memory */
    kg_str bytes;         /* those bytes */
    uint64_t stored_size; /* 0 for a pipe */
    _Atomic uint64_t stored_done;
    kg_stream *stream;
    bool decoded; /* the stream differs from what is stored */
    size_t bom_bytes;
    kg_str head;
    kg_readahead *ahead;
    kg_buf spare_block;
    kg_error deferred; /* a failure that waits behind bytes that are still good */
    const char *temporary_folder;
    kg_arena arena;
};

/* Counts stored bytes as read, and shows the progress. */
void kg_source_advance(kg_source *in, size_t count);
/* Reads exactly `count` bytes of a seekable source. */
kg_status kg_source_read_at(kg_source *in, uint64_t offset, char *to, size_t count, kg_error *err);

#endif
