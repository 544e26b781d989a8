/* A file or pipe as plain bytes: unpacked from gzip or zstd, turned from UTF-16 into UTF-8, without a BOM. */
#ifndef KG_IO_SOURCE_H
#define KG_IO_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"

/* How much of the start kg_source_head gives. */
#define KG_HEAD_BYTES (256u << 10)

typedef struct kg_source kg_source;

/* Zero means the default everywhere. What is read never depends on these. */
typedef struct {
    unsigned threads;   /* default 1 */
    size_t chunk_bytes; /* how much a window takes in at once; tests make it tiny */
    /* Windows map a large plain file instead of copying it. One that shrinks then raises SIGBUS, so this is
     * for a program that has called kg_catch_interrupts. */
    bool may_map;
    /* Called from any reading thread, in bytes as stored. `total` is 0 for a pipe. */
    void (*progress)(void *context, const char *name, uint64_t done, uint64_t total);
    void *progress_context;
} kg_source_options;

/* "-" is standard input. `options` may be NULL. */
kg_status kg_source_open(const char *path, const kg_source_options *options, kg_source **out, kg_error *err);
/* The same over bytes that outlive the source. */
kg_status kg_source_open_bytes(const char *name, kg_str bytes, const kg_source_options *options,
                               kg_source **out, kg_error *err);
void kg_source_close(kg_source *in);

const char *kg_source_name(const kg_source *in);
unsigned kg_source_threads(const kg_source *in);
size_t kg_source_chunk_bytes(const kg_source *in);
/* The first bytes, without using them up. Empty for an empty file. */
kg_str kg_source_head(const kg_source *in);
/* The size of a source that can be read at any offset by several threads; 0 for any other. */
uint64_t kg_source_seekable_size(const kg_source *in);
/* The place of an offset, with its line and column when the source can be read again. For errors: slow. */
kg_place kg_source_place(kg_source *in, uint64_t offset);

/* A source that is not seekable can be used up once: by one of these two, or by one window. */
kg_status kg_source_read_all(kg_source *in, size_t most_bytes, kg_buf *out, kg_error *err);
/* The path of a plain file with the content: the file itself, or a temporary one that goes at closing. */
kg_status kg_source_real_path(kg_source *in, const char **path, kg_error *err);

#endif
