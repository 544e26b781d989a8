/* A result as GitHub's workflow commands. */
#include "match/names.h"
#include "report/check/parts.h"
#include "report/escape.h"
#include "report/view.h"

enum { KEPT_ANNOTATIONS = 10, TITLE_WIDTH = 100, MESSAGE_WIDTH = 1000 };

static void annotate(kg_buf *out, kg_arena *arena, const char *level, const char *title,
                     const char *message) {
    kg_buf_printf(out, "::%s title=", level);
    kg_escape_workflow(out, kg_abridge(arena, kg_str_of(title), 2 * TITLE_WIDTH), true);
    kg_buf_lit(out, "::");
    kg_escape_workflow(out, kg_abridge(arena, kg_str_of(message), MESSAGE_WIDTH), false);
    kg_buf_char(out, '\n');
}

static void annotate_row(kg_buf *out, kg_arena *arena, const char *level, const kg_result *result,
                         const kg_workload *workload, const kg_row *row) {
    kg_str name, whose = result->workloads.count > 1 ? workload->name : KG_STR("kerngate");
    kg_str why = kg_row_explanation(arena, row, SIZE_MAX);
    kg_str title = kg_row_title(arena, row);
    kg_shorten_names(arena, &title, 1, TITLE_WIDTH, &name);
    annotate(out, arena, level, kg_arena_printf(arena, "%.*s: %.*s", KG_FMT(whose), KG_FMT(name)),
             kg_arena_printf(arena, "%s%s%s", kg_row_figures(arena, workload, row), why.len ? "; " : "",
                             why.data));
}

void kg_write_annotations(const kg_result *result, kg_buf *out) {
    if (result->verdict == KG_PASS)
        return;
    kg_arena arena = {0};
    const char *level =
        result->verdict != KG_INCONCLUSIVE || result->inconclusive_fails ? "error" : "warning";
    annotate(out, &arena, level, kg_arena_printf(&arena, "kerngate: %s", kg_verdict_name(result->verdict)),
             kg_arena_printf(&arena, "%s%s%s", kg_result_sentence(&arena, result),
                             result->error.fix[0] ? "; " : "", result->error.fix));
    size_t written = 1;
    KG_EACH (workload, result->workloads)
        for (size_t i = 0; kg_judged_row(workload, i) && written < KEPT_ANNOTATIONS; i++)
            if (kg_judged_row(workload, i)->verdict == result->verdict) {
                annotate_row(out, &arena, level, result, workload, kg_judged_row(workload, i));
                written++;
            }
    kg_arena_free(&arena);
}
