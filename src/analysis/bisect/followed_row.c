#include "analysis/bisect/followed_row.h"

#include <math.h>

#include "analysis/turns/settled.h"

static bool fits(const kg_row *row, const char *glob) {
    kg_pattern pattern = {kg_str_of(glob)};
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (name, row->sides[side].names)
            if (kg_pattern_matches(&pattern, *name, row->name))
                return true;
    return false;
}

static bool is_slower(const kg_row *row) {
    kg_worsening by = kg_worsening_of(row);
    if (row->match == KG_MATCH_ADDED)
        return row->verdict == KG_FAIL;
    return isnan(by.low) ? row->verdict == KG_FAIL && by.change > 0
                         : by.low > 0; /* a policy may turn noise off */
}

static const kg_row *worst_failure(const kg_workload *workload) {
    KG_EACH (row, workload->rows)
        if (row->verdict == KG_FAIL && is_slower(row))
            return row;
    if (workload->total.verdict == KG_FAIL && is_slower(&workload->total))
        return &workload->total;
    return workload->has_step && workload->step.verdict == KG_FAIL && is_slower(&workload->step)
               ? &workload->step
               : NULL;
}

kg_ends kg_judge_ends(const kg_result *result, const kg_settings *settings, const char *pattern,
                      size_t rounds, size_t most_rounds) {
    const kg_workload *workload = result->workloads.items;
    if (!pattern)
        return (kg_ends){worst_failure(workload), true,
                         kg_progress_of(result, settings, rounds, most_rounds) != KG_OPEN};
    kg_ends ends = {.settled = true};
    KG_EACH (row, workload->rows) {
        if (!fits(row, pattern))
            continue;
        ends.matched = true;
        if (is_slower(row))
            return (kg_ends){row, true, true};
        ends.settled &= !(kg_worsening_of(row).high > settings->limits.kernel);
    }
    return ends;
}

static bool is_same_kind(const kg_row *a, const kg_row *b) {
    return a->kind == b->kind && kg_str_equal(a->metric.name, b->metric.name);
}

static bool share_a_name(const kg_row_side *a, const kg_row_side *b) {
    KG_EACH (name, a->names)
        KG_EACH (other, b->names)
            if (kg_str_equal(*name, *other))
                return true;
    return false;
}

const kg_row *kg_same_row(const kg_workload *ends, const kg_row *row, const kg_workload *workload) {
    if (row == &ends->total)
        return &workload->total;
    if (row == &ends->step)
        return workload->has_step ? &workload->step : NULL;
    KG_EACH (other, workload->rows)
        if (is_same_kind(row, other) && kg_str_equal(other->name, row->name))
            return other;
    KG_EACH (other, workload->rows)
        for (int side = 0; side < KG_SIDES; side++)
            if (is_same_kind(row, other) && share_a_name(&row->sides[side], &other->sides[side]))
                return other;
    return NULL;
}

double kg_followed_value(const kg_workload *ends, const kg_row *row, const kg_workload *workload) {
    const kg_row *same = kg_same_row(ends, row, workload);
    if (row->match == KG_MATCH_ADDED)
        return same ? same->sides[KG_CANDIDATE].judged / row->sides[KG_CANDIDATE].judged : 0;
    return same ? log1p(same->change_percent / 100) : NAN;
}
