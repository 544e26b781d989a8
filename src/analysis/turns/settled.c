/* Rounds go AB, BA, and are judged at even counts a quarter apart, which share the chance of a false
 * alarm. They stop at a clear pass, or once each unclear row has under a 2% chance of failing in the
 * rounds that are left. The total is held to twice the larger of limits.total and limits.kernel. */
#include "analysis/turns/settled.h"

#include <math.h>

#include "stats/stopping.h"

/* A pass is clear once no row of this share, in percent, can be slower by this many times its limit. */
#define NOTABLE_SHARE 1.0
#define RULED_OUT_LIMITS 2.0
/* On a shared processor, a neighbour slows all four runs of one side and none of the other's too often. */
enum { LEAST_ROUNDS_ON_A_HOST = 12 };

kg_worsening kg_worsening_of(const kg_row *row) {
    return row->metric.better == KG_HIGHER_IS_BETTER
               ? (kg_worsening){-row->change_percent, -row->high_percent, -row->low_percent}
               : (kg_worsening){row->change_percent, row->low_percent, row->high_percent};
}

static bool may_be_slower(const kg_row *row, double least_limit, double done) {
    kg_worsening by = kg_worsening_of(row);
    return row->gated && row->verdict == KG_PASS &&
           by.high > RULED_OUT_LIMITS * fmax(row->limit_percent, least_limit) &&
           (done >= 1 || kg_may_yet_exceed(by.change, by.high, row->limit_percent, done));
}

/* A benchmark, or a further metric, has no share. */
static bool is_notable(const kg_row *row) {
    return !(row->sides[KG_CANDIDATE].share_percent < NOTABLE_SHARE);
}

const kg_row *kg_unsettled_row(const kg_workload *workload, const kg_settings *settings, double done) {
    KG_EACH (row, workload->rows)
        if (is_notable(row) && may_be_slower(row, 1, done))
            return row;
    if (workload->has_step && may_be_slower(&workload->step, 1, done))
        return &workload->step;
    return may_be_slower(&workload->total, settings->limits.kernel, done) ? &workload->total : NULL;
}

kg_progress kg_progress_of(const kg_result *result, const kg_settings *settings, size_t rounds,
                           size_t most_rounds) {
    const kg_workload *workload = result->workloads.items;
    kg_variation varies = workload->total.metric.varies;
    bool on_host = varies == KG_VARIES_HOST || varies == KG_VARIES_SAMPLES || varies == KG_VARIES_HARNESS;
    bool enough = !on_host || rounds >= LEAST_ROUNDS_ON_A_HOST;
    if (result->verdict != KG_PASS)
        return result->verdict == KG_FAIL && enough ? KG_CLEAR : KG_OPEN;
    if (!kg_unsettled_row(workload, settings, 1))
        return KG_CLEAR;
    return enough && !kg_unsettled_row(workload, settings, (double)rounds / (double)most_rounds) ? KG_FUTILE
                                                                                                 : KG_OPEN;
}
