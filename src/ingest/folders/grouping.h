/* Which parts are the ranks or processes of one job, and which are repeats. */
#ifndef KG_INGEST_FOLDERS_GROUPING_H
#define KG_INGEST_FOLDERS_GROUPING_H

#include "ingest/folders/part.h"

/* Numbers the runs in the order of their first parts, and sorts the parts by run and then by rank. */
void kg_group_parts(kg_parts *parts);

#endif
