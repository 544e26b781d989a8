/* The one place that decides whether two runs can be compared: across sides, as repeats, or as history. */
#ifndef KG_INGEST_COMPARABLE_H
#define KG_INGEST_COMPARABLE_H

#include "model/profile.h"

/* Of a run's time, in kernels that its repeat has too. */
#define KG_LEAST_SHARED_WORK 0.25

/* What is let through. Zeroed is the gate's default. */
typedef struct {
    bool different_device; /* with a warning */
    bool different_method; /* with a warning, as long as the unit is the same */
    bool truncated;        /* a cut, or any loss in the ledger; the run has a note of its own */
    bool shares;           /* a run that holds shares and no event count */
} kg_allowances;

/* Checks `other` alone, and against `first`, which may be the same run. The error names the run at fault.
 * `warnings` may be NULL. */
kg_status kg_check_comparable(const kg_profile *first, const kg_profile *other, kg_allowances allow,
                              kg_notes *warnings, kg_error *err);
/* The same for two repeat runs, which also need the same unit and the same ranks. */
kg_status kg_check_repeat(const kg_profile *first, const kg_profile *other, bool allow_different_device,
                          kg_error *err);
/* Fails when two runs that were given as repeats are plainly different programs. Their differences would
 * count as noise, and a regression in one as a fraction of itself. */
kg_status kg_check_one_workload(const kg_profile *first, const kg_profile *other, kg_error *err);
/* For two processes of one run. */
kg_status kg_check_same_job(const kg_profile *first, const kg_profile *other, kg_error *err);

/* What a comparison of the run judges: its origin's metric, or host time where it has no device work. */
const kg_metric *kg_judged_metric(const kg_profile *run);

#endif
