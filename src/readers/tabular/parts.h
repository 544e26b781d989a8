/* Reading the rows of a large CSV file on several threads. Only this folder needs it. */
#ifndef KG_READERS_TABULAR_PARTS_H
#define KG_READERS_TABULAR_PARTS_H

#include "readers/tabular/layout.h"

/* Reads as many of the following rows as can be read in parts, and moves the table past them. It stops
 * before any line that is not a good row, so that one thread decides all else, as it would have alone. */
void kg_read_rows_in_parts(kg_tabular *table);

/* The least that a part holds. Tests make it tiny. */
extern size_t kg_least_part_bytes;

#endif
