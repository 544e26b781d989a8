/* A waiver with `from` does not apply once the baseline is more than 25% from it, and more than half of
 * the change. A waived row is left out of the total and the step. In a row of several kernels, a waiver
 * for less than half of its time gets only that share of `up_to`. */
#include "analysis/check/waivers.h"

#include "analysis/check/decide.h"
#include "analysis/check/patterns.h"

/* How far another day's machine may take the baseline from a waiver's `from`. */
#define SAME_BASELINE 1.25

/* From the least use to the most. */
typedef enum { UNMATCHED, OTHER_BASELINE, SPENT, IDLE, NEEDED } waiver_state;

struct kg_waiver_use {
    waiver_state state;
};

/* The part of a row that a pattern names. */
typedef struct {
    double weight;            /* how much of `up_to` the row gets */
    double figures[KG_SIDES]; /* of those kernels alone, which stay comparable when rows regroup */
} portion;

static bool is_matched(const void *pattern, const kg_named *member) {
    return kg_matches_kernel(pattern, member);
}

static bool has_clean_name(const void *name, const kg_named *member) {
    return kg_str_equal(*(const kg_str *)name, member->clean);
}

/* Where none of its kernels is chosen, it was the row's own name that matched. */
static portion portion_of(const kg_matrix *matrix, kg_claim claim, kg_member_test *chosen,
                          const void *context) {
    const kg_matrix_row *row = claim.row;
    double shares[KG_SIDES] = {0};
    bool by_member = false;
    for (int side = 0; row->pair && side < KG_SIDES; side++) {
        shares[side] = kg_share_of_members(matrix, row->pair, side, chosen, context);
        KG_EACH (member, row->pair->members[side])
            by_member = by_member || chosen(context, member);
    }
    double most = by_member ? fmax(shares[KG_BASELINE], shares[KG_CANDIDATE]) : 1;
    portion found = {most >= KG_MOST_OF_A_ROW ? 1 : most};
    for (int side = 0; side < KG_SIDES; side++)
        found.figures[side] =
            claim.figures ? claim.figures[side]
                          : (by_member ? shares[side] : 1) *
                                kg_mean(kg_values_on(matrix, row->values, side), kg_runs_on(matrix, side));
    return found;
}

static bool has_expired(const kg_waivers *waivers, const kg_waiver *waiver) {
    return waiver->until && waiver->until < waivers->today;
}

static bool is_for(kg_str wanted, kg_str name) {
    return !wanted.len || kg_str_equal(wanted, name);
}

static bool is_for_comparison(const kg_waivers *waivers, const kg_waiver *waiver) {
    return is_for(waiver->workload, waivers->workload);
}

static bool names_claim(const kg_waivers *waivers, const kg_waiver *waiver, kg_claim claim) {
    const kg_matrix_row *row = claim.row;
    if (!is_for_comparison(waivers, waiver) || (row->pair ? KG_SUM_NONE : claim.sum) != waiver->of)
        return false;
    /* Recorded figures are those of one metric. */
    bool on_metric = !isnan(waiver->from) && !waiver->metric.len && row->pair
                         ? row->metric == waivers->matrix->metric
                         : is_for(waiver->metric, row->metric->name);
    return on_metric && (!row->pair || kg_matches_pair(&waiver->pattern, row->pair));
}

/* A waiver that recorded its change lives while the baseline is like its `from`, and nearer that than its
 * `to`. */
static waiver_state state_at(const kg_waiver *waiver, double baseline) {
    if (isnan(waiver->from))
        return IDLE;
    if (waiver->from == 0 || baseline <= 0)
        return waiver->from > 0 ? OTHER_BASELINE : baseline > 0 ? SPENT : IDLE;
    double moved = fabs(log(baseline / waiver->from)), accepted = fabs(log(waiver->to / waiver->from));
    if (fabs(log(baseline / waiver->to)) < moved)
        return SPENT;
    return moved > fmax(log(SAME_BASELINE), accepted / 2) ? OTHER_BASELINE : IDLE;
}

/* The kernel of the row that adds the most time. */
static kg_str kernel_at_fault(const kg_matrix *matrix, const kg_pair *pair, const kg_why *why) {
    if (why->reason == KG_REASON_SLOWER_PART)
        return why->subject;
    kg_str found = pair->name;
    double most = -INFINITY;
    KG_EACH (member, pair->members[KG_CANDIDATE]) {
        double added = kg_member_total(matrix, member, KG_CANDIDATE) / (double)matrix->columns.candidate -
                       kg_member_total(matrix, member, KG_BASELINE) / (double)matrix->columns.baseline;
        if (added > most) {
            most = added;
            found = member->clean;
        }
    }
    return found;
}

static void propose(const kg_matrix *matrix, kg_claim claim, kg_row *row) {
    kg_str kernel = claim.row->pair ? kernel_at_fault(matrix, claim.row->pair, &row->why) : KG_STR("");
    portion named = portion_of(matrix, claim, has_clean_name, &kernel);
    double percent = claim.percent / named.weight;
    row->waiver_percent = isfinite(percent) && percent > 0 ? percent : NAN;
    row->waivable = (kg_waivable){kernel, kernel.len ? NULL : kg_sum_names[claim.sum],
                                  named.figures[KG_BASELINE], named.figures[KG_CANDIDATE]};
}

static struct kg_waiver_use *use_of(kg_waivers *waivers, size_t index) {
    if (!waivers->uses)
        waivers->uses = KG_NEW(struct kg_waiver_use, waivers->settings->waivers.count);
    return &waivers->uses[index];
}

/* The first live waiver applies. One that recorded this very change applies wherever it stands. */
bool kg_apply_waivers(kg_waivers *waivers, kg_claim claim, kg_row *row) {
    const kg_waiver *chosen = NULL;
    double allowed = 0;
    for (size_t i = 0; i < waivers->settings->waivers.count; i++) {
        const kg_waiver *waiver = &waivers->settings->waivers.items[i];
        if (has_expired(waivers, waiver) || !names_claim(waivers, waiver, claim))
            continue;
        portion named = portion_of(waivers->matrix, claim, is_matched, &waiver->pattern);
        waiver_state state = state_at(waiver, named.figures[KG_BASELINE]);
        double own = waiver->up_to * named.weight;
        if (state == IDLE && (!chosen || (!isnan(waiver->from) && own > allowed))) {
            chosen = waiver;
            allowed = own;
        }
        /* A row that passes may still need its waiver for the total. */
        bool is_needed = state == IDLE && (!isnan(waiver->from) || kg_is_alarm(row->verdict) ||
                                           claim.percent > waivers->settings->limits.total);
        use_of(waivers, i)->state = KG_MAX(use_of(waivers, i)->state, is_needed ? NEEDED : state);
    }
    bool covered = chosen && claim.percent > 0 && claim.percent <= allowed + KG_ROUNDING;
    if (covered && kg_is_alarm(row->verdict)) {
        row->verdict = KG_WAIVED;
        row->why = (kg_why){KG_REASON_WAIVED, claim.percent, chosen->up_to, chosen->reason};
        row->runs_needed = 0;
    } else if (row->verdict == KG_FAIL) {
        propose(waivers->matrix, claim, row);
        row->why =
            chosen ? (kg_why){KG_REASON_OVER_WAIVER, claim.percent, round(10 * allowed) / 10} : row->why;
    }
    return covered;
}

double kg_waived_in_trend(const kg_waivers *waivers, const kg_matrix_row *row) {
    kg_claim claim = {row, KG_SUM_MEMORY};
    KG_EACH (waiver, waivers->settings->waivers) {
        if (has_expired(waivers, waiver) || !names_claim(waivers, waiver, claim))
            continue;
        portion named = portion_of(waivers->matrix, claim, is_matched, &waiver->pattern);
        double start = waiver->from > 0 ? waiver->from : waiver->to;
        double moved = 100 * (named.figures[KG_CANDIDATE] / start - 1) * (waiver->to < waiver->from ? -1 : 1);
        if (!(moved > waiver->up_to))
            return waiver->up_to * named.weight;
    }
    return 0;
}

void kg_waive_with_total(kg_workload *workload) {
    const kg_why *total = &workload->total.why;
    if (total->reason != KG_REASON_WAIVED)
        return;
    KG_EACH (row, workload->rows) {
        bool is_unsure =
            row->why.reason == KG_REASON_WITHIN_NOISE || row->why.reason == KG_REASON_MACHINE_DRIFT;
        if (!row->in_total || !is_unsure || fabs(row->change_percent) > total->bound)
            continue;
        row->verdict = KG_WAIVED;
        row->why = *total;
        row->runs_needed = 0;
    }
}

static void warn_of(const kg_waivers *waivers, const kg_waiver *waiver, waiver_state state,
                    kg_notes *warnings) {
    static const struct {
        const char *code, *words;
    } notes[] = {
        [UNMATCHED] = {"unmatched-rule", "matches nothing"},
        [OTHER_BASELINE] = {"spent-waiver", "can go: the baseline is not the one that it was written for"},
        [SPENT] = {"spent-waiver", "is spent, and can go: the baseline has the change that it accepted"},
        [IDLE] = {"idle-waiver",
                  "is not needed, and would accept a new slowdown: remove it, or give it 'from' and 'to'"},
    };
    kg_arena arena = {0};
    kg_str workload = waivers->workload;
    const char *subject = kg_arena_printf(&arena, "the waiver for '%s' (line %llu)",
                                          waiver->of ? kg_sum_names[waiver->of] : waiver->pattern.text.data,
                                          (unsigned long long)waiver->line);
    if (has_expired(waivers, waiver))
        kg_notes_add(warnings, "expired-waiver", "%s expired on %04d-%02d-%02d and no longer applies",
                     subject, waiver->until / 10000, waiver->until / 100 % 100, waiver->until % 100);
    else if (state == UNMATCHED && !waiver->of && isnan(waiver->from))
        kg_warn_of_unmatched(waivers->matrix, workload, "waiver", &waiver->pattern, warnings);
    else if (state != NEEDED)
        kg_notes_add(warnings, notes[state].code, "%s%s %s", subject, kg_in_workload(&arena, workload),
                     notes[state].words);
    kg_arena_free(&arena);
}

void kg_close_waivers(kg_waivers *waivers, kg_notes *warnings) {
    for (size_t i = 0; i < waivers->settings->waivers.count; i++)
        if (is_for_comparison(waivers, &waivers->settings->waivers.items[i]))
            warn_of(waivers, &waivers->settings->waivers.items[i], use_of(waivers, i)->state, warnings);
    free(waivers->uses);
}
