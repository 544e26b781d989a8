#include "analysis/check/decide.h"

#include <math.h>

#define DRIFT_RUNS 3

/* A throughput's limit is on its fall, and a time's on its rise. */
static bool is_over_limit(const kg_change *change, double log_ratio) {
    return 100 * (change->inverse ? -expm1(-log_ratio) : expm1(log_ratio)) > change->limit + KG_ROUNDING;
}

static bool matters(const kg_change *change, double log_ratio) {
    return is_over_limit(change, log_ratio) && change->estimate->before * expm1(log_ratio) > change->floor;
}

static unsigned one_more_run(const kg_change *change) {
    return (unsigned)KG_MIN(change->columns.baseline, change->columns.candidate) + 1;
}

static kg_finding leave_open(const kg_change *change, double log_ratio) {
    const kg_estimate *estimate = change->estimate;
    double blind = estimate->parts.resolution;
    if (log_ratio <= blind + KG_ROUNDING)
        return (kg_finding){KG_INCONCLUSIVE,
                            {change->truncated ? KG_REASON_CAPTURE_ENDS : KG_REASON_CLOCK_TICK}};
    if (log_ratio <= estimate->usual && !estimate->drifted)
        return (kg_finding){KG_PASS, {KG_REASON_USUAL_NOISE}};
    unsigned least = KG_MAX(one_more_run(change), estimate->drifted ? DRIFT_RUNS : 0);
    unsigned runs = kg_runs_to_resolve(&estimate->noise, sqrt(log_ratio * log_ratio - blind * blind),
                                       estimate->z, least, KG_MAX(least, KG_MOST_RUNS_NEEDED));
    return (kg_finding){
        KG_INCONCLUSIVE, {estimate->drifted ? KG_REASON_MACHINE_DRIFT : KG_REASON_WITHIN_NOISE}, runs};
}

static double log_ratio_with(const kg_change *change, double added) {
    const kg_estimate *estimate = change->estimate;
    double after = estimate->after - change->excused + added;
    return after > 0 ? log(after / estimate->before) : -INFINITY;
}

static bool fails(const kg_change *change, double log_ratio) {
    return matters(change, log_ratio) && log_ratio > change->estimate->margin;
}

kg_finding kg_decide(const kg_change *change) {
    const kg_estimate *estimate = change->estimate;
    double log_ratio = log_ratio_with(change, 0);
    double from_baseline = log_ratio + estimate->change_from_baseline - estimate->change;
    /* The baseline's run and those before it disagree, and nothing says which is right. */
    if (estimate->unusual_baseline && fails(change, log_ratio) != fails(change, from_baseline) &&
        (fails(change, log_ratio) || from_baseline > estimate->usual))
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_UNUSUAL_BASELINE}, one_more_run(change)};
    if (fails(change, log_ratio))
        return (kg_finding){KG_FAIL,
                            {change->weighed ? KG_REASON_OVER_LIMIT : KG_REASON_OVER_LIMIT_UNWEIGHED}};
    if (matters(change, log_ratio))
        return leave_open(change, log_ratio);
    double with_stalls = log_ratio_with(change, change->stalled);
    if (change->columns.candidate == 1 && fails(change, with_stalls))
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_STALL_MAY_RECUR, 100 * expm1(with_stalls)}, 2};
    double saved = -estimate->before * expm1(log_ratio);
    double percent = 100 * (change->inverse ? expm1(-log_ratio) : -expm1(log_ratio));
    if (percent > change->limit + KG_ROUNDING && saved > change->floor && -log_ratio > estimate->margin)
        return (kg_finding){KG_IMPROVED};
    if (is_over_limit(change, log_ratio))
        return (kg_finding){KG_PASS, {KG_REASON_UNDER_FLOOR}};
    return (kg_finding){KG_PASS, {change->stalled > 0 ? KG_REASON_STALLS_SET_ASIDE : KG_REASON_NONE}};
}
