#include "analysis/turns/settled.h"

#include <math.h>

#include "stats/stopping.h"

/* A pass is clear once no row of this share, in percent, can be slower by this many times its limit. */
#define NOTABLE_SHARE 1.0
#define RULED_OUT_LIMITS 2.0
/* On a shared processor, a neighbour slows all four runs of one side and none of the other's too often. */
enum { LEAST_ROUNDS_ON_A_HOST = 12 };

static bool may_be_slower(const kg_row *row, double least_limit, double done) {
    return row->gated && row->verdict == KG_PASS &&
           row->high_percent > RULED_OUT_LIMITS * fmax(row->limit_percent, least_limit) &&
           (done >= 1 || kg_may_yet_exceed(row->change_percent, row->high_percent, row->limit_percent, done));
}

const kg_row *kg_unsettled_row(const kg_workload *workload, const kg_settings *settings, double done) {
    KG_EACH (row, workload->rows)
        if (row->sides[KG_CANDIDATE].share_percent >= NOTABLE_SHARE && may_be_slower(row, 1, done))
            return row;
    if (workload->has_step && may_be_slower(&workload->step, 1, done))
        return &workload->step;
    return may_be_slower(&workload->total, settings->limits.kernel, done) ? &workload->total : NULL;
}

kg_progress kg_progress_of(const kg_result *result, const kg_settings *settings, size_t rounds,
                           size_t most_rounds) {
    const kg_workload *workload = result->workloads.items;
    bool on_host = workload->total.kind == KG_KIND_HOST ||
                   kg_counts_samples(&workload->runs[KG_BASELINE]->profiles.items[0]->origin.metric);
    bool enough = !on_host || rounds >= LEAST_ROUNDS_ON_A_HOST;
    if (result->verdict != KG_PASS)
        return result->verdict == KG_FAIL && enough ? KG_CLEAR : KG_OPEN;
    if (!kg_unsettled_row(workload, settings, 1))
        return KG_CLEAR;
    return enough && !kg_unsettled_row(workload, settings, (double)rounds / (double)most_rounds) ? KG_FUTILE
                                                                                                 : KG_OPEN;
}
