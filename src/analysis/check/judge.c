/* Gives each row its verdict: by its change, or as new or removed work; then its waiver and its bounds. */
#include "analysis/check/judge.h"

#include "analysis/check/collectives.h"
#include "analysis/check/exact.h"
#include "analysis/check/suite.h"
#include "analysis/check/sums.h"

/* One row of the matrix, with all that is known of it. */
typedef struct {
    const kg_hearing *hearing;
    const kg_matrix_row *row;
    const kg_binding *binding;
    const kg_estimate *estimate;
} row_case;

static double percent_of_total(const kg_hearing *hearing, double gain) {
    double whole = hearing->weighing->total.before;
    return whole > 0 ? 100 * gain / whole : INFINITY;
}

kg_change kg_change_of(const kg_hearing *hearing, const kg_matrix_row *row, const kg_estimate *estimate,
                       double limit) {
    const kg_matrix *matrix = &hearing->table->matrix;
    return (kg_change){estimate,
                       matrix->columns,
                       limit,
                       row->metric == matrix->metric ? hearing->weighing->floor : 0,
                       .stalled = fmax(row->stalled[KG_CANDIDATE] - row->stalled[KG_BASELINE], 0),
                       .weighed = hearing->table->settings->noise,
                       .truncated = row->scatter.truncation > 0};
}

static kg_finding judge_change(const row_case *c) {
    const kg_hearing *hearing = c->hearing;
    kg_change change = kg_change_of(hearing, c->row, c->estimate, c->binding->limit);
    change.inverse = c->binding->better == KG_HIGHER_IS_BETTER;
    if (change.inverse && c->estimate->after <= 0)
        return (kg_finding){KG_FAIL, {KG_REASON_OVER_LIMIT}};
    /* Functions that took the place of a few stray samples, as a burst of interrupts does, are as good as
     * new. */
    if (kg_counts_samples(c->row->metric) && change.weighed && c->row->pair &&
        c->row->pair->match == KG_MATCH_REPLACED && c->row->calls[KG_BASELINE] < KG_STRAY_SAMPLES)
        change.floor = fmax(change.floor,
                            hearing->table->settings->limits.added / 100 * hearing->weighing->total.before);
    return kg_decide(&change);
}

static bool is_in_every_candidate_run(const kg_matrix *matrix, const kg_matrix_row *row) {
    for (size_t at = kg_candidate_start(matrix->columns); at < matrix->runs.count; at++)
        if (row->values[at] <= 0)
            return false;
    return true;
}

/* `net` is what all added rows cost beyond the removed ones. Samples have no launch order that could say what
 * replaced what, so there it decides. */
static kg_finding judge_addition(const row_case *c, double net) {
    const kg_hearing *hearing = c->hearing;
    const kg_matrix *matrix = &hearing->table->matrix;
    double limit = hearing->table->settings->limits.added + KG_ROUNDING, gain = kg_gain_of(c->estimate);
    double calls = c->row->calls[KG_CANDIDATE], runs = (double)matrix->columns.candidate;
    bool sampled = kg_counts_samples(matrix->metric),
         added = c->row->pair && c->row->pair->match == KG_MATCH_ADDED;
    if (c->row->metric != matrix->metric)
        return (kg_finding){KG_PASS, {KG_REASON_NEW_BENCHMARK}};
    if (!(percent_of_total(hearing, gain) > limit) || gain <= hearing->weighing->floor)
        return (kg_finding){KG_PASS};
    if (sampled && percent_of_total(hearing, net) <= limit)
        return (kg_finding){KG_PASS, {KG_REASON_NEW_FOR_REMOVED}};
    bool one_tick = !added && gain <= (double)matrix->tick_ns * calls;
    bool few_samples = sampled && calls * runs < c->estimate->z * c->estimate->z;
    if (hearing->table->settings->noise &&
        (one_tick || few_samples || !is_in_every_candidate_run(matrix, c->row)))
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_NEW_IRREGULAR}, (unsigned)runs + 2};
    if (hearing->weighing->total.before <= 0)
        return (kg_finding){KG_FAIL, {KG_REASON_EMPTY_BASELINE}};
    return (kg_finding){KG_FAIL, {KG_REASON_NEW_WORK, percent_of_total(hearing, gain)}};
}

static kg_finding judge_removal(const row_case *c) {
    const kg_pair *heir = c->binding->ignored_heir;
    if (heir && -kg_gain_of(c->estimate) > c->hearing->weighing->floor) {
        kg_notes_add(&c->hearing->result->warnings, "now-ignored",
                     "a gated kernel is gone, and an ignored one is new; say under 'pairs' whether they are "
                     "the same work");
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_NOW_IGNORED, .subject = heir->name}};
    }
    return (kg_finding){-kg_gain_of(c->estimate) > c->hearing->weighing->floor ? KG_IMPROVED : KG_PASS};
}

static kg_why why_not_gated(const row_case *c) {
    if (c->binding->ignored)
        return (kg_why){KG_REASON_IGNORED};
    if (c->row->warmup_only)
        return (kg_why){KG_REASON_OUTSIDE_STEPS};
    if (c->row->metric->relative)
        return (kg_why){KG_REASON_SHARES_ONLY};
    bool by_class = !c->row->is_work && !isinf(c->binding->rule.limit);
    return (kg_why){KG_REASON_LIMIT_OFF, .subject = kg_str_of(by_class ? c->binding->limit_key : NULL)};
}

static bool is_added(const row_case *c) {
    return c->estimate->before <= 0 && c->estimate->after > 0;
}

/* Its own cost may have risen, or another rank may have been late. */
static bool waits_longer(const row_case *c) {
    const kg_check_table *table = c->hearing->table;
    kg_change change = kg_change_of(c->hearing, c->row, c->estimate, table->settings->limits.communication);
    return kg_may_hold_waits(table, c->row) && c->estimate->before > 0 &&
           kg_decide(&change).verdict == KG_FAIL;
}

static kg_finding judge_time(const row_case *c, double net_added) {
    const kg_matrix_row *row = c->row;
    bool gated = kg_is_gated(c->binding);
    bool has_new_limit =
        is_added(c) && row->is_work && !isinf(c->binding->rule.limit) && !row->metric->relative;
    if (waits_longer(c))
        return (kg_finding){KG_INCONCLUSIVE, {KG_REASON_MAY_BE_WAITING}};
    if (row->warmup_only || !(gated || has_new_limit))
        return (kg_finding){row->is_work && !row->warmup_only ? KG_PASS : KG_IGNORED, why_not_gated(c)};
    kg_finding finding;
    if (row->metric->of_suite &&
        kg_judge_without_change(c->hearing->table, row, &c->hearing->result->warnings, &finding))
        return finding;
    if (row->pair ? row->pair->match == KG_MATCH_REMOVED : row->calls[KG_CANDIDATE] == 0)
        return judge_removal(c);
    if (is_added(c))
        return judge_addition(c, net_added);
    return c->estimate->before > 0 ? judge_change(c) : (kg_finding){KG_PASS};
}

/* The worst member of a swap that fails in the launches that stayed the same. `next` walks the parts. */
static kg_why failing_part(const row_case *c, size_t *next) {
    const kg_hearing *hearing = c->hearing;
    const kg_matrix *matrix = &hearing->table->matrix;
    kg_why worst = {0};
    double worst_gain = 0;
    for (; *next < matrix->parts.count && &matrix->rows.items[matrix->parts.items[*next].whole] == c->row;
         ++*next) {
        const kg_unchanged_part *part = &matrix->parts.items[*next];
        const kg_estimate *estimate = &hearing->weighing->parts[*next];
        kg_change change = kg_change_of(hearing, &part->row, estimate, c->binding->limit);
        if (isnan(estimate->change) || part->row.impossible || c->binding->rule.group.len ||
            kg_decide(&change).verdict != KG_FAIL || kg_gain_of(estimate) <= worst_gain)
            continue;
        worst_gain = kg_gain_of(estimate);
        worst =
            (kg_why){KG_REASON_SLOWER_PART, 100 * expm1(estimate->change), .subject = part->member->clean};
    }
    return worst;
}

/* Returns the reason that it gave the row, if any. */
static kg_why judge_in_slices(const row_case *c, kg_row *row) {
    size_t index = (size_t)(c->row - c->hearing->table->matrix.rows.items);
    kg_finding slice = kg_judge_slices(c->hearing, index, c->binding->limit);
    bool decides = slice.verdict == KG_FAIL ? row->verdict != KG_FAIL
                   : row->why.reason == KG_REASON_OVER_LIMIT
                       ? kg_rests_on_a_lone_launch(c->hearing, index, c->binding->limit)
                       : !kg_is_alarm(row->verdict);
    if (slice.verdict == KG_PASS || !decides)
        return (kg_why){0};
    kg_record(row, slice);
    return slice.why;
}

void kg_allow_for_overlap(bool overlap_grew, kg_row *row) {
    kg_reason reason = row->why.reason;
    if (overlap_grew && row->verdict == KG_FAIL && row->kind == KG_KIND_KERNEL &&
        kg_times_launches(&row->metric) &&
        (reason == KG_REASON_OVER_LIMIT || reason == KG_REASON_PAST_DRIFT ||
         reason == KG_REASON_SLOWER_SLICE))
        kg_record(row, (kg_finding){KG_INCONCLUSIVE, {KG_REASON_RUNS_BESIDE_OTHERS}});
}

/* What a waiver's `up_to` is held against: the change, or a new row's share of the total. */
static double waivable_percent(const row_case *c, const kg_row *row) {
    if (c->estimate->before <= 0)
        return percent_of_total(c->hearing, kg_gain_of(c->estimate));
    return c->binding->better == KG_HIGHER_IS_BETTER ? -row->change_percent : row->change_percent;
}

static void apply_bounds(const row_case *c, kg_row *row) {
    kg_why why = kg_check_bounds(c->hearing, c->row, row);
    if (kg_is_broken_bound(why.reason)) {
        kg_record(row, (kg_finding){KG_FAIL, why});
        row->waiver_percent = NAN;
    } else if (why.reason && !kg_is_alarm(row->verdict)) {
        kg_record(row, (kg_finding){KG_INCONCLUSIVE, why});
    }
}

void kg_explain_verdict(const kg_hearing *hearing, const kg_estimate *estimate, kg_row *row) {
    const kg_method *method = &hearing->weighing->method;
    kg_arena *arena = &hearing->result->arena;
    if (estimate->drifted && row->why.reason == KG_REASON_MACHINE_DRIFT)
        kg_explain_drift(method->controls, method->shift_percent, row, arena);
    bool changed = (row->verdict != KG_PASS && row->verdict != KG_IGNORED) || row->match > KG_MATCH_RENAMED;
    bool named = row->sides[KG_BASELINE].names.count || row->sides[KG_CANDIDATE].names.count;
    if (named && changed && row->why.reason != KG_REASON_IGNORED &&
        kg_str_equal(row->metric.name, hearing->table->matrix.metric->name))
        kg_explain_row(hearing->evidence, row, arena);
}

static kg_row judge_row(const row_case *c, double net_added, size_t *next_part, kg_excuses *excused) {
    const kg_matrix_row *from = c->row;
    double gain = kg_gain_of(c->estimate), floor = c->hearing->weighing->floor;
    kg_row row = kg_row_of(c->hearing, from, c->estimate, c->binding->better);
    row.gated = kg_is_gated(c->binding);
    kg_record(&row, judge_time(c, net_added));
    bool as_new = is_added(c) && !from->metric->of_suite && row.verdict != KG_IGNORED &&
                  row.why.reason != KG_REASON_LIMIT_OFF;
    row.limit_percent = row.why.reason == KG_REASON_NEW_BENCHMARK ? NAN
                        : as_new                                  ? c->hearing->table->settings->limits.added
                                                                  : c->binding->limit;
    kg_why part = failing_part(c, next_part);
    if (part.reason && row.verdict != KG_FAIL)
        kg_record(&row, (kg_finding){KG_FAIL, part});
    kg_why slice = judge_in_slices(c, &row);
    part = slice.reason ? slice : part;
    bool matters = fmax(c->estimate->before, c->estimate->after) > floor || isnan(c->estimate->change);
    if (from->impossible && row.gated && row.verdict != KG_FAIL && matters)
        kg_record(&row, (kg_finding){KG_INCONCLUSIVE, {KG_REASON_IMPOSSIBLE_TIMES}});
    kg_allow_for_overlap(excused->overlap_grew, &row);
    double percent = fmax(waivable_percent(c, &row), part.reason ? part.figure : -INFINITY);
    bool waived = kg_apply_waivers(&excused->waivers, (kg_claim){from, KG_SUM_MEMORY, percent}, &row);
    bool in_step = from->pair && from->metric == c->hearing->table->matrix.metric && row.kind != KG_KIND_API;
    double share = from->metric->of_suite ? c->estimate->change : gain;
    excused->waived += waived && from->is_work ? fmax(share, 0) : 0;
    excused->ungated += in_step && !from->is_work && (waived || !row.gated) && !kg_is_communication_row(from)
                            ? fmax(gain, 0)
                            : 0;
    apply_bounds(c, &row);
    if (!isnan(row.waiver_percent) && in_step)
        *(from->is_work ? &excused->waivable : &excused->waivable_in_step) += fmax(share, 0);
    kg_explain_verdict(c->hearing, c->estimate, &row);
    return row;
}

static kg_row absent_row(const kg_hearing *hearing, const kg_rule *rule) {
    kg_matrix_row none = {.metric = hearing->table->matrix.metric};
    kg_row row = kg_row_of(hearing, &none, &(kg_estimate){0}, KG_LOWER_IS_BETTER);
    row.name = kg_arena_copy(&hearing->result->arena, rule->pattern.text);
    row.match = KG_MATCH_REMOVED;
    row.match_reason = "neither side has it";
    kg_record(&row, (kg_finding){KG_FAIL, {KG_REASON_REQUIRED}});
    return row;
}

/* Its scratch memory and its occupancy are judged with a compiled kernel, and have no rows of their own. */
static void judge_builds(const kg_hearing *hearing, kg_workload *workload) {
    const kg_check_table *table = hearing->table;
    kg_excuses excused = {.waivers = table->bindings.waivers};
    for (size_t index = 0; index < table->matrix.rows.count; index++) {
        row_case c = {hearing, &table->matrix.rows.items[index], &table->bindings.rows.items[index],
                      &hearing->weighing->rows[index]};
        if (index < table->matrix.pairs.count) {
            kg_row row = kg_row_of(hearing, c.row, c.estimate, KG_LOWER_IS_BETTER);
            kg_judge_compiled(table, c.row, &excused.waivers, &row);
            apply_bounds(&c, &row);
            KG_PUSH(workload->rows, row);
        } else if (c.row->metric->on_request && !c.binding->unasked) {
            KG_PUSH(workload->rows, judge_row(&c, 0, &(size_t){0}, &excused));
        }
    }
    KG_EACH (rule, table->bindings.absent)
        KG_PUSH(workload->rows, absent_row(hearing, *rule));
    kg_matrix_row sum = {.metric = table->matrix.metric};
    KG_EACH (row, workload->rows)
        for (int side = 0; side < KG_SIDES && row->in_total; side++)
            kg_kernel_add(&sum.sums[side], row->sides[side].calls, row->sides[side].total);
    workload->total = kg_row_of(hearing, &sum, &hearing->weighing->total, KG_LOWER_IS_BETTER);
    workload->total.name = KG_STR("total");
    kg_record(&workload->total, kg_judge_build(table));
    kg_close_waivers(&excused.waivers, &hearing->result->warnings);
}

void kg_judge_rows(const kg_hearing *hearing, kg_workload *workload) {
    const kg_check_table *table = hearing->table;
    if (kg_is_of_builds(table)) {
        judge_builds(hearing, workload);
        return;
    }
    const kg_estimate *estimates = hearing->weighing->rows;
    double net_added = 0;
    for (size_t index = 0; index < table->matrix.rows.count; index++)
        if (table->matrix.rows.items[index].is_work && isnan(estimates[index].change))
            net_added += kg_gain_of(&estimates[index]);
    kg_excuses excused = {.waivers = table->bindings.waivers};
    excused.overlap_grew = kg_overlap_explains_the_rise(hearing);
    size_t next_part = 0;
    KG_RESERVE(workload->rows, table->matrix.rows.count);
    for (size_t index = 0; index < table->matrix.rows.count; index++) {
        row_case c = {hearing, &table->matrix.rows.items[index], &table->bindings.rows.items[index],
                      &estimates[index]};
        if (!c.binding->unasked)
            KG_PUSH(workload->rows, judge_row(&c, net_added, &next_part, &excused));
    }
    KG_EACH (rule, table->bindings.absent)
        KG_PUSH(workload->rows, absent_row(hearing, *rule));
    workload->total = kg_judge_total(hearing, &excused);
    kg_judge_step(hearing, &excused, workload);
    kg_warn_of_late_rank(table->comparison, &hearing->result->warnings);
    kg_waive_with_total(workload);
    kg_close_waivers(&excused.waivers, &hearing->result->warnings);
}
