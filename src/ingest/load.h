/* From paths to runs. */
#ifndef KG_INGEST_LOAD_H
#define KG_INGEST_LOAD_H

#include "model/profile.h"
#include "model/scope.h"
#include "readers/reader.h"

/* Zero means the default everywhere. */
typedef struct {
    kg_source_options source;
    kg_read_options read; /* under totals_only, a profile has its catalog, ranks and notes, but no series */
    kg_scope scope;
    bool keep_traces;            /* fills kg_runs.traces */
    bool allow_no_kernels;       /* the caller wants copies or API calls */
    bool allow_different_device; /* among the runs */
    bool allow_missing_ranks;    /* the caller reduces a part of a job */
    /* The runs are not repeats: they are ordered by date, and the caller checks that they compare. */
    bool over_time;
    bool drop_copies; /* over time too, a copy of a run of the same commit counts once */
    /* From this many files on, each run is folded as it is read (digest/fold.h), for this warm-up. 0: never.
     */
    size_t fold_from, fold_warmup;
} kg_load_options;

/* Reads files, folders, "-" and snapshots as the runs of one side. Every run has kernels, or else host
 * operators. Free *runs with kg_runs_free, also after a failure. */
kg_status kg_load_runs(const kg_str *paths, size_t count, const kg_load_options *options, kg_runs *runs,
                       kg_error *err);
/* Oldest first. Runs without a date keep their places, and those of one date their order. */
void kg_order_by_date(kg_runs *runs);

#endif
