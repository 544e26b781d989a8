/* GitHub's annotations and GitLab's metrics report. */
#include <math.h>

#include "base/hash.h"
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
    kg_shorten_names(arena, &row->name, 1, TITLE_WIDTH, &name);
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

/* GitLab splits a line as a shell would, so a label keeps only plain characters, and a hash if it lost any.
 */
static void write_labelled(kg_buf *out, const char *metric, kg_str workload) {
    bool changed = false;
    kg_buf_printf(out, "kerngate_%s{workload=\"", metric);
    for (size_t i = 0; i < workload.len; i++) {
        char c = workload.data[i];
        bool plain =
            kg_is_digit(c) || (kg_lower(c) >= 'a' && kg_lower(c) <= 'z') || c == '-' || c == '.' || c == '_';
        kg_buf_char(out, (char)(plain ? c : '_'));
        changed |= !plain;
    }
    if (changed)
        kg_buf_printf(out, "_%04x", (unsigned)(kg_hash(workload) & 0xFFFF));
    kg_buf_lit(out, "\"} ");
}

/* GitLab compares values as text, so these stay the same until something was found. */
void kg_write_metrics(const void *subject, kg_buf *out) {
    static const struct {
        const char *metric;
        kg_verdict verdict;
    } counts[] = {{"failing_rows", KG_FAIL},
                  {"inconclusive_rows", KG_INCONCLUSIVE},
                  {"waived_rows", KG_WAIVED},
                  {"improved_rows", KG_IMPROVED}};
    const kg_result *result = subject;
    kg_buf_lit(out, "# TYPE kerngate_verdict gauge\n");
    for (kg_verdict verdict = KG_PASS; verdict <= KG_ERROR; verdict++)
        kg_buf_printf(out, "kerngate_verdict{verdict=\"%s\"} %d\n", kg_verdict_name(verdict),
                      verdict == result->verdict);
    for (size_t i = 0; i < KG_COUNT(counts); i++) {
        kg_buf_printf(out, "# TYPE kerngate_%s gauge\n", counts[i].metric);
        KG_EACH (workload, result->workloads) {
            write_labelled(out, counts[i].metric, workload->name);
            kg_buf_printf(out, "%zu\n", kg_count_rows(workload, counts[i].verdict));
        }
    }
    kg_buf_lit(out, "# TYPE kerngate_significant_change_percent gauge\n");
    KG_EACH (workload, result->workloads) {
        const kg_row *total = &workload->total;
        write_labelled(out, "significant_change_percent", workload->name);
        kg_add_plain_number(out, total->verdict != KG_PASS && isfinite(total->change_percent)
                                     ? round(total->change_percent * 10) / 10
                                     : 0);
        kg_buf_char(out, '\n');
    }
    kg_buf_lit(out, "# EOF\n");
}
