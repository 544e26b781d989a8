#include "compare/causes.h"

#include <math.h>

struct kg_evidence {
    const kg_runs *runs[KG_SIDES];
};

kg_evidence *kg_evidence_new(const kg_runs *baseline, const kg_runs *candidate) {
    kg_evidence *evidence = KG_NEW(kg_evidence, 1);
    *evidence = (kg_evidence){{baseline, candidate}};
    return evidence;
}

void kg_evidence_free(kg_evidence *evidence) {
    free(evidence);
}

void kg_explain_row(const kg_evidence *evidence, kg_row *row, kg_arena *arena) {
    double calls[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++)
        calls[side] = (double)row->sides[side].calls / (double)evidence->runs[side]->profiles.count;
    if (calls[0] != calls[1])
        KG_PUSH(row->causes, (kg_cause){"calls", kg_arena_printf(arena, "launches %g -> %g", calls[0], calls[1])});
}

const char *kg_broken_bound(const kg_evidence *evidence, const kg_row *row, const kg_rule *rule,
                            bool *unanswered, kg_result *result) {
    (void)evidence;
    if (!isnan(rule->max_registers) || !isnan(rule->max_scratch) || rule->counters.count ||
        rule->vectorised == KG_ON) {
        *unanswered = true;
        kg_notes_add(&result->warnings, "unanswered-bound", "a bound on %.*s was not checked", KG_FMT(row->name));
    }
    return NULL;
}
