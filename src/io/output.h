/* Output that is whole or absent. */
#ifndef KG_IO_OUTPUT_H
#define KG_IO_OUTPUT_H

#include "base/error.h"

/* Replaces the file by way of a temporary one, so a failure leaves the earlier file whole.
 * "-" is standard output; devices and pipes are written in place. */
kg_status kg_write_file(const char *path, kg_str content, kg_error *err);
/* Creates the folder and its parents, where they are missing. */
kg_status kg_make_folder(const char *path, kg_error *err);
/* True when both paths lead to one existing file. */
bool kg_same_file(const char *a, const char *b);

#endif
