/* The values of a snapshot. Each call writes its value or reads it, so one description of the content serves
 * both ways and they cannot drift apart. A value out of bounds sets `failed`; after that, reading gives
 * zeros. */
#ifndef KG_INGEST_SNAPSHOT_CODER_H
#define KG_INGEST_SNAPSHOT_CODER_H

#include "base/buffer.h"

typedef struct {
    kg_buf *out; /* NULL when reading */
    kg_str unread;
    bool failed;
} kg_coder;

static inline void kg_coder_require(kg_coder *coder, bool holds) {
    coder->failed |= !holds;
}

/* Each returns the value that it wrote or read. */
uint64_t kg_code_number(kg_coder *coder, uint64_t value, uint64_t most);
/* From 0 to `most`, as its distance from `previous`. */
int64_t kg_code_change(kg_coder *coder, int64_t value, int64_t previous, int64_t most);
/* Exact; no larger than `most` either way. */
double kg_code_real(kg_coder *coder, double value, double most);
/* What is read borrows from the content, and has no NUL after it. */
kg_str kg_code_text(kg_coder *coder, kg_str text);
/* The length of a list. One that the unread bytes could not hold fails before anything is allocated. */
size_t kg_code_count(kg_coder *coder, size_t count, size_t most);

#endif
