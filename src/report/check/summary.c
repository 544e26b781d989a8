/* A result for people: the verdict, what to do, the offenders, and then the rest, folded. */
#include <math.h>

#include "report/check/parts.h"
#include "report/inputs.h"
#include "report/steps.h"
#include "report/view.h"

enum { LEADING_ROWS = 10, FOLDED_ROWS = 100, SHOWN_CAUSES = 4, NAMESAKE_RANKS = 200 };

static const char every_row[] = "the JSON report has every row";

typedef struct {
    kg_document *document;
    const kg_workload *workload;
    const char *label; /* the workload's name, when there are several */
} writer;

/* The columns that a table has beyond the name, both sides and the change. */
enum { WITH_VERDICT = 1, WITH_RANK = 2, WITH_MATCH = 4, WITH_KIND = 8, WITH_CAUSES = 16 };

static kg_table *add_table(const writer *w, unsigned with) {
    kg_arena *arena = &w->document->arena;
    const kg_runs *baseline = w->workload->runs[KG_BASELINE];
    bool by_step = strcmp(w->workload->per, "step") == 0;
    const kg_column columns[] = {
        {kg_capitalised(arena, with & WITH_KIND ? "name" : kg_noun_in(w->workload, kg_main_kind(baseline)))},
        {kg_shows_metrics(w->workload) ? "Metric" : NULL},
        {by_step ? "Before/step" : "Before", NULL, 2},
        {by_step ? "After/step" : "After", NULL, 1},
        {"Change"},
        {with & WITH_VERDICT ? "Limit" : NULL},
        {with & WITH_VERDICT ? "Verdict" : NULL},
        {with & WITH_RANK ? "Share" : NULL, NULL, 3},
        {with & WITH_RANK ? "Rank" : NULL},
        {with & WITH_MATCH ? "Status" : NULL},
        {with & WITH_KIND ? "Kind" : NULL},
        {0},
    };
    kg_table *table =
        kg_add_table(w->document, NULL, kg_workload_unit(w->workload), (const kg_column[]){{0}});
    for (size_t i = 0; i + 1 < KG_COUNT(columns); i++)
        KG_PUSH(table->columns, columns[i]);
    table->hint = every_row;
    KG_EACH (row, w->workload->rows)
        if (row->sides[KG_CANDIDATE].rank && row->sides[KG_CANDIDATE].rank <= NAMESAKE_RANKS)
            KG_PUSH(table->namesakes, row->name);
    return table;
}

static const char *rank_change(kg_arena *arena, const kg_row *row) {
    size_t before = row->sides[KG_BASELINE].rank, after = row->sides[KG_CANDIDATE].rank;
    if (!after || before == after)
        return after ? kg_arena_printf(arena, "%zu", after) : NULL;
    if (!before)
        return kg_arena_printf(arena, "%zu (new)", after);
    return kg_arena_printf(arena, "%zu (%s %zu)", after, after < before ? "up" : "down",
                           KG_MAX(before, after) - KG_MIN(before, after));
}

/* What leaves the total open is said once, and not again for each row. */
static kg_str explanation(const writer *w, const kg_row *row) {
    const kg_row *total = &w->workload->total;
    bool as_total = row != total && row->verdict == KG_INCONCLUSIVE && total->verdict == KG_INCONCLUSIVE &&
                    row->why.reason == total->why.reason;
    if (row->verdict == KG_PASS || row->verdict == KG_IGNORED)
        return KG_STR("");
    kg_row shown = *row;
    if (as_total) {
        shown.reason = NULL;
        shown.runs_needed = row->runs_needed == total->runs_needed ? 0 : row->runs_needed;
    }
    return kg_row_explanation(&w->document->arena, &shown, SHOWN_CAUSES);
}

static void put_row(const writer *w, kg_table *table, const kg_row *row, unsigned with) {
    static const char *const statuses[] = {"", "renamed", "replaced", "new", "removed"};
    kg_arena *arena = &w->document->arena;
    bool is_sum = kg_is_sum(w->workload, row);
    kg_tone tone = row->verdict == KG_PASS ? KG_TONE_PLAIN : kg_verdict_tone(row->verdict);
    if (is_sum)
        kg_put_text(table, row == &w->workload->total ? kg_total_title(w->workload) : "Step wall time");
    else
        kg_put_name(table, row->swap.len ? row->swap : row->name);
    kg_put_code(table, row->metric.name);
    for (int side = 0; side < KG_SIDES; side++)
        kg_put_quantity(table, &row->metric, kg_judged_on(w->workload, row, side));
    if (row->match == KG_MATCH_ADDED || row->match == KG_MATCH_REMOVED)
        kg_put_text(table, with & WITH_MATCH ? NULL : statuses[row->match]);
    else
        kg_put_change(table, KG_FIELD_PERCENT, row->change_percent);
    kg_set_tone(table, tone);
    kg_put_number(table, KG_FIELD_PERCENT, row->limit_percent);
    kg_put_text(table, kg_verdict_label(row->verdict));
    kg_set_tone(table, tone);
    kg_put_number(table, KG_FIELD_PERCENT, row->sides[KG_CANDIDATE].share_percent);
    kg_put_text(table, rank_change(arena, row));
    kg_put_text(table, statuses[row->match]);
    kg_put_text(table, kg_kind_name(row->kind));
    kg_str detail = with & WITH_CAUSES ? explanation(w, row) : KG_STR("");
    if (with & WITH_MATCH && row->sides[KG_BASELINE].names.count && row->sides[KG_CANDIDATE].names.count)
        detail = kg_str_of(row->match_reason);
    KG_PUSH(table->details, detail);
}

static kg_table *add_rows(const writer *w, const kg_row_list *rows, size_t first, size_t most,
                          unsigned with) {
    kg_table *table = add_table(w, with);
    size_t count = KG_MIN(rows->count - first, most);
    for (size_t i = first; i < first + count; i++)
        put_row(w, table, rows->items[i], with);
    table->omitted = rows->count - first - count;
    return table;
}

static void select_verdict(kg_row_list *rows, const kg_workload *workload, kg_verdict verdict) {
    KG_EACH (row, workload->rows)
        if (row->verdict == verdict && row->why.reason != KG_REASON_MISSING_BENCHMARK)
            KG_PUSH(*rows, row);
}

/* Those that the headline is about. */
static kg_row_list offenders(const kg_workload *workload) {
    kg_row_list rows = {0};
    KG_EACH (row, workload->rows)
        if (row->verdict == KG_INCONCLUSIVE && row->why.reason == KG_REASON_MISSING_BENCHMARK)
            KG_PUSH(rows, row);
    select_verdict(&rows, workload, KG_FAIL);
    if (workload->verdict != KG_FAIL)
        select_verdict(&rows, workload, KG_INCONCLUSIVE);
    select_verdict(&rows, workload, KG_WAIVED);
    return rows;
}

static int device_work_first(const void *left, const void *right) {
    const kg_row *a = *(const kg_row *const *)left, *b = *(const kg_row *const *)right;
    int order = KG_ORDER(a->kind == KG_KIND_API, b->kind == KG_KIND_API);
    return order ? order : kg_largest_change_first(left, right);
}

static void add_offenders(const writer *w, const char *hint) {
    const kg_workload *workload = w->workload;
    if (kg_compares_builds(workload)) {
        kg_add_leading_kernels(w->document, workload);
        return;
    }
    kg_row_list rows = offenders(workload);
    bool only_total_fails = !rows.count && workload->total.verdict == KG_FAIL;
    if (only_total_fails) {
        KG_EACH (row, workload->rows)
            if (row->in_total && kg_got_worse(row))
                KG_PUSH(rows, row);
        KG_SORT(rows, kg_largest_change_first);
        rows.count = KG_MIN(rows.count, LEADING_ROWS / 2);
    }
    kg_table *table = add_rows(w, &rows, 0, LEADING_ROWS, WITH_VERDICT | WITH_CAUSES);
    table->hint = hint;
    put_row(w, table, &workload->total, WITH_CAUSES);
    table->footers = 1;
    if (workload->has_step && (workload->step.gated || workload->step.verdict == KG_FAIL)) {
        put_row(w, table, &workload->step, WITH_CAUSES);
        table->footers++;
    }
    KG_FREE(rows);
}

static void open_fold(const writer *w, const char *title) {
    kg_add_block(w->document, KG_BLOCK_FOLD, "%s", title)->label = w->label;
}

/* Empties the list. */
static void add_fold(const writer *w, const char *title, kg_row_list *rows, size_t first, size_t most,
                     unsigned with) {
    if (rows->count > first && most) {
        open_fold(w, kg_arena_printf(&w->document->arena, "%s (%s)", title,
                                     kg_show_count(rows->count - first).text));
        add_rows(w, rows, first, most, with);
    }
    rows->count = 0;
}

static void add_changes(const writer *w) {
    const kg_workload *workload = w->workload;
    if (kg_compares_builds(workload)) {
        kg_add_other_kernels(w->document, workload, w->label);
        return;
    }
    size_t top = KG_MAX(workload->top, LEADING_ROWS);
    kg_row_list rows = offenders(workload);
    add_fold(w, "The other offenders", &rows, LEADING_ROWS, FOLDED_ROWS, WITH_VERDICT | WITH_CAUSES);
    if (workload->verdict == KG_FAIL)
        select_verdict(&rows, workload, KG_INCONCLUSIVE);
    add_fold(w, "Inconclusive", &rows, 0, top, WITH_VERDICT | WITH_CAUSES);
    KG_EACH (row, workload->rows)
        if (row->verdict == KG_IMPROVED && row->match != KG_MATCH_REMOVED)
            KG_PUSH(rows, row);
    KG_SORT(rows, kg_largest_change_first);
    add_fold(w, "Improvements", &rows, 0, top, WITH_CAUSES);
    KG_EACH (row, workload->rows)
        if (row->match != KG_MATCH_EXACT && (row->kind != KG_KIND_API || row->gated))
            KG_PUSH(rows, row);
    KG_SORT(rows, kg_largest_change_first);
    add_fold(w, "New, removed and renamed", &rows, 0, top, WITH_MATCH);
    bool of_suite = workload->total.metric.of_suite;
    KG_EACH (row, workload->rows)
        if (of_suite ? row->verdict == KG_PASS && row->match < KG_MATCH_ADDED
                     : row->sides[KG_CANDIDATE].rank > 0)
            KG_PUSH(rows, row);
    KG_SORT(rows, of_suite ? kg_largest_change_first : kg_hottest_row_first);
    if (of_suite)
        add_fold(w, "Within the limit", &rows, 0, workload->top, 0);
    if (rows.count && workload->top) {
        open_fold(w, "Hotspots");
        add_rows(w, &rows, 0, workload->top, WITH_RANK);
    }
    rows.count = 0;
    KG_EACH (row, workload->rows)
        if (!row->gated && !row->in_total && row->verdict != KG_FAIL)
            KG_PUSH(rows, row);
    KG_SORT(rows, device_work_first);
    add_fold(w, "Not gated", &rows, 0, LEADING_ROWS / 2, WITH_KIND);
    KG_FREE(rows);
    kg_add_typical_steps(w->document, w->label, workload->runs, (const char *const[]){"Before", "After"},
                         KG_SIDES);
}

static void add_compared(kg_document *document, const kg_result *result) {
    kg_add_block(document, KG_BLOCK_FOLD, "What was compared");
    kg_table *table = kg_add_inputs_table(document);
    kg_block *list = kg_add_list(document);
    kg_add_item(document, list, "policy: %s",
                result->policy_path.len ? result->policy_path.data : "built in");
    KG_EACH (workload, result->workloads) {
        for (int side = 0; side < KG_SIDES; side++)
            kg_put_input(document, table, kg_side_names[side], workload->runs[side]);
        const char *whose = result->workloads.count > 1
                                ? kg_arena_printf(&document->arena, "%.*s: ", KG_FMT(workload->name))
                                : "";
        if (workload->history_count)
            kg_add_item(document, list, "%shistory: %s", whose,
                        kg_counted(&document->arena, workload->history_count, "earlier run"));
        KG_EACH (sentence, workload->method)
            kg_add_item(document, list, "%s%s", whose, *sentence);
    }
    kg_add_item(document, list, "kerngate " KG_VERSION);
}

static const char *next_step(const kg_result *result) {
    if (result->verdict == KG_ERROR)
        return result->error.fix;
    KG_EACH (workload, result->workloads)
        if (workload->verdict == result->verdict && workload->advice)
            return workload->advice;
    if (result->verdict == KG_INCONCLUSIVE)
        return "Record more runs of each side, and check again.";
    return result->verdict == KG_FAIL ? "Fix the slowdown, or accept it in the policy." : "";
}

static void add_opening(kg_document *document, const kg_result *result) {
    static const char *const labels[] = {"PASS", "FAIL", "INCONCLUSIVE", "ERROR"};
    const char *sentence = kg_result_sentence(&document->arena, result);
    bool is_error = result->verdict == KG_ERROR, is_doubt = result->verdict == KG_INCONCLUSIVE;
    kg_block *headline =
        kg_add_block(document, KG_BLOCK_HEADLINE, "%s", is_error ? "kerngate cannot judge this" : sentence);
    headline->label = labels[result->verdict];
    headline->tone = is_doubt && result->inconclusive_fails ? KG_TONE_BAD : kg_verdict_tone(result->verdict);
    if (is_error)
        kg_add_block(document, KG_BLOCK_TEXT, "%s", sentence)->label = "Cause";
    if (next_step(result)[0])
        kg_add_block(document, KG_BLOCK_TEXT, "%s", next_step(result))->label = "Next";
    if (is_doubt)
        kg_add_block(document, KG_BLOCK_TEXT, "The policy %s an inconclusive result.",
                     result->inconclusive_fails ? "fails" : "only warns of");
    KG_EACH (note, result->warnings)
        if (kg_is_user_note(note))
            kg_add_block(document, KG_BLOCK_TEXT, "%s", note->message)->label = "Note";
}

static bool needs_attention(const kg_workload *workload) {
    return workload->verdict != KG_PASS || workload->total.verdict == KG_WAIVED ||
           kg_count_rows(workload, KG_WAIVED);
}

/* One of those that the headline is about. */
static bool is_leading(const kg_result *result, const kg_workload *workload) {
    return workload->verdict == result->verdict && needs_attention(workload);
}

static writer writer_for(kg_document *document, const kg_result *result, const kg_workload *workload) {
    bool several = result->workloads.count > 1;
    return (writer){document, workload,
                    several ? kg_arena_copy(&document->arena, workload->name).data : NULL};
}

void kg_summarise_result(const void *subject, kg_document *document) {
    const kg_result *result = subject;
    bool several = result->workloads.count > 1;
    add_opening(document, result);
    if (several)
        kg_add_versions_table(document, result);
    KG_EACH (workload, result->workloads) {
        writer w = writer_for(document, result, workload);
        if (several && is_leading(result, workload))
            kg_add_block(document, KG_BLOCK_SECTION, "%s", kg_verdict_name(workload->verdict))->label =
                w.label;
        if (!several || is_leading(result, workload))
            add_offenders(&w, "they follow below");
    }
    kg_add_waivers(document, result);
    kg_add_earlier_creep(document, result);
    kg_add_warnings(document, &result->warnings);
    KG_EACH (workload, result->workloads) {
        writer w = writer_for(document, result, workload);
        if (!several || is_leading(result, workload)) {
            add_changes(&w);
        } else if (needs_attention(workload)) {
            open_fold(&w, workload->verdict == KG_PASS ? "Waived" : "Inconclusive");
            add_offenders(&w, every_row);
        }
    }
    if (result->workloads.count)
        add_compared(document, result);
}
