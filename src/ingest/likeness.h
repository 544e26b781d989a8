/* Checks that the parts of a run, and the runs of a side, belong together. */
#ifndef KG_INGEST_LIKENESS_H
#define KG_INGEST_LIKENESS_H

#include "ingest/load.h"

/* For two processes of one run. */
kg_status kg_check_same_job(const kg_profile *first, const kg_profile *other, kg_error *err);
/* Refuses unlike runs and missing ranks. Notes ranks that were not recorded, and one that lags. */
kg_status kg_check_runs(kg_runs *runs, const kg_load_options *options, kg_error *err);

#endif
