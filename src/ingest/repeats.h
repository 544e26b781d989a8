/* A recording that is given twice agrees with itself perfectly, and would pass for a machine without noise.
 */
#ifndef KG_INGEST_REPEATS_H
#define KG_INGEST_REPEATS_H

#include "model/profile.h"

/* Whether two runs have exactly the same figures, with too many digits for that to be chance. */
bool kg_same_figures(const kg_profile *a, const kg_profile *b);
/* Drops each run that is a copy of an earlier one, with a note. The first run always stays.
 * `starts` has the stamp of each run's first kernel, or KG_NO_TIME. */
void kg_drop_copied_runs(kg_runs *runs, const int64_t *starts, bool over_time);

#endif
