/* A result in words. */
#include <math.h>

#include "model/suite.h"
#include "report/check/parts.h"
#include "report/inputs.h"
#include "report/problem.h"
#include "report/view.h"

const char *const kg_side_names[] = {"baseline", "candidate"};

kg_field_type kg_workload_unit(const kg_workload *workload) {
    return workload->total.metric.of_suite ? kg_type_of_metric(&workload->total.metric)
                                           : kg_unit_of(kg_origin_of(workload->runs[KG_BASELINE]));
}

bool kg_names_its_metric(const kg_row *row) {
    return row->metric.of_suite && !kg_str_is_any_case(row->metric.name, "time");
}

bool kg_shows_metrics(const kg_workload *workload) {
    KG_EACH (row, workload->rows)
        if (kg_names_its_metric(row))
            return true;
    return false;
}

kg_str kg_row_title(kg_arena *arena, const kg_row *row) {
    return kg_names_its_metric(row)
               ? kg_str_of(kg_arena_printf(arena, "%.*s: %.*s", KG_FMT(row->name), KG_FMT(row->metric.name)))
               : row->name;
}

const char *kg_total_title(const kg_workload *workload) {
    return workload->total.metric.of_suite ? "Geometric mean" : "Total";
}

/* "+25.0%", or of a throughput "20.0% lower". Empty where there is none. */
static const char *change_words(kg_arena *arena, const kg_row *row) {
    bool in_words = row->metric.better == KG_HIGHER_IS_BETTER && fabs(row->change_percent) >= 0.005;
    kg_shown shown = kg_show_number(KG_FIELD_PERCENT,
                                    in_words ? fabs(row->change_percent) : row->change_percent, !in_words);
    return kg_arena_printf(arena, "%s%s", shown.text,
                           !in_words                 ? ""
                           : row->change_percent < 0 ? " lower"
                                                     : " higher");
}

kg_tone kg_verdict_tone(kg_verdict verdict) {
    static const kg_tone tones[] = {
        [KG_PASS] = KG_TONE_GOOD,   [KG_FAIL] = KG_TONE_BAD,      [KG_INCONCLUSIVE] = KG_TONE_DOUBT,
        [KG_ERROR] = KG_TONE_BAD,   [KG_IMPROVED] = KG_TONE_GOOD, [KG_IGNORED] = KG_TONE_PLAIN,
        [KG_WAIVED] = KG_TONE_DOUBT};
    return tones[verdict];
}

const char *kg_verdict_label(kg_verdict verdict) {
    return verdict == KG_IGNORED ? "not gated" : kg_verdict_name(verdict);
}

size_t kg_count_rows(const kg_workload *workload, kg_verdict verdict) {
    size_t count = 0;
    KG_EACH (row, workload->rows)
        count += row->verdict == verdict;
    return count;
}

const kg_row *kg_judged_row(const kg_workload *workload, size_t index) {
    size_t sums = workload->has_step ? 2 : 1;
    if (index < sums)
        return index ? &workload->step : &workload->total;
    return index - sums < workload->rows.count ? &workload->rows.items[index - sums] : NULL;
}

bool kg_is_sum(const kg_workload *workload, const kg_row *row) {
    return row == &workload->total || row == &workload->step;
}

double kg_judged_on(const kg_workload *workload, const kg_row *row, int side) {
    bool has_value = row->sides[side].names.count || row->sides[side].calls; /* peak memory has no names */
    return kg_is_sum(workload, row) || has_value ? row->sides[side].judged : NAN;
}

double kg_added_by(const kg_row *row) {
    return fmax(row->sides[KG_CANDIDATE].judged, 0) - fmax(row->sides[KG_BASELINE].judged, 0);
}

bool kg_got_worse(const kg_row *row) {
    return row->metric.better == KG_HIGHER_IS_BETTER ? kg_added_by(row) < 0 : kg_added_by(row) > 0;
}

/* Benchmarks differ in scale and in unit, so theirs is a ratio. One that went is the largest. */
static double size_of_change(const kg_row *row) {
    if (!row->metric.of_suite)
        return fabs(kg_added_by(row));
    return row->match == KG_MATCH_REMOVED ? INFINITY : fmax(fabs(log1p(row->change_percent / 100)), 0);
}

int kg_largest_change_first(const void *left, const void *right) {
    const kg_row *a = *(const kg_row *const *)left, *b = *(const kg_row *const *)right;
    int order = KG_ORDER(size_of_change(b), size_of_change(a));
    return order ? order : KG_ORDER(a, b);
}

int kg_hottest_row_first(const void *left, const void *right) {
    const kg_row *a = *(const kg_row *const *)left, *b = *(const kg_row *const *)right;
    int order = KG_ORDER(a->sides[KG_CANDIDATE].rank, b->sides[KG_CANDIDATE].rank);
    return order ? order : KG_ORDER(a, b);
}

/* What a headline says of a row. The first that any row has is said. */
typedef enum { SAYS_MISSING, SAYS_OVER_LIMIT, SAYS_MEMORY, SAYS_RULE, SAYS_UNCHECKED, SAYS_ANY } row_topic;

static row_topic topic_of(const kg_row *row) {
    kg_reason reason = row->why.reason;
    if (reason == KG_REASON_MISSING_BENCHMARK)
        return SAYS_MISSING;
    if (reason == KG_REASON_UNANSWERED_BOUND || reason == KG_REASON_IMPOSSIBLE_TIMES)
        return SAYS_UNCHECKED;
    if (kg_str_equal(row->metric.name, kg_peak_memory.name) && !row->metric.of_suite)
        return SAYS_MEMORY;
    return kg_is_broken_bound(reason) ? SAYS_RULE : SAYS_OVER_LIMIT;
}

static bool is_meant(const kg_row *row, kg_verdict verdict, row_topic topic) {
    return row->verdict == verdict && (topic == SAYS_ANY || topic_of(row) == topic);
}

const char *kg_noun_in(const kg_workload *workload, kg_kind kind) {
    bool regrouped = workload->row_noun && kind != KG_KIND_COPY && kind != KG_KIND_API;
    return regrouped ? workload->row_noun : kg_row_noun(kg_origin_of(workload->runs[KG_BASELINE]), kind);
}

/* Such as "3 kernels"; NULL for none. */
static const char *counted_rows(kg_arena *arena, const kg_workload *workload, kg_verdict verdict,
                                row_topic topic) {
    const char *noun = NULL;
    size_t count = 0;
    KG_EACH (row, workload->rows)
        if (is_meant(row, verdict, topic)) {
            const char *own = kg_noun_in(workload, row->kind);
            own = row->metric.of_suite && !kg_same_metric(&row->metric, &workload->total.metric) ? "result"
                                                                                                 : own;
            noun = !noun || noun == own ? own : row->metric.of_suite ? "result" : "row";
            count++;
        }
    return noun ? kg_counted(arena, count, noun) : NULL;
}

/* Among the rows that the workload's verdict rests on. */
static const char *steepest_change(kg_arena *arena, const kg_workload *workload) {
    const kg_row *steepest = NULL;
    size_t count = 0;
    KG_EACH (row, workload->rows) {
        if (!is_meant(row, workload->verdict, SAYS_OVER_LIMIT))
            continue;
        count++;
        if (fabs(row->change_percent) > row->limit_percent &&
            (!steepest || fabs(row->change_percent) > fabs(steepest->change_percent)) &&
            row->why.reason != KG_REASON_SLOWER_PART && row->why.reason != KG_REASON_SLOWER_SLICE)
            steepest = row;
    }
    return !steepest
               ? ""
               : kg_arena_printf(arena, " (%s%s)", count > 1 ? "up to " : "", change_words(arena, steepest));
}

/* NULL when benchmarks are missing, and that is all. */
static const char *alarm(kg_arena *arena, const kg_workload *workload) {
    bool sure = workload->verdict == KG_FAIL;
    const char *rows[SAYS_ANY];
    for (row_topic topic = 0; topic < SAYS_ANY; topic++)
        rows[topic] = counted_rows(arena, workload, workload->verdict, topic);
    if (!sure && kg_is_missing_work(workload->total.why.reason))
        return "work is missing from the candidate";
    if (!sure && workload->total.why.reason == KG_REASON_PINNED_TOTAL)
        return "the total is pinned while the shares moved, so the work was not the same";
    if (!sure && workload->total.why.reason == KG_REASON_UNLIKE_STEPS)
        return workload->total.reason;
    if (workload->step.why.reason == KG_REASON_GRAPHS_LOST)
        return kg_arena_printf(
            arena, "graph replays became single launches, and the step time is over its limit (%s)",
            change_words(arena, &workload->step));
    if (rows[SAYS_MISSING] && !rows[SAYS_OVER_LIMIT])
        return NULL;
    if (rows[SAYS_OVER_LIMIT])
        return kg_arena_printf(arena, "%s %sover the limit%s%s%s", rows[SAYS_OVER_LIMIT],
                               sure ? "" : "may be ", steepest_change(arena, workload),
                               rows[SAYS_RULE] ? ", and a rule of the policy fails " : "",
                               rows[SAYS_RULE] ? rows[SAYS_RULE] : "");
    KG_EACH (row, workload->rows)
        if (is_meant(row, workload->verdict, SAYS_MEMORY))
            return kg_arena_printf(arena, "peak memory %s over its limit (%s)", sure ? "is" : "may be",
                                   change_words(arena, row));
    if (rows[SAYS_RULE])
        return kg_arena_printf(arena, "a rule of the policy fails %s", rows[SAYS_RULE]);
    if (rows[SAYS_UNCHECKED])
        return kg_arena_printf(arena, "%s cannot be checked", rows[SAYS_UNCHECKED]);
    const kg_row *sum = workload->total.verdict == workload->verdict ? &workload->total : &workload->step;
    if (sum->why.reason == KG_REASON_NOTHING_JUDGED)
        return sum->reason;
    if (sum == &workload->total)
        return kg_arena_printf(arena, "the %s %s over its limit",
                               sum->metric.of_suite ? "geometric mean" : "total", sure ? "is" : "may be");
    if (sum->why.reason == KG_REASON_NO_TIMESTAMPS)
        return "the step time cannot be checked";
    return kg_arena_printf(arena, "the step time %s over its limit (%s)", sure ? "is" : "may be",
                           kg_show_number(KG_FIELD_PERCENT, sum->change_percent, true).text);
}

static const char *finding(kg_arena *arena, const kg_workload *workload) {
    const char *missing = counted_rows(arena, workload, KG_INCONCLUSIVE, SAYS_MISSING);
    const char *rest = workload->verdict != KG_PASS ? alarm(arena, workload) : NULL;
    if (missing)
        return kg_arena_printf(arena, "work is missing: the candidate lacks %s%s%s", missing,
                               rest ? "; " : "", rest ? rest : "");
    if (rest)
        return rest;
    if (kg_count_rows(workload, KG_WAIVED))
        return kg_arena_printf(arena, "%s waived, and no other regression",
                               counted_rows(arena, workload, KG_WAIVED, SAYS_ANY));
    if (workload->total.verdict == KG_WAIVED)
        return "the slowdown is waived";
    if (kg_count_rows(workload, KG_IMPROVED))
        return kg_arena_printf(arena, "no regression, and %s improved",
                               counted_rows(arena, workload, KG_IMPROVED, SAYS_ANY));
    return "no regression";
}

static const char *verdict_sentence(kg_arena *arena, const kg_result *result) {
    if (result->verdict == KG_ERROR) {
        kg_buf text = {0};
        kg_describe_error(&text, &result->error);
        const char *sentence = kg_arena_copy(arena, kg_buf_str(&text)).data;
        kg_buf_free(&text);
        return sentence;
    }
    if (result->workloads.count == 1 && kg_compares_builds(result->workloads.items))
        return kg_builds_sentence(arena, result->workloads.items);
    if (result->workloads.count == 1) {
        const kg_workload *only = result->workloads.items;
        const kg_row *total = &only->total;
        const char *change = change_words(arena, total);
        double gain =
            total->metric.better == KG_HIGHER_IS_BETTER ? total->change_percent : -total->change_percent;
        bool is_chance = total->verdict == KG_PASS && gain > total->limit_percent;
        return kg_arena_printf(arena, "%s%s%s%s", finding(arena, only),
                               !change[0]               ? ""
                               : total->metric.of_suite ? "; geometric mean "
                                                        : "; total ",
                               change, is_chance ? ", within the noise" : "");
    }
    const kg_workload *worst = result->workloads.items;
    size_t alike = 0;
    bool phases = true; /* of one workload */
    KG_EACH (workload, result->workloads) {
        alike += workload->verdict == result->verdict;
        phases &= workload->whole_name.len && kg_str_equal(workload->whole_name, worst->whole_name);
    }
    if (worst && phases && alike == 1 && result->verdict != KG_PASS &&
        worst->total.why.reason != KG_REASON_UNLIKE_STEPS)
        return kg_arena_printf(arena, "in %.*s, %s", KG_FMT(worst->phase), finding(arena, worst));
    const char *all = kg_counted(arena, result->workloads.count, phases ? "phase" : "workload");
    if (result->verdict == KG_FAIL)
        return kg_arena_printf(arena, "%zu of %s regressed", alike, all);
    if (result->verdict == KG_INCONCLUSIVE)
        return kg_arena_printf(arena, "%zu of %s may have regressed", alike, all);
    return kg_arena_printf(arena, "no regression in %s", all);
}

/* A change of compiler comes first, since it explains the rest. */
const char *kg_result_sentence(kg_arena *arena, const kg_result *result) {
    KG_EACH (workload, result->workloads)
        if (workload->how.compilers[KG_BASELINE].len && result->verdict != KG_ERROR)
            return kg_arena_printf(arena, "the compiler changed from %.*s to %.*s; %s",
                                   KG_FMT(workload->how.compilers[KG_BASELINE]),
                                   KG_FMT(workload->how.compilers[KG_CANDIDATE]),
                                   verdict_sentence(arena, result));
    return verdict_sentence(arena, result);
}

const char *kg_row_figures(kg_arena *arena, const kg_workload *workload, const kg_row *row) {
    if (kg_compares_builds(workload) && row->code.state)
        return kg_code_figures(arena, &row->code);
    const char *before =
        kg_show_quantity(arena, &row->metric, kg_judged_on(workload, row, KG_BASELINE), false);
    const char *after =
        kg_show_quantity(arena, &row->metric, kg_judged_on(workload, row, KG_CANDIDATE), false);
    const char *change = change_words(arena, row),
               *per = row->metric.of_suite ? "" : kg_arena_printf(arena, " a %s", workload->per);
    kg_shown limit = kg_show_number(KG_FIELD_PERCENT, row->limit_percent, false);
    return kg_arena_printf(arena, "%s -> %s%s%s%s%s%s%s", before[0] ? before : "absent",
                           after[0] ? after : "absent", per, change[0] ? ", " : "", change,
                           limit.text[0] ? " (limit " : "", limit.text, limit.text[0] ? ")" : "");
}

kg_str kg_row_explanation(kg_arena *arena, const kg_row *row, size_t most_causes) {
    kg_strs parts = {0};
    /* The figures beside the line already say that much. */
    bool is_evident = row->verdict == KG_FAIL && (row->why.reason == KG_REASON_OVER_LIMIT ||
                                                  row->why.reason == KG_REASON_OVER_LIMIT_UNWEIGHED ||
                                                  row->why.reason == KG_REASON_GRAPHS_LOST);
    if (row->reason && !is_evident)
        KG_PUSH(parts, kg_str_of(row->reason));
    if (row->runs_needed)
        KG_PUSH(parts, kg_str_of(kg_arena_printf(arena, "%u runs a side would settle it", row->runs_needed)));
    bool cause_says_it =
        most_causes && row->causes.count && strcmp(row->causes.items[0].kind, "replaced") == 0;
    if ((row->match == KG_MATCH_RENAMED || row->match == KG_MATCH_REPLACED) && !cause_says_it)
        KG_PUSH(parts, kg_str_of(kg_match_name(row->match)));
    bool placed = false;
    for (size_t i = 0; i < KG_MIN(row->causes.count, most_causes); i++) {
        KG_PUSH(parts, kg_str_of(row->causes.items[i].message));
        placed |= strcmp(row->causes.items[i].kind, "place") == 0;
    }
    if (row->op.len && !placed)
        KG_PUSH(parts,
                kg_str_of(kg_arena_printf(arena, "from %.*s", KG_FMT(kg_abridge(arena, row->op, 60)))));
    kg_str line = kg_join_texts(arena, &parts, "; ");
    KG_FREE(parts);
    return line;
}
