/* Refuses runs that cannot be compared. */
#include <math.h>

#include "compare/study.h"
#include "ingest/comparable.h"

static bool bounds_shares(const kg_settings *settings) {
    KG_EACH (rule, settings->rules)
        if (!isnan(rule->max_share))
            return true;
    return false;
}

static kg_status check_run(kg_study *study, const kg_profile *run, kg_error *err) {
    kg_allowances allow = {.different_device = study->settings->allow_different_device,
                           .truncated = study->settings->allow_truncated,
                           .shares = bounds_shares(study->settings)};
    return kg_check_comparable(study->runs.items[0].profile, run, allow, &study->result->warnings, err);
}

static kg_status admit_side(kg_study *study, const kg_runs *runs, kg_error *err) {
    KG_EACH (profile, runs->profiles) {
        KG_PUSH(study->runs, (kg_run){*profile});
        KG_TRY(check_run(study, *profile, err));
        study->tick_ns = KG_MAX(study->tick_ns, (*profile)->origin.tick_ns);
        if (!study->metric.relative)
            study->metric = *kg_judged_metric(*profile);
    }
    return KG_OK;
}

/* History only informs, so a run of it that does not fit is left out instead of stopping the gate. */
static void admit_history(kg_study *study, const kg_runs *history) {
    KG_EACH (profile, history->profiles) {
        kg_error unfit;
        if (check_run(study, *profile, &unfit) == KG_OK)
            KG_PUSH(study->runs, (kg_run){*profile});
        else
            kg_notes_add(&study->result->warnings, "history-skipped", "%s is left out of the history: %s",
                         unfit.file, unfit.cause);
    }
}

kg_status kg_admit_runs(kg_study *study, kg_error *err) {
    const kg_comparison *comparison = study->comparison;
    study->counts[KG_BASELINE] = comparison->baseline->profiles.count;
    study->counts[KG_CANDIDATE] = comparison->candidate->profiles.count;
    if (!study->counts[KG_BASELINE] || !study->counts[KG_CANDIDATE])
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give at least one run for each side",
                       "the %s has no runs", study->counts[KG_BASELINE] ? "candidate" : "baseline");
    KG_TRY(admit_side(study, comparison->baseline, err));
    KG_TRY(admit_side(study, comparison->candidate, err));
    if (comparison->history && study->settings->noise)
        admit_history(study, comparison->history);
    return KG_OK;
}
