/* A row's figures, as a result gives them. */
#include "analysis/check/judge.h"
#include "base/limits.h"

/* An interval of thousands of percent says no more for being wider. */
#define WIDEST_MARGIN 10

static double shown(double cost, kg_better better) {
    return better == KG_HIGHER_IS_BETTER && cost > 0 ? 1 / cost : cost;
}

static void name_row(kg_row *row, const kg_pair *pair) {
    *row = (kg_row){pair->name, pair->kind, pair->match, pair->reason};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (member, pair->members[side])
            KG_PUSH(row->sides[side].names, member->raw);
}

kg_row kg_row_of(const kg_hearing *hearing, const kg_matrix_row *from, const kg_estimate *estimate,
                 kg_better better) {
    const kg_matrix *matrix = &hearing->table->matrix;
    const kg_estimate *total = &hearing->weighing->total;
    kg_row row = {from->metric->name, kg_is_host_time(from->metric) ? KG_KIND_HOST : KG_KIND_KERNEL};
    if (from->pair)
        name_row(&row, from->pair);
    /* A benchmark that both sides ran may still lack one of its metrics. */
    for (int side = 0; side < KG_SIDES && from->pair && from->metric->of_suite; side++)
        if (!from->sums[side].calls && row.match < KG_MATCH_ADDED) {
            row.match = side == KG_BASELINE ? KG_MATCH_ADDED : KG_MATCH_REMOVED;
            row.match_reason = side == KG_BASELINE ? "only the candidate has this metric"
                                                   : "only the baseline has this metric";
            row.sides[side].names.count = 0;
        }
    row.metric = *from->metric;
    row.metric.better = better;
    row.in_total = from->is_work;
    row.code = *kg_code_of(hearing->table, from);
    bool has_share = from->metric == matrix->metric && from != &matrix->step && !from->metric->of_suite;
    for (int side = 0; side < KG_SIDES; side++) {
        double cost = side ? estimate->after : estimate->before, whole = side ? total->after : total->before;
        row.sides[side].calls = from->sums[side].calls;
        row.sides[side].total = from->sums[side].total;
        row.sides[side].judged = shown(cost, better);
        if (from->metric->of_suite && from->metric != matrix->metric)
            row.sides[side].total =
                llround(fmin(row.sides[side].judged * (double)row.sides[side].calls, (double)KG_MAX_TIME_NS));
        row.sides[side].share_percent = has_share && whole > 0 ? 100 * cost / whole : NAN;
    }
    double before = row.sides[KG_BASELINE].judged, after = row.sides[KG_CANDIDATE].judged;
    bool comparable = before > 0 && row.match != KG_MATCH_REMOVED && !from->metric->relative;
    row.change_percent = comparable ? 100 * (after - before) / before : NAN;
    row.limit_percent = row.low_percent = row.high_percent = row.waiver_percent = NAN;
    if (comparable && hearing->table->settings->noise && !kg_is_of_builds(hearing->table)) {
        double reach = exp(fmin(estimate->margin, WIDEST_MARGIN));
        row.low_percent = (100 + row.change_percent) / reach - 100;
        row.high_percent = (100 + row.change_percent) * reach - 100;
        row.noise = estimate->parts;
    }
    return row;
}
