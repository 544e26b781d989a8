#include "analysis/check/leading_metric.h"

#include "model/suite.h"

static const kg_metric *first_judged(const kg_settings *settings, const kg_profile *run) {
    for (size_t index = 0; kg_metric_at(run, index); index++)
        if (kg_metric_rule_for(settings, kg_metric_at(run, index)).judge == KG_ON)
            return kg_metric_at(run, index);
    return &run->origin.metric;
}

void kg_lead_with_one_metric(kg_alignment *runs, const kg_settings *settings, kg_led_runs *led) {
    const kg_profile *first = (runs->baseline ? runs->baseline : runs->candidate)->profiles.items[0];
    if (!first->origin.metric.of_suite)
        return;
    const kg_metric *leading = first_judged(settings, first);
    const kg_runs **groups[] = {&runs->history, &runs->baseline, &runs->candidate};
    for (size_t i = 0; i < KG_COUNT(groups); i++) {
        if (!*groups[i])
            continue;
        KG_EACH (run, (*groups[i])->profiles) {
            bool leads = kg_same_metric(&(*run)->origin.metric, leading);
            if (!leads)
                KG_PUSH(led->copies, kg_profile_led_by(*run, leading));
            KG_PUSH(led->groups[i].profiles, leads ? *run : KG_LAST(led->copies));
        }
        *groups[i] = &led->groups[i];
    }
}

void kg_led_runs_free(kg_led_runs *led) {
    for (size_t i = 0; i < KG_COUNT(led->groups); i++)
        KG_FREE(led->groups[i].profiles);
    KG_EACH (copy, led->copies)
        kg_profile_free(*copy);
    KG_FREE(led->copies);
}
