#include "library/thinning.h"

#include "library/trend.h"

enum {
    RECENT_RUNS = 100,
    RUNS_READ_EACH_WAY = 25,
    KEPT_BEFORE_A_STEP = 2,
    KEPT_AFTER_A_STEP = KG_LASTING_RUNS
};

static bool starts_near(const kg_strs *runs, size_t place, kg_str commit) {
    size_t first = place >= KEPT_AFTER_A_STEP ? place + 1 - KEPT_AFTER_A_STEP : 0;
    for (size_t i = first; i <= place + KEPT_BEFORE_A_STEP; i++)
        if (kg_str_is(commit, kg_commit_of_run(runs->items[i])))
            return true;
    return !commit.len;
}

static bool has_step_near(const kg_trend *trend, const kg_strs *runs, size_t place) {
    KG_EACH (workload, trend->workloads)
        KG_EACH (metric, workload->metrics)
            KG_EACH (row, metric->rows)
                KG_EACH (move, row->moves)
                    if (!move->is_creep && starts_near(runs, place, workload->points.items[move->to].commit))
                        return true;
    return false;
}

static kg_status follow_around(kg_history_branch *branch, size_t place, const kg_policy *policy,
                               kg_trend *trend, kg_error *err) {
    kg_strs folders = {0};
    kg_plan plan = {0};
    kg_status status = KG_OK;
    for (size_t i = place - KG_MIN(place, RUNS_READ_EACH_WAY); i <= place + RUNS_READ_EACH_WAY && !status;
         i++) {
        KG_PUSH(folders, kg_str_of(kg_arena_printf(&branch->forge->arena, "%s/runs/%zu", branch->folder, i)));
        status = kg_history_extract(branch, branch->runs.items[i], KG_LAST(folders).data, err);
    }
    status = status ? status : kg_plan_trend(&plan, policy, &folders, true, err);
    status = status ? status : kg_follow_plan(&plan, policy, (kg_load_options){0}, 0, trend, err);
    kg_plan_free(&plan);
    KG_FREE(folders);
    return status;
}

kg_str kg_run_to_drop(kg_history_branch *branch, const kg_policy *policy, const kg_listener *listener) {
    const kg_strs *runs = &branch->runs;
    size_t place = runs->count - KG_MIN(runs->count, RECENT_RUNS);
    if (!place || !kg_runs_share_a_day(runs->items[place - 1], runs->items[place]))
        return KG_STR("");
    kg_trend trend = {0};
    kg_error problem;
    kg_status status = follow_around(branch, place, policy, &trend, &problem);
    if (status)
        listener->say("warning: no old run was thinned out, since it might hold a step: %s", problem.cause);
    bool stays = status || has_step_near(&trend, runs, place);
    kg_trend_free(&trend);
    return stays ? KG_STR("") : runs->items[place];
}
