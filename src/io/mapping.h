/* A large file of which only parts are read. */
#ifndef KG_IO_MAPPING_H
#define KG_IO_MAPPING_H

#include "base/error.h"

/* The file must not be empty. */
kg_status kg_map_file(const char *path, kg_str *mapping, kg_error *err);
/* Takes the pages that were read out of the process's memory. They come back when they are read again. */
void kg_mapping_release(kg_str mapping);
/* Leaves *mapping empty. */
void kg_unmap_file(kg_str *mapping);

#endif
