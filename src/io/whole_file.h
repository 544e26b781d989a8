/* Small files, read at once. */
#ifndef KG_IO_WHOLE_FILE_H
#define KG_IO_WHOLE_FILE_H

#include "base/buffer.h"
#include "base/error.h"

/* Reads it as a source does: unpacked, as UTF-8, and without a BOM. "-" is standard input. */
kg_status kg_read_file(const char *path, size_t most_bytes, kg_buf *out, kg_error *err);

#endif
