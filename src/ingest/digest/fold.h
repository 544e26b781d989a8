/* Shrinks a run to what a long history needs of it, whatever the length of its capture. */
#ifndef KG_INGEST_DIGEST_FOLD_H
#define KG_INGEST_DIGEST_FOLD_H

#include "model/profile.h"

/* Pools like steps, keeping apart the first quarter (at least `warmup` steps) and a cut-off step at either
 * end. Of the samples, it keeps the first and the longest. Sums stay exact. */
void kg_fold_profile(kg_profile *profile, uint64_t warmup);

#endif
