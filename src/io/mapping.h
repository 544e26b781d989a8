/* A large file of which only parts are read. */
#ifndef KG_IO_MAPPING_H
#define KG_IO_MAPPING_H

#include "base/error.h"

/* The file must not be empty. */
kg_status kg_map_file(const char *path, kg_str *mapping, kg_error *err);
/* Maps the bytes from `from` to `to`, which is at the end of a page, with a page of zeros behind them.
 * Returns the first, or NULL where the system refuses. */
const char *kg_map_stretch(int file, const char *name, uint64_t from, uint64_t to, kg_str *mapping);
/* Takes the pages that were read out of the process's memory. They come back when they are read again. */
void kg_mapping_release(kg_str mapping);
/* Leaves *mapping empty. */
void kg_unmap_file(kg_str *mapping);

#endif
