/* Why a step took longer than its kernels explain. */
#include <math.h>

#include "analysis/causes/facts.h"
#include "base/word_lists.h"

/* A cause is named when it accounts for this share of the added time. */
#define NOTABLE_SHARE 0.2
#define LEAST_NEW_CALLS 0.5 /* a step */

/* Of a mean step, in one process. */
typedef struct {
    double graph_replays, single_launches, starved, overlap;
    double steps, processes; /* sums over the runs */
} step_facts;

static step_facts facts_of(const kg_runs *runs) {
    step_facts sums = {0};
    KG_EACH (each, runs->profiles) {
        const kg_profile *run = *each;
        const kg_step *first = run->steps.count ? run->steps.items : &run->whole;
        for (const kg_step *step = first; step < first + KG_MAX(run->steps.count, 1); step++) {
            sums.steps += (double)step->count;
            sums.processes += (double)step->count * (double)KG_MAX(run->ranks.count, 1);
            sums.graph_replays += (double)step->graph_replays;
            sums.single_launches += (double)step->single_launches;
            sums.starved += (double)step->starved;
            sums.overlap += (double)step->kernel_overlap + (double)step->copy_overlap +
                            (double)step->communication_overlap;
        }
    }
    double steps = fmax(sums.steps, 1);
    return (step_facts){sums.graph_replays / steps,
                        sums.single_launches / steps,
                        sums.starved / steps,
                        sums.overlap / steps,
                        steps,
                        fmax(sums.processes, 1)};
}

static kg_shown show_rounded(double count) {
    return kg_show_count((uint64_t)fmin(round(count), 1e18));
}

static bool lost_graphs(step_facts before, step_facts after) {
    double fewer = before.graph_replays - after.graph_replays;
    return fewer >= LEAST_NEW_CALLS && after.single_launches - before.single_launches > fewer;
}

bool kg_graphs_were_lost(const kg_runs *baseline, const kg_runs *candidate) {
    return lost_graphs(facts_of(baseline), facts_of(candidate));
}

static bool blocks_the_host(kg_str call) {
    return kg_str_has(call, "Synchronize") ||
           kg_is_one_of(call, "cudaMemcpy|hipMemcpy|hipMemcpyWithStream|cudaFree|hipFree|clFinish");
}

static double calls_of(const kg_runs *runs, kg_str name) {
    double calls = 0;
    KG_EACH (run, runs->profiles) {
        const kg_kernel *call = kg_kernel_named(*run, KG_KIND_API, name);
        calls += call ? (double)call->calls : 0;
    }
    return calls;
}

static void explain_synchronization(kg_cause_list *list, const kg_runs *const runs[KG_SIDES],
                                    const step_facts *facts) {
    kg_str worst = {0};
    double before = 0, after = LEAST_NEW_CALLS;
    KG_EACH (call, runs[KG_CANDIDATE]->profiles.items[0]->catalog.kernels) {
        if (call->kind != KG_KIND_API || !blocks_the_host(call->name))
            continue;
        double had = calls_of(runs[KG_BASELINE], call->name) / facts[KG_BASELINE].processes;
        double has = calls_of(runs[KG_CANDIDATE], call->name) / facts[KG_CANDIDATE].processes;
        if (has - had >= after - before) {
            worst = call->name;
            before = had;
            after = has;
        }
    }
    if (worst.len)
        kg_add_cause(list, "synchronization", "a new synchronisation (%.*s, %s -> %s calls a step)",
                     KG_FMT(kg_str_slice(worst, 0, 60)), show_rounded(before).text, show_rounded(after).text);
}

void kg_explain_step(const kg_runs *baseline, const kg_runs *candidate, kg_row *step, kg_arena *arena) {
    kg_cause_list list = {step, arena};
    step_facts facts[] = {facts_of(baseline), facts_of(candidate)}, before = facts[0], after = facts[1];
    double notable = NOTABLE_SHARE * (step->sides[KG_CANDIDATE].judged - step->sides[KG_BASELINE].judged);
    if (!(notable > 0))
        return;
    if (lost_graphs(before, after))
        kg_add_cause(&list, "graph",
                     "graph replays became single launches (%s -> %s replays and %s -> %s launches a step)",
                     show_rounded(before.graph_replays).text, show_rounded(after.graph_replays).text,
                     show_rounded(before.single_launches).text, show_rounded(after.single_launches).text);
    explain_synchronization(&list, (const kg_runs *[]){baseline, candidate}, facts);
    if (after.starved - before.starved > notable)
        kg_add_cause(&list, "host-bound",
                     "the step is host-bound: the device waits for launches (%s -> %s a step)",
                     kg_show_time(before.starved).text, kg_show_time(after.starved).text);
    if (before.overlap - after.overlap > notable)
        kg_add_cause(&list, "overlap", "overlap was lost: less work runs side by side (%s -> %s a step)",
                     kg_show_time(before.overlap).text, kg_show_time(after.overlap).text);
}
