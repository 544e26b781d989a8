/* Says what a file that no reader knows looks like, and what to run instead. */
#ifndef KG_INGEST_UNKNOWN_H
#define KG_INGEST_UNKNOWN_H

#include "base/error.h"

/* Fills in *err. Returns true when the file stands where a trace should be, as a Git LFS pointer does. */
bool kg_explain_unknown(const char *path, kg_str head, kg_error *err);

#endif
