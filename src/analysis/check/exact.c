#include "analysis/check/exact.h"

#include "analysis/code/variants.h"
#include "model/occupancy.h"

/* A change with nothing to be a percentage of. */
#define WHOLE 100

static uint64_t uncompiled_units(const kg_runs *runs) {
    uint64_t most = 0;
    KG_EACH (run, runs->profiles)
        most = KG_MAX(most, (*run)->build.uncompiled);
    return most;
}

static kg_finding judge_removal(const kg_check_table *table, const kg_pair *pair, kg_str arch) {
    if (pair->on_other_archs || pair->arch_is_one_sided)
        return (kg_finding){KG_FAIL, {KG_REASON_ARCH_DROPPED, WHOLE, .subject = arch}};
    if (uncompiled_units(table->comparison->candidate) > uncompiled_units(table->comparison->baseline))
        return (kg_finding){KG_FAIL, {KG_REASON_LEFT_UNCOMPILED, WHOLE}};
    return (kg_finding){KG_PASS};
}

/* The reason's figure is the percentage that a waiver is held against. */
static kg_finding judge_code(const kg_check_table *table, const kg_matrix_row *row) {
    const kg_code_change *code = kg_code_of(table, row);
    const kg_compiled_kernel *before = code->kernels[KG_BASELINE], *after = code->kernels[KG_CANDIDATE];
    if (kg_binding_of(table, row)->ignored)
        return (kg_finding){KG_IGNORED, {KG_REASON_IGNORED}};
    if (!after)
        return before ? judge_removal(table, row->pair, before->arch) : (kg_finding){KG_PASS};
    if (!before && (row->pair->on_other_archs || row->pair->arch_is_one_sided))
        return (kg_finding){KG_PASS, {KG_REASON_ARCH_ADDED, .subject = after->arch}};
    kg_effect effect = kg_effect_of(before, after);
    switch (effect.kind) {
    case KG_EFFECT_MORE_SCRATCH:
        return (kg_finding){
            KG_FAIL,
            {before && before->uses.scratch_bytes ? KG_REASON_LARGER_SPILL : KG_REASON_NEW_SPILL,
             effect.percent}};
    case KG_EFFECT_LESS_OCCUPANCY:
        return (kg_finding){KG_FAIL, {KG_REASON_LOWER_OCCUPANCY, effect.percent}};
    default:
        return (kg_finding){effect.kind == KG_EFFECT_BETTER ? KG_IMPROVED : KG_PASS};
    }
}

/* What a waiver records as `from` and `to`. */
static double waived_figure(const kg_compiled_kernel *kernel, kg_reason reason) {
    if (!kernel)
        return 0;
    if (reason == KG_REASON_LOWER_OCCUPANCY)
        return kg_occupancy_of(kernel->arch, &kernel->uses).percent;
    bool is_gone = reason == KG_REASON_ARCH_DROPPED || reason == KG_REASON_LEFT_UNCOMPILED;
    return is_gone ? kernel->uses.code_bytes : kernel->uses.scratch_bytes;
}

void kg_judge_compiled(const kg_check_table *table, const kg_matrix_row *from, kg_waivers *waivers,
                       kg_row *row) {
    kg_finding finding = judge_code(table, from);
    row->verdict = finding.verdict;
    row->why = finding.why;
    row->gated = finding.verdict != KG_IGNORED;
    double figures[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++)
        figures[side] = waived_figure(row->code.kernels[side], finding.why.reason);
    kg_apply_waivers(waivers, (kg_claim){from, KG_SUM_NONE, finding.why.figure, figures}, row);
}

kg_finding kg_judge_build(const kg_check_table *table) {
    double had = 0, lost = 0;
    for (size_t i = 0; i < table->matrix.pairs.count; i++) {
        const kg_pair *pair = &table->matrix.pairs.items[i];
        if (table->bindings.rows.items[i].ignored || pair->on_other_archs || pair->arch_is_one_sided)
            continue;
        had += pair->match != KG_MATCH_ADDED;
        lost += (pair->match == KG_MATCH_REMOVED) - (pair->match == KG_MATCH_ADDED);
    }
    if (100 * lost > table->settings->limits.improvement * had)
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_KERNELS_VANISHED, 100 * lost / had}};
    return (kg_finding){KG_PASS};
}
