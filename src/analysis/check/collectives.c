#include "analysis/check/collectives.h"

#include "base/quantity.h"
#include "model/sizes.h"

/* A rank holds the others up when they wait this share of the time for it, and twice as long as for any
 * other. */
#define LEAST_WAIT 0.03
#define STANDS_OUT 2

double kg_communication_limit(const kg_limits *limits, const kg_matrix *matrix) {
    bool waits_removed = true;
    KG_EACH_COMPARED (at, matrix)
        waits_removed &= matrix->runs.items[at].profile->waits_removed;
    return limits->communication_is_set || waits_removed ? limits->communication : INFINITY;
}

bool kg_may_hold_waits(const kg_check_table *table, const kg_matrix_row *row) {
    const kg_binding *binding = kg_binding_of(table, row);
    return row->pair && row->metric == table->matrix.metric && kg_is_communication_row(row) &&
           !binding->ignored && !kg_is_gated(binding) && isnan(binding->rule.limit) &&
           !table->settings->limits.communication_is_set;
}

/* In a step, or in a run that has none. */
static double wait_for(const kg_runs *runs, size_t index) {
    double sum = 0;
    KG_EACH (run, runs->profiles)
        sum += index < (*run)->ranks.count
                   ? (double)(*run)->ranks.items[index].awaited / fmax(kg_step_count(*run), 1)
                   : 0;
    return sum / (double)runs->profiles.count;
}

void kg_warn_of_late_rank(const kg_comparison *comparison, kg_notes *warnings) {
    const kg_profile *run = comparison->candidate->profiles.items[0];
    size_t late = 0;
    double longest = 0, next = 0;
    for (size_t index = 0; index < run->ranks.count; index++) {
        double wait = wait_for(comparison->candidate, index);
        next = fmax(next, fmin(wait, longest));
        late = wait > longest ? index : late;
        longest = fmax(longest, wait);
    }
    if (longest <= LEAST_WAIT * (double)run->whole.wall / fmax(kg_step_count(run), 1) ||
        longest < STANDS_OUT * next)
        return;
    int64_t rank = run->ranks.items[late].rank;
    kg_notes_add(warnings, "late-rank",
                 "%s %lld holds the others up: they wait %s a %s for it in collectives (%s in the baseline)",
                 rank == KG_UNKNOWN ? "the process listed as number" : "rank",
                 rank == KG_UNKNOWN ? (long long)late + 1 : (long long)rank, kg_show_time(longest).text,
                 run->steps.count ? "step" : "run", kg_show_time(wait_for(comparison->baseline, late)).text);
}
