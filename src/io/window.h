/* A sliding view of a source, for scanners. */
#ifndef KG_IO_WINDOW_H
#define KG_IO_WINDOW_H

#include "io/source.h"

/* This many zero bytes follow `end`, so that a scanner may load whole vectors. */
#define KG_WINDOW_PADDING 128

typedef struct {
    const char *at, *end; /* the unread bytes; the scanner moves `at` */
    bool last;            /* nothing follows `end` */
    uint64_t end_offset;  /* of `end` in the source */
    kg_source *source;
    kg_buf storage;
    kg_str mapping; /* holds the bytes instead, unless it is empty */
} kg_window;

/* Starts empty. An offset other than 0 needs a seekable source, which may have a window on each thread. */
void kg_window_open(kg_window *window, kg_source *in, uint64_t offset);
/* Keeps the unread bytes, and adds at least one more or sets `last`. Earlier pointers become invalid.
 * Fails when KG_MAX_RECORD_BYTES are already unread. */
kg_status kg_window_refill(kg_window *window, kg_error *err);
void kg_window_close(kg_window *window);

static inline uint64_t kg_window_offset(const kg_window *window, const char *at) {
    return window->end_offset - (uint64_t)(window->end - at);
}

#endif
