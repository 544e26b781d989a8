/* Checks that the runs of a side belong together. */
#ifndef KG_INGEST_SIDE_H
#define KG_INGEST_SIDE_H

#include "ingest/load.h"

/* Refuses unlike runs and missing ranks. Notes ranks that were not recorded, and one that lags. */
kg_status kg_check_side(kg_runs *runs, const kg_load_options *options, kg_error *err);

#endif
