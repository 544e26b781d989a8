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

static double growth(const kg_compiled_kernel *before, const kg_compiled_kernel *after) {
    return 100 * ((double)after->uses.code_bytes / before->uses.code_bytes - 1);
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
        /* The size of the code has a limit only where the policy's `metrics` gives it one. */
        if (before && growth(before, after) > kg_binding_of(table, row)->limit)
            return (kg_finding){KG_FAIL, {KG_REASON_OVER_LIMIT_UNWEIGHED, growth(before, after)}};
        return (kg_finding){effect.kind == KG_EFFECT_BETTER ? KG_IMPROVED : KG_PASS};
    }
}

static double scratch_of(const kg_compiled_kernel *kernel) {
    return kernel->uses.scratch_bytes;
}

static double occupancy_of(const kg_compiled_kernel *kernel) {
    return fmax(kg_occupancy_of(kernel->arch, &kernel->uses).percent, 0);
}

static double size_of(const kg_compiled_kernel *kernel) {
    return kernel->uses.code_bytes;
}

/* A waiver records the figure that it accepted, so each figure meets the waivers as a metric of its own.
 * Those that are not at fault only show which waivers are spent. */
static void apply_waivers(const kg_matrix_row *from, kg_waivers *waivers, kg_row *row) {
    kg_reason reason = row->why.reason;
    const struct {
        const kg_metric *metric;
        double (*figure)(const kg_compiled_kernel *kernel);
        bool at_fault;
    } claims[] = {
        {&(kg_metric){KG_STR("scratch")}, scratch_of,
         reason == KG_REASON_NEW_SPILL || reason == KG_REASON_LARGER_SPILL},
        {&(kg_metric){KG_STR("occupancy")}, occupancy_of, reason == KG_REASON_LOWER_OCCUPANCY},
        {from->metric, size_of,
         reason == KG_REASON_ARCH_DROPPED || reason == KG_REASON_LEFT_UNCOMPILED ||
             reason == KG_REASON_OVER_LIMIT_UNWEIGHED},
    };
    for (size_t i = 0; i < KG_COUNT(claims); i++) {
        kg_matrix_row claimed = *from;
        claimed.metric = claims[i].metric;
        double figures[KG_SIDES];
        for (int side = 0; side < KG_SIDES; side++)
            figures[side] = row->code.kernels[side] ? claims[i].figure(row->code.kernels[side]) : 0;
        kg_claim claim = {&claimed, KG_SUM_NONE, claims[i].at_fault ? row->why.figure : 0, figures};
        kg_apply_waivers(waivers, claim, claims[i].at_fault ? row : &(kg_row){.verdict = KG_PASS});
        if (claims[i].at_fault)
            row->waivable.metric = claimed.metric->name;
    }
}

void kg_judge_compiled(const kg_check_table *table, const kg_matrix_row *from, kg_waivers *waivers,
                       kg_row *row) {
    kg_finding finding = judge_code(table, from);
    row->verdict = finding.verdict;
    row->why = finding.why;
    row->limit_percent = kg_binding_of(table, from)->limit;
    row->gated = finding.verdict != KG_IGNORED;
    apply_waivers(from, waivers, row);
    if (finding.why.reason == KG_REASON_ARCH_DROPPED && from->pair->arch_is_one_sided)
        row->waivable.arch = kg_device_arch(finding.why.subject);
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
