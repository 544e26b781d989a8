/* A change in time is split into three parts that add up to it. More launches: the extra ones, at the
 * baseline's mean. Slower launches: for each grid and block that both sides use, the candidate's launches
 * times the change in their mean. Another mix: the rest, which counts as slower launches where the sides
 * share no shape. */
#include <math.h>
#include <stdio.h>

#include "analysis/causes/facts.h"

/* A part of the change is named when it is this much of the parts together. */
#define SMALLEST_PART 0.1
/* Warm-up and a cut-off step move the launches of a step this much when captures differ in length. */
#define CALLS_ERROR 0.02
/* A row that passes is explained in full only from this change on. */
#define NOTABLE_PERCENT 5.0
/* Launches that moved less than this explain nothing. */
#define SMALLEST_MOVE 0.01

/* The change in time, in three parts that add up to it. */
typedef struct {
    double calls, mix, slower;
    double before, after; /* a launch's mean time, both in the candidate's mix of the shared shapes */
    bool shares_shapes;
} split;

static double mean_time(kg_load load) {
    return load.time / load.calls;
}

static split split_change(const kg_facts *facts) {
    kg_load a = facts->sides[KG_BASELINE].load, b = facts->sides[KG_CANDIDATE].load;
    kg_load shared = {0};
    split parts = {.calls = (b.calls - a.calls) * mean_time(a)};
    KG_EACH (shape, facts->shapes) {
        kg_load before = shape->sides[KG_BASELINE], after = shape->sides[KG_CANDIDATE];
        if (before.calls > 0 && after.calls > 0) {
            parts.slower += after.time - after.calls * mean_time(before);
            shared.calls += after.calls;
            shared.time += after.time;
        }
    }
    parts.shares_shapes = shared.calls > 0;
    if (!parts.shares_shapes) { /* nothing was mixed: every launch is another */
        shared = b;
        parts.slower = b.time - a.time - parts.calls;
    }
    parts.mix = b.time - a.time - parts.calls - parts.slower;
    parts.after = mean_time(shared);
    parts.before = parts.after - parts.slower / shared.calls;
    return parts;
}

static kg_shown show_calls(double calls) {
    kg_shown shown = kg_show_count((uint64_t)fmin(round(calls), 1e18));
    if (calls < 100 && fabs(calls - round(calls)) > 1e-6)
        snprintf(shown.text, sizeof shown.text, "%.3g", calls);
    return shown;
}

static const char *plural(const kg_row *row) {
    return row->kind == KG_KIND_COPY ? "copies" : row->kind == KG_KIND_HOST ? "calls" : "launches";
}

static bool calls_changed(const kg_facts *facts) {
    double before = facts->sides[KG_BASELINE].load.calls, after = facts->sides[KG_CANDIDATE].load.calls;
    return fabs(after - before) > (facts->same_length ? 1e-9 : CALLS_ERROR) * before;
}

/* ", +1.2 ms" where the change has several parts. */
static kg_shown show_part(double part, bool one_of_several) {
    kg_shown shown = {{0}};
    if (one_of_several)
        snprintf(shown.text, sizeof shown.text, ", %c%.32s", part < 0 ? '-' : '+',
                 kg_show_time(fabs(part)).text);
    return shown;
}

static void explain_calls(kg_cause_list *list, const kg_facts *facts, kg_shown part) {
    double before = facts->sides[KG_BASELINE].load.calls, after = facts->sides[KG_CANDIDATE].load.calls;
    kg_add_cause(list, "calls", "%s %s (%s -> %s a %s%s)", after > before ? "more" : "fewer",
                 plural(list->row), show_calls(before).text, show_calls(after).text, facts->per, part.text);
}

static void explain_mix(kg_cause_list *list, const kg_facts *facts, const split *parts, kg_shown part) {
    double before = mean_time(facts->sides[KG_BASELINE].load);
    kg_add_cause(list, "launch-shape", "a %s mix of launch shapes (mean %s -> %s%s)",
                 parts->mix > 0 ? "costlier" : "cheaper", kg_show_time(before).text,
                 kg_show_time(before + parts->mix / facts->sides[KG_CANDIDATE].load.calls).text, part.text);
}

static void explain_slower(kg_cause_list *list, const split *parts, kg_shown part) {
    kg_add_cause(list, "slower", "%s %s (%s -> %s each%s)", parts->slower > 0 ? "slower" : "faster",
                 plural(list->row), kg_show_time(parts->before).text, kg_show_time(parts->after).text,
                 part.text);
}

/* Returns true when slower launches are the whole change. That says least, so the caller adds it late. */
static bool explain_split(kg_cause_list *list, const kg_facts *facts, const split *parts) {
    enum { CALLS, MIX, SLOWER, PARTS };
    double sizes[PARTS] = {calls_changed(facts) ? fabs(parts->calls) : 0, fabs(parts->mix),
                           fabs(parts->slower)};
    double smallest = SMALLEST_PART * (sizes[CALLS] + sizes[MIX] + sizes[SLOWER]);
    bool named[PARTS] = {calls_changed(facts), sizes[MIX] > smallest, sizes[SLOWER] > smallest};
    if (!named[CALLS] && !named[MIX])
        return named[SLOWER];
    int count = named[CALLS] + named[MIX] + named[SLOWER];
    for (int turn = 0; turn < count; turn++) {
        int largest = -1;
        for (int part = 0; part < PARTS; part++)
            if (named[part] && (largest < 0 || sizes[part] > sizes[largest]))
                largest = part;
        if (largest == CALLS)
            explain_calls(list, facts, show_part(parts->calls, count > 1));
        else if (largest == MIX)
            explain_mix(list, facts, parts, show_part(parts->mix, count > 1));
        else
            explain_slower(list, parts, show_part(parts->slower, count > 1));
        sizes[KG_MAX(largest, 0)] = -1;
    }
    return false;
}

/* Samples and benchmarks have a time, but no launches to divide it among. */
static void explain_plain_time(kg_cause_list *list, const kg_facts *facts) {
    double before = list->row->sides[KG_BASELINE].judged, after = list->row->sides[KG_CANDIDATE].judged;
    if (!(before > 0 && after > 0) || before == after || facts->origin->metric.relative)
        return;
    const kg_metric *metric = &list->row->metric;
    bool is_time = kg_is_time(metric);
    if (metric->of_suite && !is_time) /* its figures say it all, and nothing is "slower" */
        return;
    kg_shown (*show)(double) = is_time ? kg_show_time : kg_show_amount;
    kg_add_cause(list, "slower", "%.*s %s (%s -> %s)", KG_FMT(is_time ? metric->name : metric->unit),
                 kg_show_movement(before, after).text, show(before).text, show(after).text);
}

static void explain_one_sided(kg_cause_list *list, const kg_facts *facts, int side) {
    kg_load load = facts->sides[side].load;
    kg_add_cause(list, "calls", "%s %s (%s -> %s a %s, %s each)", side == KG_CANDIDATE ? "new" : "no more",
                 plural(list->row), show_calls(facts->sides[KG_BASELINE].load.calls).text,
                 show_calls(facts->sides[KG_CANDIDATE].load.calls).text, facts->per,
                 kg_show_time(mean_time(load)).text);
}

static void explain_launches(kg_cause_list *list, const kg_evidence *evidence, const kg_facts *facts,
                             bool notable) {
    kg_row *row = list->row, counted = *row;
    counted.causes.items = NULL;
    counted.causes.count = counted.causes.capacity = 0;
    split parts = split_change(facts);
    bool only_slower = false;
    bool swapped = kg_explain_replacement(list, facts);
    if (notable) {
        only_slower = !swapped && explain_split(list, facts, &parts);
        kg_explain_place(list, facts);
        kg_explain_counters(&(kg_cause_list){&counted, list->arena}, evidence, facts);
    } else if (!swapped && calls_changed(facts)) {
        explain_calls(list, facts, show_part(0, false));
    }
    /* One line shows only the first few, so each kind of cause has a turn before the second counter. */
    kg_explain_scratch(list, facts);
    if (counted.causes.count)
        KG_PUSH(row->causes, counted.causes.items[0]);
    if (row->match != KG_MATCH_REPLACED || facts->members.count == 2) /* else whose grid would it be? */
        kg_explain_grid(list, facts);
    if (row->match != KG_MATCH_REPLACED || row->sides[KG_BASELINE].names.count == 1 ||
        row->sides[KG_CANDIDATE].names.count == 1)
        kg_explain_resources(list, facts);
    /* These are plain means, so warm-up and stalls can turn them against the change that was judged. */
    if (only_slower && !(parts.slower * row->change_percent < 0) &&
        fabs(parts.after - parts.before) >= SMALLEST_MOVE * parts.before)
        explain_slower(list, &parts, show_part(0, false));
    for (size_t i = 1; i < counted.causes.count; i++)
        KG_PUSH(row->causes, counted.causes.items[i]);
    KG_FREE(counted.causes);
}

void kg_explain_row(const kg_evidence *evidence, kg_row *row, kg_arena *arena) {
    kg_facts facts = kg_facts_of(evidence, row);
    kg_cause_list list = {row, arena};
    row->op = kg_arena_copy(arena, facts.op);
    bool notable = (row->verdict != KG_PASS && row->verdict != KG_IGNORED) ||
                   fabs(row->change_percent) >= NOTABLE_PERCENT;
    bool in_baseline = facts.sides[KG_BASELINE].load.calls > 0,
         in_candidate = facts.sides[KG_CANDIDATE].load.calls > 0;
    if (!kg_times_launches(&facts.origin->metric) || row->kind == KG_KIND_API) {
        kg_explain_instructions(&list, &facts);
        kg_explain_replacement(&list, &facts);
        if (notable)
            explain_plain_time(&list, &facts);
    } else if (in_baseline && in_candidate) {
        explain_launches(&list, evidence, &facts, notable);
    } else if (in_baseline || in_candidate) {
        explain_one_sided(&list, &facts, in_candidate);
        kg_explain_place(&list, &facts);
    }
    kg_facts_free(&facts);
}

void kg_explain_drift(size_t controls, double shift_percent, kg_row *row, kg_arena *arena) {
    KG_PUSH(row->causes,
            (kg_cause){"machine",
                       kg_arena_printf(arena, "%zu kernels moved together by %+.1f%% and no launch changed",
                                       controls, shift_percent)});
}
