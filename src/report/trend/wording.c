#include "report/trend/wording.h"

#include <math.h>
#include <stdio.h>

#include "report/view.h"

enum { SHORT_COMMIT = 10, MOST_CAUSES = 3 };

bool kg_is_notable(const kg_event *event) {
    return event->move->standing != KG_MOVE_SMALL && !isnan(event->row->limit_percent);
}

/* Events with equal keys are one occasion. */
static int by_occasion(const kg_event *a, const kg_event *b) {
    const kg_move *ours = a->move, *theirs = b->move;
    int64_t first = a->workload->points.items[ours->to].date,
            second = b->workload->points.items[theirs->to].date;
    const int orders[] = {
        KG_ORDER(theirs->standing == KG_MOVE_FAILS, ours->standing == KG_MOVE_FAILS),
        KG_ORDER(second, first),
        KG_ORDER(a->workload->points.count - ours->to, b->workload->points.count - theirs->to),
        KG_ORDER(a->workload, b->workload),
        KG_ORDER(ours->is_creep, theirs->is_creep),
        KG_ORDER(theirs->source, ours->source),
    };
    for (size_t i = 0; i < KG_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static double size_of(const kg_move *move) {
    return fabs(move->after - move->before) / fmax(fabs(move->before), fabs(move->after));
}

static int by_weight(const void *left, const void *right) {
    const kg_event *a = left, *b = right;
    int order = by_occasion(a, b);
    order =
        order ? order : KG_ORDER(a->row->subject != KG_ROW_OF_KERNEL, b->row->subject != KG_ROW_OF_KERNEL);
    order = order ? order : KG_ORDER(b->move->standing, a->move->standing);
    order = order ? order : KG_ORDER(size_of(b->move), size_of(a->move));
    order = order ? order : KG_ORDER(a->metric, b->metric);
    return order ? order : KG_ORDER(a->row, b->row);
}

kg_events kg_list_events(const kg_trend *trend, bool (*wanted)(const kg_event *)) {
    kg_events events = {0};
    KG_EACH (workload, trend->workloads)
        KG_EACH (metric, workload->metrics)
            KG_EACH (row, metric->rows)
                KG_EACH (move, row->moves) {
                    kg_event event = {workload, metric, row, move};
                    if (!wanted || wanted(&event))
                        KG_PUSH(events, event);
                }
    KG_SORT(events, by_weight);
    return events;
}

const kg_event *kg_end_of_occasion(const kg_events *events, const kg_event *first) {
    const kg_event *end = first;
    while (end < events->items + events->count && !by_occasion(first, end))
        end++;
    return end;
}

const char *kg_trend_label(const kg_trend_view *view) {
    kg_verdict verdict = view->trend->verdict;
    return !view->judged ? NULL : verdict == KG_FAIL ? "FAIL" : verdict == KG_PASS ? "PASS" : "INCONCLUSIVE";
}

kg_tone kg_trend_tone(const kg_trend_view *view) {
    kg_verdict verdict = view->trend->verdict;
    if (!view->judged)
        return KG_TONE_PLAIN;
    return verdict == KG_FAIL ? KG_TONE_BAD : verdict == KG_PASS ? KG_TONE_GOOD : KG_TONE_DOUBT;
}

kg_str kg_point_name(const kg_point *point) {
    return point->commit.len ? kg_str_slice(point->commit, 0, SHORT_COMMIT) : point->path;
}

kg_shown kg_show_change(const kg_move *move) {
    return isinf(move->change_percent) ? (kg_shown){"from 0"}
                                       : kg_show_number(KG_FIELD_PERCENT, move->change_percent, true);
}

static const char *doubt(kg_arena *arena, const kg_trend *trend) {
    const kg_trend_workload *shortest = trend->workloads.items;
    KG_EACH (workload, trend->workloads)
        shortest = workload->verdict == KG_INCONCLUSIVE ? workload : shortest;
    bool several = trend->workloads.count > 1;
    if (shortest->points.count >= kg_least_points(shortest))
        return "no row has a limit";
    return kg_arena_printf(arena, "%s%s%s too few to tell a step from noise; that takes %zu",
                           several ? kg_arena_printf(arena, "in %s, ", shortest->name.data) : "",
                           kg_counted(arena, shortest->points.count, "run"),
                           shortest->points.count == 1 ? " is" : " are", kg_least_points(shortest));
}

static const char *failure(kg_arena *arena, const kg_events *notable) {
    const kg_event *worst = notable->items;
    size_t others = 0;
    for (const kg_event *event = worst + 1; event < notable->items + notable->count; event++)
        others += event->move->standing == KG_MOVE_FAILS;
    const kg_move *move = worst->move;
    kg_str where = kg_point_name(&worst->workload->points.items[move->is_creep ? move->from : move->to]);
    bool names_metric =
        worst->metric != worst->workload->metrics.items && worst->row->subject == KG_ROW_OF_KERNEL;
    return kg_arena_printf(arena, "%.*s%s%s %s %s %s %.*s%s", KG_FMT(kg_abridge(arena, worst->row->name, 60)),
                           names_metric ? ": " : "", names_metric ? worst->metric->metric.name.data : "",
                           move->is_creep ? "crept" : "stepped", kg_show_change(move).text,
                           move->is_creep ? "since" : "at", KG_FMT(where),
                           others ? kg_arena_printf(arena, ", and %zu more over a limit", others) : "");
}

const char *kg_trend_sentence(kg_arena *arena, const kg_trend_view *view, const kg_events *notable) {
    const kg_trend *trend = view->trend;
    if (trend->verdict == KG_FAIL && view->judged)
        return failure(arena, notable);
    if (trend->verdict == KG_INCONCLUSIVE && (view->judged || !notable->count))
        return doubt(arena, trend);
    size_t points = 0, creeping = 0, unsettled = 0;
    KG_EACH (workload, trend->workloads)
        points = KG_MAX(points, workload->points.count);
    KG_EACH (event, *notable) {
        creeping += event->move->is_creep;
        unsettled += event->move->standing == KG_MOVE_PROVISIONAL || event->move->standing == KG_MOVE_UNSURE;
    }
    const char *runs = kg_counted(arena, points, "run"),
               *found = kg_counted(arena, notable->count - creeping, "step");
    if (!notable->count)
        return kg_arena_printf(arena, "nothing moved by more than its limit in %s", runs);
    if (view->judged && unsettled)
        return kg_arena_printf(arena, "no lasting regression yet, but %s",
                               kg_counted(arena, unsettled, "possible slowdown"));
    if (creeping)
        found =
            kg_arena_printf(arena, "%s%s%s of creep", creeping < notable->count ? found : "",
                            creeping < notable->count ? " and " : "", kg_counted(arena, creeping, "case"));
    return kg_arena_printf(arena, "%s%s in %s", view->judged ? "no recent, lasting regression; " : "", found,
                           runs);
}

const char *kg_source_name_of(kg_source_of_change source) {
    static const char *const names[] = {[KG_FROM_MACHINE] = "machine",
                                        [KG_FROM_DRIVER] = "driver",
                                        [KG_FROM_PROFILER] = "profiler",
                                        [KG_FROM_COMPILER] = "compiler",
                                        [KG_FROM_CODE] = "code"};
    return names[source];
}

const char *kg_setup_sentence(kg_arena *arena, const kg_move *step) {
    return kg_arena_printf(arena, "the %s changed from %.*s to %.*s", kg_source_name_of(step->source),
                           KG_FMT(step->setup_before), KG_FMT(step->setup_after));
}

static const char *when(kg_arena *arena, const kg_point *point) {
    return kg_arena_printf(arena, "%.*s%s%s%s", KG_FMT(kg_point_name(point)), point->date ? " (" : "",
                           kg_show_day(point->date, true).text, point->date ? ")" : "");
}

const char *kg_event_detail(kg_arena *arena, const kg_event *event) {
    const kg_move *move = event->move;
    if (move->is_creep)
        return kg_arena_printf(arena, "crept over %s, since %s",
                               kg_counted(arena, move->to - move->from, "run"),
                               when(arena, &event->workload->points.items[move->from]));
    if (move->source != KG_FROM_CODE)
        return kg_setup_sentence(arena, move);
    /* Without launches to look into, a lone cause only repeats the figures. */
    if (move->causes.count == 1 && !kg_times_launches(&event->metric->metric) &&
        !strcmp(move->causes.items[0].kind, "slower"))
        return "";
    const char *text = "";
    for (size_t i = 0; i < KG_MIN(move->causes.count, MOST_CAUSES); i++)
        text = kg_arena_printf(arena, "%s%s%s", text, i ? "; " : "", move->causes.items[i].message);
    return text;
}

static const struct {
    const char *name, *words;
    kg_tone tone;
} standings[] = {
    [KG_MOVE_SMALL] = {"small", "within the limit"},
    [KG_MOVE_NOT_JUDGED] = {"not-judged", "not judged"},
    [KG_MOVE_BETTER] = {"better", "better", KG_TONE_GOOD},
    [KG_MOVE_NOT_CODE] = {"not-code", "not the code"},
    [KG_MOVE_UNDONE] = {"undone", "worse, undone since"},
    [KG_MOVE_OLD] = {"old", "worse, not recent", KG_TONE_DOUBT},
    [KG_MOVE_WAIVED] = {"waived", "worse, waived", KG_TONE_DOUBT},
    [KG_MOVE_UNSURE] = {"unsure", "worse, not yet sure", KG_TONE_DOUBT},
    [KG_MOVE_PROVISIONAL] = {"provisional", "worse, provisional", KG_TONE_DOUBT},
    [KG_MOVE_FAILS] = {"fails", "worse", KG_TONE_BAD},
};

const char *kg_standing_words(const kg_move *move, bool judged) {
    if (move->standing == KG_MOVE_FAILS && judged)
        return "FAIL";
    return move->standing == KG_MOVE_BETTER && move->provisional ? "better, provisional"
                                                                 : standings[move->standing].words;
}

const char *kg_standing_name(kg_move_standing standing) {
    return standings[standing].name;
}

kg_tone kg_standing_tone(kg_move_standing standing) {
    return standings[standing].tone;
}

kg_field_type kg_metric_unit(const kg_metric *metric) {
    if (kg_is_time(metric))
        return KG_FIELD_TIME;
    if (kg_str_is(metric->unit, "bytes"))
        return KG_FIELD_BYTES;
    return metric->varies == KG_VARIES_NEVER ? KG_FIELD_COUNT : KG_FIELD_AMOUNT;
}
