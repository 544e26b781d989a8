/* kerngate's own reports often lie beside the traces, and some would pass for a table of times. */
#ifndef KG_INGEST_OWN_REPORTS_H
#define KG_INGEST_OWN_REPORTS_H

#include "base/str.h"

/* By the start of a file. */
bool kg_is_own_report(kg_str head);

#endif
