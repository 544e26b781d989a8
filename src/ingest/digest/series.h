/* Building and joining series; shared by the digest and the merge of ranks. */
#ifndef KG_INGEST_DIGEST_SERIES_H
#define KG_INGEST_DIGEST_SERIES_H

#include "model/profile.h"

/* Finds a profile's series by their ids, from `kernel` to `site`. Zeroed means empty. */
typedef struct {
    kg_intern keys;
    kg_ids of_kernel; /* how many series each kernel has */
} kg_series_index;

/* The series' id; a new one is added to the profile. */
uint32_t kg_series_id(kg_series_index *index, kg_profile *profile, const kg_series *like);
/* Enters the series that the profile already has. */
void kg_series_index_all(kg_series_index *index, const kg_profile *profile);
void kg_series_index_free(kg_series_index *index);

typedef struct {
    size_t seen, next_sampled;
    double origin, squares; /* about the first duration, which keeps the sum of squares small */
    int64_t total;
} kg_series_progress;

/* To build a series, set its `calls`, add that many launches from a zeroed progress, and finish it. */
void kg_series_add_launch(kg_series *series, kg_series_progress *so_far, kg_sample sample, bool has_steps);
void kg_series_finish(kg_series *series, const kg_series_progress *so_far);
/* Joins everything but the ids. */
void kg_series_merge(kg_series *into, const kg_series *more);

/* Keeps the sample if it is among the longest. */
void kg_series_offer_longest(kg_series *series, kg_sample sample);
/* Which of `count` launches becomes sample number `sample`. */
size_t kg_series_sampled_launch(size_t sample, size_t count);
/* Sets the median from the samples, where there are any. */
void kg_series_take_median(kg_series *series);
/* Joins calls, total, least, most and deviation; the median becomes the mean of the two, by calls. */
void kg_series_add_figures(kg_series *into, const kg_series *more);
/* Puts the series in the order of their kernels, and renumbers what refers to them. */
void kg_series_group_by_kernel(kg_profile *profile);

#endif
