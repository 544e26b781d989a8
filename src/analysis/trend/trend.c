#include "analysis/trend/stages.h"
#include "ingest/comparable.h"

/* Another device or profiler is a finding. Another unit, scope or kind of row is a mistake. */
static kg_status check_run(const kg_profile *newest, const kg_profile *run, const kg_settings *settings,
                           kg_error *err) {
    const kg_metric *ours = kg_judged_metric(newest), *theirs = kg_judged_metric(run);
    kg_allowances allow = {.different_device = true,
                           .different_method =
                               ours->varies == theirs->varies && ours->of_suite == theirs->of_suite &&
                               kg_str_equal(newest->scope, run->scope) && !kg_is_sampled(ours),
                           .truncated = settings->allow_truncated};
    return kg_check_comparable(newest, run, allow, NULL, err);
}

static kg_verdict verdict_of(const kg_trend_workload *workload, kg_notes *warnings) {
    bool judged = false;
    KG_EACH (metric, workload->metrics)
        KG_EACH (row, metric->rows) {
            judged |= !isnan(row->limit_percent) && row->levels.stretches.count;
            KG_EACH (move, row->moves)
                if (move->standing == KG_MOVE_FAILS)
                    return KG_FAIL;
        }
    if (!judged)
        kg_notes_add(warnings, "nothing-gated", "every row of the workload '%s' is ignored or has no limit",
                     workload->name.data);
    return judged && workload->points.count >= kg_least_points(workload) ? KG_PASS : KG_INCONCLUSIVE;
}

static kg_status study_runs(const kg_trend_question *question, kg_trend *trend, kg_error *err) {
    const kg_runs *runs = question->runs;
    kg_trend_workload *workload = &KG_LAST(trend->workloads);
    kg_runs history = {.profiles = {runs->profiles.items, runs->profiles.count - 1}};
    kg_runs newest = {.profiles = {&KG_LAST(runs->profiles), 1}};
    kg_governance by = {question->settings, question->name, question->today, &trend->arena, &trend->warnings};
    kg_matrix matrix;
    kg_bindings bindings;
    kg_trend_study study = {&matrix,           &bindings, question->settings,
                            question->threads, workload,  &trend->arena};
    kg_find_points(runs, workload, &trend->arena);
    workload->first_recent = kg_first_recent_point(workload, question->recent);
    kg_status status = kg_govern_runs((kg_alignment){.history = &history, .candidate = &newest}, &by, &matrix,
                                      &bindings, err);
    status = status ? status : kg_add_trend_rows(&study, err);
    if (!status) {
        kg_explain_steps(runs, &matrix, workload, &trend->arena);
        workload->verdict = verdict_of(workload, &trend->warnings);
    }
    kg_bindings_free(&bindings);
    kg_matrix_free(&matrix);
    return status;
}

kg_status kg_find_trend(const kg_trend_question *question, kg_trend *trend, kg_error *err) {
    KG_EACH (run, question->runs->profiles)
        KG_TRY(check_run(KG_LAST(question->runs->profiles), *run, question->settings, err));
    KG_PUSH(trend->workloads, (kg_trend_workload){kg_arena_copy(&trend->arena, question->name)});
    KG_TRY(study_runs(question, trend, err));
    kg_verdict verdict = KG_LAST(trend->workloads).verdict;
    if (verdict != KG_PASS && trend->verdict != KG_FAIL)
        trend->verdict = verdict;
    trend->inconclusive_fails |= verdict == KG_INCONCLUSIVE && question->settings->inconclusive_fails;
    return KG_OK;
}

static void free_row(kg_trend_row *row) {
    KG_EACH (move, row->moves)
        KG_FREE(move->causes);
    KG_FREE(row->moves);
    KG_FREE(row->raw_names);
    KG_FREE(row->levels.stretches);
}

void kg_trend_free(kg_trend *trend) {
    KG_EACH (workload, trend->workloads) {
        KG_EACH (metric, workload->metrics) {
            KG_EACH (row, metric->rows)
                free_row(row);
            KG_FREE(metric->rows);
        }
        KG_FREE(workload->metrics);
        KG_FREE(workload->points);
    }
    KG_FREE(trend->workloads);
    kg_notes_free(&trend->warnings);
    kg_arena_free(&trend->arena);
    *trend = (kg_trend){0};
}
