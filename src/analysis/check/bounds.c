/* The bounds of a rule, which are held against the candidate's figure with no interval. */
#include "analysis/check/judge.h"

static bool is_over(double figure, double bound) {
    return figure > bound * (1 + KG_ROUNDING);
}

static kg_why check_budgets(const kg_hearing *hearing, const kg_matrix_row *from, const kg_row *row) {
    const kg_rule *rule = &kg_binding_of(hearing->table, from)->rule;
    double time = row->sides[KG_CANDIDATE].judged, calls = from->calls[KG_CANDIDATE];
    double share = row->sides[KG_CANDIDATE].share_percent;
    bool timed = kg_is_time(from->metric), launched = !kg_is_sampled(from->metric);
    if (is_over(share, rule->max_share))
        return (kg_why){KG_REASON_MAX_SHARE, share, rule->max_share};
    if (timed && is_over(time, rule->budget))
        return (kg_why){KG_REASON_BUDGET, time, rule->budget};
    if (launched && calls > 0 && is_over(time / calls, rule->call_budget))
        return (kg_why){KG_REASON_CALL_BUDGET, time / calls, rule->call_budget};
    if (launched && is_over(calls, rule->max_calls))
        return (kg_why){KG_REASON_MAX_CALLS, calls, rule->max_calls};
    if ((timed || isnan(rule->budget)) && (launched || (isnan(rule->call_budget) && isnan(rule->max_calls))))
        return (kg_why){0};
    kg_notes_add(&hearing->result->warnings, "unanswered-bound",
                 "samples count no launches, and only a clock's samples are time: a budget, call_budget or "
                 "max_calls rule cannot be checked");
    return (kg_why){KG_REASON_UNANSWERED_BOUND};
}

kg_why kg_check_bounds(const kg_hearing *hearing, const kg_matrix_row *from, const kg_row *row) {
    const kg_binding *binding = kg_binding_of(hearing->table, from);
    if (from->metric != hearing->table->matrix.metric)
        return (kg_why){0};
    if (binding->missing)
        return (kg_why){KG_REASON_REQUIRED};
    if (!row->sides[KG_CANDIDATE].names.count)
        return (kg_why){0};
    kg_why budget = check_budgets(hearing, from, row);
    if (kg_is_broken_bound(budget.reason))
        return budget;
    kg_why resource = kg_broken_bound(hearing->evidence, row, &binding->rule, hearing->result);
    return resource.reason ? resource : budget;
}
