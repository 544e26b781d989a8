#include "analysis/check/table.h"

#include "analysis/check/code.h"
#include "analysis/check/suite.h"
#include "ingest/comparable.h"

static kg_allowances allowances_of(const kg_settings *settings) {
    kg_allowances allow = {.different_device = settings->allow_different_device,
                           .truncated = settings->allow_truncated};
    KG_EACH (rule, settings->rules)
        allow.shares |= !isnan(rule->max_share);
    return allow;
}

static kg_status admit_sides(const kg_comparison *comparison, kg_notes *warnings, kg_error *err) {
    const kg_runs *sides[] = {comparison->baseline, comparison->candidate};
    for (int side = 0; side < KG_SIDES; side++)
        if (!sides[side]->profiles.count)
            return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give at least one run for each side",
                           "the %s has no runs", side == KG_CANDIDATE ? "candidate" : "baseline");
    for (int side = 0; side < KG_SIDES; side++)
        KG_EACH (run, sides[side]->profiles) {
            KG_TRY(kg_check_comparable(sides[0]->profiles.items[0], *run, allowances_of(comparison->settings),
                                       warnings, err));
            KG_TRY(kg_check_one_workload(sides[side]->profiles.items[0], *run, err));
        }
    return KG_OK;
}

/* History only informs, so a run of it that does not fit is left out instead of stopping the gate. */
static kg_runs fitting_history(const kg_comparison *comparison, kg_notes *warnings) {
    kg_runs fitting = {0};
    if (!comparison->history || !comparison->settings->noise ||
        kg_is_compiled(comparison->baseline->profiles.items[0]))
        return fitting;
    KG_EACH (run, comparison->history->profiles) {
        kg_error unfit;
        if (kg_check_comparable(comparison->baseline->profiles.items[0], *run,
                                allowances_of(comparison->settings), warnings, &unfit) == KG_OK)
            KG_PUSH(fitting.profiles, *run);
        else
            kg_notes_add(warnings, "history-skipped", "%s is left out of the history: %s",
                         (*run)->origin.path.data, unfit.cause);
    }
    return fitting;
}

static void warn_of_steps(const kg_check_table *table, kg_notes *warnings) {
    const kg_matrix *matrix = &table->matrix;
    KG_EACH (run, matrix->runs)
        if (run->lacks_steps)
            kg_notes_add(warnings, "history-skipped", "%s is left out of the history: it has no steps",
                         run->profile->origin.path.data);
    if (!matrix->stepped && table->settings->warmup > 0)
        kg_notes_add(warnings, "no-steps",
                     "'warmup: %d' has no effect, since the runs have no steps in common",
                     table->settings->warmup);
    if (matrix->lengths_differ && !matrix->marked)
        kg_notes_add(
            warnings, "scaled",
            "one capture repeats its launches %.3g times as often as the baseline, and was scaled to "
            "match; if more launches should fail, mark the program's steps or set 'noise: off'",
            kg_other_length(matrix) / kg_reference_run(matrix)->all_steps);
}

kg_status kg_open_table(kg_check_table *table, const kg_comparison *comparison, kg_result *result,
                        kg_error *err) {
    *table = (kg_check_table){comparison, comparison->settings};
    KG_TRY(admit_sides(comparison, &result->warnings, err));
    kg_runs history = fitting_history(comparison, &result->warnings);
    kg_alignment runs = {&history, comparison->baseline, comparison->candidate,
                         .in_turns = comparison->in_turns};
    kg_governance by = {comparison->settings, comparison->name, comparison->today, &result->arena,
                        &result->warnings};
    kg_status status = kg_govern_runs(runs, &by, &table->matrix, &table->bindings, err);
    KG_FREE(history.profiles);
    KG_TRY(status);
    KG_TRY(kg_check_benchmarks(table, err));
    KG_TRY(kg_compare_code(table, &result->warnings, err));
    if (kg_is_of_builds(table))
        return KG_OK;
    warn_of_steps(table, &result->warnings);
    return kg_check_same_program(table, &result->warnings, err);
}

void kg_close_table(kg_check_table *table) {
    kg_matrix_free(&table->matrix);
    kg_bindings_free(&table->bindings);
}
