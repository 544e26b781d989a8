/* The words and the tables for a comparison of two builds. */
#include <math.h>

#include "model/occupancy.h"
#include "report/check/parts.h"
#include "report/view.h"

enum { LEADING_ROWS = 10, FOLDED_ROWS = 100, SHOWN_CAUSES = 5 };

static size_t count_failing(const kg_workload *workload, kg_reason one, kg_reason other) {
    size_t count = 0;
    KG_EACH (row, workload->rows)
        count += row->verdict == KG_FAIL && (row->why.reason == one || row->why.reason == other);
    return count;
}

static const char *failures(kg_arena *arena, const kg_workload *workload) {
    const struct {
        size_t count;
        const char *words;
    } kinds[] = {
        {count_failing(workload, KG_REASON_NEW_SPILL, KG_REASON_LARGER_SPILL), "a new or larger spill in"},
        {count_failing(workload, KG_REASON_LOWER_OCCUPANCY, KG_REASON_LOWER_OCCUPANCY), "lower occupancy in"},
        {count_failing(workload, KG_REASON_ARCH_DROPPED, KG_REASON_LEFT_UNCOMPILED),
         "no machine code any more for"},
    };
    kg_strs parts = {0};
    size_t others = kg_count_rows(workload, KG_FAIL);
    for (size_t i = 0; i < KG_COUNT(kinds); i++) {
        others -= kinds[i].count;
        if (kinds[i].count)
            KG_PUSH(parts, kg_str_of(kg_arena_printf(arena, "%s %s", kinds[i].words,
                                                     kg_counted(arena, kinds[i].count, "kernel"))));
    }
    if (others)
        KG_PUSH(parts, kg_str_of(kg_arena_printf(arena, "the policy fails %s",
                                                 kg_counted(arena, others, "kernel"))));
    const char *sentence = kg_join_texts(arena, &parts, "; ").data;
    KG_FREE(parts);
    return sentence;
}

const char *kg_builds_sentence(kg_arena *arena, const kg_workload *workload) {
    size_t changed = 0, all = 0, waived = kg_count_rows(workload, KG_WAIVED);
    KG_EACH (row, workload->rows) {
        changed += row->code.state == KG_CODE_CHANGED;
        all += row->code.state != KG_CODE_UNKNOWN;
    }
    if (workload->verdict == KG_FAIL)
        return failures(arena, workload);
    if (workload->verdict == KG_INCONCLUSIVE)
        return workload->total.reason ? workload->total.reason : "a bound of the policy cannot be checked";
    return kg_arena_printf(arena, "%s; %s of %s changed",
                           waived ? kg_arena_printf(arena, "%s waived, and no other regression",
                                                    kg_counted(arena, waived, "kernel"))
                                  : "no regression",
                           changed ? kg_show_count(changed).text : "none",
                           kg_counted(arena, all, "compiled kernel"));
}

typedef enum { REGISTERS, SHARED, SCRATCH, OCCUPANCY, FIGURES } figure;

static kg_shown show_figure(const kg_compiled_kernel *kernel, figure which) {
    if (which == REGISTERS)
        return kg_show_count(kernel->uses.registers);
    if (which == OCCUPANCY)
        return kg_show_number(KG_FIELD_PERCENT, kg_occupancy_of(kernel->arch, &kernel->uses).percent, false);
    return kg_show_bytes(which == SHARED ? kernel->uses.shared_bytes : kernel->uses.scratch_bytes);
}

/* Such as "17 -> 32", or "17". */
static const char *both_sides(kg_arena *arena, const kg_code_change *code, figure which) {
    const kg_compiled_kernel *before = code->kernels[KG_BASELINE], *after = code->kernels[KG_CANDIDATE];
    if (!before && !after)
        return "";
    kg_shown from = show_figure(before ? before : after, which),
             to = show_figure(after ? after : before, which);
    return strcmp(from.text, to.text) ? kg_arena_printf(arena, "%s -> %s", from.text, to.text)
                                      : kg_arena_printf(arena, "%s", to.text);
}

const char *kg_code_figures(kg_arena *arena, const kg_code_change *code) {
    const char *occupancy = both_sides(arena, code, OCCUPANCY);
    return kg_arena_printf(arena, "registers %s, shared memory %s, scratch %s%s%s",
                           both_sides(arena, code, REGISTERS), both_sides(arena, code, SHARED),
                           both_sides(arena, code, SCRATCH), *occupancy ? ", occupancy " : "", occupancy);
}

static void put_row(kg_document *document, kg_table *table, const kg_row *row) {
    kg_str name = row->name, arch = kg_take_arch_tag(&name);
    kg_put_name(table, name);
    kg_put_text(table, kg_arena_copy(&document->arena, arch).data);
    for (figure which = 0; which < FIGURES; which++)
        kg_put_text(table, both_sides(&document->arena, &row->code, which));
    bool is_one_sided = row->match >= KG_MATCH_ADDED && row->verdict == KG_PASS;
    kg_put_text(table, !is_one_sided                  ? kg_verdict_label(row->verdict)
                       : row->match == KG_MATCH_ADDED ? "new"
                                                      : "removed");
    kg_set_tone(table, row->verdict == KG_PASS ? KG_TONE_PLAIN : kg_verdict_tone(row->verdict));
    kg_str why = kg_row_explanation(&document->arena, row, SHOWN_CAUSES);
    if (row->change_percent > row->limit_percent) /* of a metric that the policy asked for */
        why = kg_str_of(kg_arena_printf(&document->arena, "%.*s rose %.1f%%, over its limit of %g%%%s%.*s",
                                        KG_FMT(row->metric.name), row->change_percent, row->limit_percent,
                                        why.len ? "; " : "", KG_FMT(why)));
    KG_PUSH(table->details, why);
}

/* Returns how many rows there are from `first` on. */
static size_t add_rows(kg_document *document, const kg_workload *workload, size_t first, size_t most,
                       const char *hint) {
    static const kg_column columns[] = {{"Kernel"},          {"Arch"},    {"Registers", NULL, 1},
                                        {"Shared", NULL, 2}, {"Scratch"}, {"Occupancy"},
                                        {"Verdict"},         {0}};
    kg_table *table = NULL;
    size_t seen = 0;
    KG_EACH (row, workload->rows) {
        bool matters = row->code.state == KG_CODE_CHANGED || row->verdict != KG_PASS;
        if (!matters || row->verdict == KG_IGNORED || seen++ < first || !most)
            continue;
        table = table ? table : kg_add_table(document, NULL, KG_FIELD_BYTES, columns);
        table->hint = hint;
        if (seen - first <= most)
            put_row(document, table, row);
        else
            table->omitted++;
    }
    return seen - KG_MIN(seen, first);
}

void kg_add_leading_kernels(kg_document *document, const kg_workload *workload) {
    add_rows(document, workload, 0, LEADING_ROWS, "they follow below");
}

void kg_add_other_kernels(kg_document *document, const kg_workload *workload, const char *label) {
    size_t others = add_rows(document, workload, LEADING_ROWS, 0, NULL);
    if (!others)
        return;
    kg_add_block(document, KG_BLOCK_FOLD, "The other changes (%s)", kg_show_count(others).text)->label =
        label;
    add_rows(document, workload, LEADING_ROWS, FOLDED_ROWS, "the JSON report has every row");
}
