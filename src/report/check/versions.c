/* One line for each workload: tests against versions. */
#include <math.h>

#include "report/check/parts.h"
#include "report/inputs.h"

static const kg_row *top_row(const kg_workload *workload, int side) {
    KG_EACH (row, workload->rows)
        if (row->sides[side].rank == 1)
            return row;
    return NULL;
}

/* Of the first run that has the row's machine code. Returns false when none does. */
static bool count_instructions(const kg_runs *runs, const kg_row *row, int side, kg_mix *sum) {
    *sum = (kg_mix){{0}};
    KG_EACH (profile, runs->profiles) {
        KG_EACH (name, row->sides[side].names) {
            const kg_kernel *kernel = kg_kernel_named(*profile, row->kind, *name);
            kg_mix mix = kg_listing_mix(kernel ? kernel->listing : (kg_listing){0});
            for (size_t kind = 0; kind < KG_MIX_COUNT; kind++)
                sum->written[kind] += mix.written[kind];
        }
        if (sum->written[KG_MIX_ALL])
            return true;
    }
    return false;
}

static void put_instructions(kg_arena *arena, kg_table *table, const kg_workload *workload, const kg_row *row,
                             kg_mix_class kind) {
    const char *shown[KG_SIDES];
    double counts[KG_SIDES];
    for (int side = 0; side < KG_SIDES; side++) {
        kg_mix mix;
        bool known = row && count_instructions(workload->runs[side], row, side, &mix);
        counts[side] = known ? (double)mix.written[kind] : NAN;
        shown[side] = known ? kg_arena_printf(arena, "%u", mix.written[kind]) : "?";
    }
    bool unknown = isnan(counts[KG_BASELINE]) && isnan(counts[KG_CANDIDATE]);
    kg_put_text(table,
                unknown ? NULL : kg_arena_printf(arena, "%s -> %s", shown[KG_BASELINE], shown[KG_CANDIDATE]));
    for (int side = 0; side < KG_SIDES; side++)
        kg_put_number(table, KG_FIELD_COUNT, counts[side]);
}

static const kg_row *put_culprit(kg_table *table, const kg_workload *workload) {
    kg_row_list culprits = kg_culprits(workload);
    const kg_row *worst = culprits.count ? culprits.items[0] : NULL;
    if (worst)
        kg_put_name(table, worst->name);
    else
        kg_put_text(table, workload->verdict != KG_PASS && workload->step.verdict == workload->verdict
                               ? "step wall time"
                               : NULL);
    KG_FREE(culprits);
    return worst;
}

static void put_workload(kg_arena *arena, kg_table *table, const kg_workload *workload) {
    const kg_row *top = top_row(workload, KG_CANDIDATE);
    kg_tone tone = kg_verdict_tone(workload->verdict);
    kg_put_code(table, workload->name);
    const kg_row *culprit = put_culprit(table, workload);
    kg_put_name(table, top ? top->name : KG_STR(""));
    kg_put_code(table, workload->unit);
    kg_put_text(table, workload->per);
    for (int side = 0; side < KG_SIDES; side++)
        kg_put_number(table, kg_workload_unit(workload), workload->total.sides[side].judged);
    kg_put_change(table, KG_FIELD_PERCENT, workload->total.change_percent);
    put_instructions(arena, table, workload, culprit ? culprit : top, KG_MIX_VECTOR);
    put_instructions(arena, table, workload, culprit ? culprit : top, KG_MIX_FMA);
    kg_put_text(table, kg_verdict_name(workload->verdict));
    kg_set_tone(table, tone);
}

void kg_add_versions_table(kg_document *document, const kg_result *result) {
    const kg_runs *first = result->workloads.items[0].runs[KG_CANDIDATE];
    const char *noun = kg_row_noun(kg_origin_of(first), kg_main_kind(first));
    /* Beside a failure, the hottest kernel would be taken for its cause. */
    bool shows_top = result->verdict == KG_PASS;
    const kg_column columns[] = {
        {"Workload", "workload"},
        {result->verdict == KG_FAIL ? "At fault" : "Suspect", "culprit_name"},
        {shows_top ? kg_arena_printf(&document->arena, "Top %s", noun) : NULL, "top_name"},
        {NULL, "unit"},
        {NULL, "per"},
        {"Before", "baseline_judged", 2},
        {"After", "candidate_judged", 1},
        {"Change", "change_percent"},
        {"Vector"},
        {NULL, "baseline_vector"},
        {NULL, "candidate_vector"},
        {"FMA"},
        {NULL, "baseline_fma"},
        {NULL, "candidate_fma"},
        {"Verdict", "verdict"},
        {0},
    };
    kg_table *table = kg_add_table(document, "Workloads", KG_FIELD_AMOUNT, columns);
    static const kg_verdict worst_first[] = {KG_FAIL, KG_INCONCLUSIVE, KG_PASS};
    for (size_t i = 0; i < KG_COUNT(worst_first); i++)
        KG_EACH (workload, result->workloads)
            if (workload->verdict == worst_first[i])
                put_workload(&document->arena, table, workload);
}
