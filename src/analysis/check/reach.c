/* Whether the policy leaves the gate anything to fail on. */
#include "analysis/check/judge.h"
#include "analysis/check/patterns.h"

kg_status kg_check_reach(const kg_hearing *hearing, const kg_workload *workload, kg_error *err) {
    const kg_check_table *table = hearing->table;
    const kg_limits *limits = &table->settings->limits;
    double total = hearing->weighing->total.before;
    bool floor_hides_all = total > 0 && !kg_is_of_builds(table) && hearing->weighing->floor >= total;
    bool has_work = false, gates_work = false, gates_more = false, gates_run = workload->step.gated;
    KG_EACH (row, table->matrix.rows) {
        const kg_binding *binding = kg_binding_of(table, row);
        has_work |= row->is_work;
        gates_more |= kg_rule_has_bounds(&binding->rule);
        if (!kg_is_gated(binding))
            continue;
        if (!row->pair)
            gates_run = true;
        else if (row->metric == table->matrix.metric)
            gates_work = true;
        else
            gates_more = true;
    }
    gates_work |= has_work && (workload->total.gated || kg_is_of_builds(table));
    /* Of a run whose kernels are all ignored, the step is gated only on request. */
    gates_more |= gates_run && (has_work || limits->step_is_set);
    const char *where = kg_in_workload(&hearing->result->arena, workload->name);
    const char *policy = table->settings->file;
    if (gates_more || workload->verdict == KG_FAIL) {
        if (floor_hides_all && gates_work)
            kg_notes_add(
                &hearing->result->warnings, "floor-above-total",
                "limits.floor is above the baseline's whole total%s, so it hides any kernel's slowdown",
                where);
        return KG_OK;
    }
    if (!gates_work)
        return kg_fail(err, KG_ERR_POLICY, policy, KG_NOWHERE,
                       "leave some kernel a limit or a bound; 'kerngate diff' compares without judging",
                       "the policy gates nothing%s: every kernel is ignored, or has its limits off", where);
    if (floor_hides_all)
        return kg_fail(err, KG_ERR_POLICY, policy, KG_NOWHERE,
                       "lower it, or give it as a share, such as 0.1%",
                       "the policy gates nothing%s: limits.floor is above the baseline's whole total", where);
    return KG_OK;
}
