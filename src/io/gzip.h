/* One step of a decompressor, and gzip's. Private to src/io. */
#ifndef KG_IO_GZIP_H
#define KG_IO_GZIP_H

#include "base/str.h"

typedef struct {
    kg_str packed; /* shortened by what was used */
    char *to;
    size_t room, made;
    bool member_ended; /* its checksum held; another member may follow */
} kg_unpack_step;

void *kg_gzip_new(void);
/* False when the data is damaged. */
bool kg_gzip_step(void *state, kg_unpack_step *step);
void kg_gzip_free(void *state);

#endif
