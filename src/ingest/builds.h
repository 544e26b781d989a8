/* Compiled files as a run. Its totals are bytes of code, and its further figures the kernels' resources. */
#ifndef KG_INGEST_BUILDS_H
#define KG_INGEST_BUILDS_H

#include "ingest/load.h"

bool kg_has_compiled_file(const kg_str *paths, size_t count);
/* Adds one run, which has the kernels of all the paths. */
kg_status kg_load_build(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                        kg_error *err);
/* For paths that could not be read as recordings, for the cause in *err. That stands, unless they are folders
 * with device code. */
kg_status kg_load_build_folders(const kg_str *paths, size_t count, const kg_load_options *options,
                                kg_runs *runs, kg_error *err);

#endif
