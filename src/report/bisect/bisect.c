#include "report/bisect/bisect.h"

#include <math.h>

#include "analysis/bisect/bisection.h"
#include "report/check/parts.h"
#include "report/json.h"

enum { MOST_CANDIDATES_SHOWN = 20 };

static const char *const verdict_names[] = {"good", "bad", "skip"};
static const char *const outcome_names[] = {"ends-alike", "narrowed", "gradual", "unsteady"};

static size_t count_runs(const kg_bisection *bisection) {
    size_t runs = 0;
    KG_EACH (commit, bisection->tried)
        runs += (*commit)->recordings.count;
    return runs;
}

static const char *sentence_of(kg_arena *arena, const kg_bisection *bisection) {
    if (kg_found_first_bad(bisection))
        return kg_arena_printf(arena, "the first bad commit is %s", bisection->candidates.items[0]->title);
    size_t count = bisection->candidates.count;
    switch (bisection->outcome) {
    case KG_ENDS_ALIKE:
        return bisection->check->verdict == KG_INCONCLUSIVE
                   ? "the ends were not shown to differ, in as many runs as --max-runs allows"
                   : "the ends do not differ by a slowdown, so there is nothing to bisect";
    case KG_NARROWED:
        return kg_arena_printf(
            arena, "the first bad commit is one of %zu, which skipped commits keep together", count);
    case KG_GRADUAL:
        return kg_arena_printf(arena, "the slowdown came gradually; much of it lies in these %zu commits",
                               count);
    default:
        return "the slowdown did not repeat at any one commit; the machine may be too unsteady";
    }
}

static void add_tried(kg_document *document, const kg_bisection *bisection) {
    kg_add_block(document, KG_BLOCK_FOLD, "Commits tried: %zu, in %s", bisection->tried.count,
                 kg_counted(&document->arena, count_runs(bisection), "run"));
    kg_table *table = kg_add_table(
        document, "Tried", KG_FIELD_COUNT,
        (const kg_column[]){{"Commit", "commit"}, {"Runs", "runs"}, {"Verdict", "verdict"}, {0}});
    KG_EACH (each, bisection->tried) {
        const kg_suspect *commit = *each;
        kg_put_code(table, kg_str_of(commit->title));
        kg_put_count(table, commit->recordings.count);
        kg_put_text(table, verdict_names[commit->verdict]);
        KG_PUSH(table->details, kg_str_of(commit->skip_reason));
    }
}

static void summarise(const void *subject, kg_document *document) {
    const kg_bisection *bisection = subject;
    kg_block *headline =
        kg_add_block(document, KG_BLOCK_HEADLINE, "%s", sentence_of(&document->arena, bisection));
    headline->label = kg_found_first_bad(bisection) ? "FOUND" : "NOT FOUND";
    headline->tone = kg_found_first_bad(bisection) ? KG_TONE_BAD : KG_TONE_DOUBT;
    if (bisection->outcome != KG_ENDS_ALIKE) {
        const char *change =
            isnan(bisection->ends_percent)
                ? "is new"
                : kg_arena_printf(&document->arena, "changed by %+.1f%%", bisection->ends_percent);
        kg_add_block(document, KG_BLOCK_TEXT, "Between the ends, %.*s %s.", KG_FMT(bisection->row), change);
        kg_block *list = kg_add_list(document);
        for (size_t i = 0; i < KG_MIN(bisection->candidates.count, MOST_CANDIDATES_SHOWN); i++) {
            const kg_suspect *commit = bisection->candidates.items[i];
            kg_add_item(document, list, "%s%s", commit->id, commit->title + strcspn(commit->title, " "));
        }
        if (bisection->candidates.count > MOST_CANDIDATES_SHOWN)
            kg_add_item(document, list, "and %zu more, which --json lists",
                        bisection->candidates.count - MOST_CANDIDATES_SHOWN);
    }
    add_tried(document, bisection);
    kg_summarise_result(bisection->check, document);
}

static void write_json(const void *subject, kg_buf *out) {
    const kg_bisection *bisection = subject;
    bool found = kg_found_first_bad(bisection);
    kg_arena arena = {0};
    json_object *report = kg_report_object();
    kg_set_text(report, "first_bad", kg_str_of(found ? bisection->candidates.items[0]->id : NULL));
    kg_set_word(report, "outcome", found ? "found" : outcome_names[bisection->outcome]);
    kg_set_word(report, "summary", sentence_of(&arena, bisection));
    kg_set_text(report, "kernel", bisection->row);
    kg_set_number(report, "change_percent", bisection->ends_percent);
    kg_set_number(report, "runs", (double)count_runs(bisection));
    json_object *candidates = kg_set(report, "candidates", kg_new_array());
    for (size_t i = 0; i < bisection->candidates.count; i++)
        kg_append(candidates, kg_new_text(kg_str_of(bisection->candidates.items[i]->id)));
    json_object *tried = kg_set(report, "tried", kg_new_array());
    KG_EACH (commit, bisection->tried) {
        json_object *entry = kg_append(tried, kg_new_object());
        kg_set_word(entry, "commit", (*commit)->id);
        kg_set_word(entry, "verdict", verdict_names[(*commit)->verdict]);
        kg_set_number(entry, "runs", (double)(*commit)->recordings.count);
        kg_set_text(entry, "reason", kg_str_of((*commit)->skip_reason));
    }
    kg_buf check = {0};
    kg_write_result_json(bisection->check, &check);
    kg_set(report, "check", json_tokener_parse(check.data));
    kg_buf_free(&check);
    kg_finish_report(report, out);
    kg_arena_free(&arena);
}

const kg_report kg_bisect_report = {.summarise = summarise, .write = {[KG_FORMAT_JSON] = write_json}};
