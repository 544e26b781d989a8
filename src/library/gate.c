#include "library/gate.h"

#include "analysis/check/phases.h"
#include "base/day.h"
#include "library/exit_codes.h"
#include "report/check/words.h"
#include "report/inputs.h"

enum { LISTED_FUNCTIONS = 10 };

void kg_read_under(const kg_settings *settings, kg_load_options *options) {
    if (!options->read.category.len)
        options->read.category = settings->category;
    options->read.allow_truncated = settings->allow_truncated;
    options->read.listing_count = LISTED_FUNCTIONS;
    options->allow_different_device = settings->allow_different_device;
    options->scope = settings->scope;
}

kg_status kg_gate_workload(kg_comparison comparison, kg_result *result, kg_error *err) {
    kg_arena *arena = &result->arena;
    const char *whose =
        kg_arena_printf(arena, "%.*s%s", KG_FMT(comparison.name), comparison.name.len ? ", " : "");
    kg_gather_notes(&result->warnings, comparison.baseline, kg_arena_printf(arena, "%sbaseline: ", whose));
    kg_gather_notes(&result->warnings, comparison.candidate, kg_arena_printf(arena, "%scandidate: ", whose));
    comparison.today = kg_today();
    if (!comparison.name.len)
        comparison.name = KG_STR("default");
    size_t next = result->workloads.count;
    KG_TRY(kg_compare_phases(&comparison, result, err));
    for (; next < result->workloads.count; next++) {
        result->workloads.items[next].top = comparison.settings->top;
        kg_word_workload(arena, &result->workloads.items[next]);
    }
    return KG_OK;
}

void kg_gate_finish(const kg_policy *policy, kg_result *result) {
    result->policy_path = policy->path;
    result->waiver_list = policy->waiver_list;
}

int kg_exit_code_of(const kg_result *result) {
    if (result->verdict == KG_INCONCLUSIVE && result->inconclusive_fails)
        return KG_EXIT_INCONCLUSIVE;
    if (result->verdict == KG_ERROR)
        return KG_EXIT_ERROR;
    return result->verdict == KG_FAIL ? KG_EXIT_REGRESSION : KG_EXIT_PASS;
}
