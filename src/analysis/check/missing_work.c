/* Less time is not always good news: a capture that broke off looks like an optimisation. */
#include "analysis/check/table.h"

/* Of the fall in the total. The rest may be a real speed-up beside it. */
#define VANISHED_PART 0.5

/* Launches that went with nothing in their place. A fusion is a replaced row, and does not count. */
static kg_why vanished_work(const kg_check_table *table) {
    const kg_matrix *matrix = &table->matrix;
    double before = 0, after = 0, vanished = 0, added = 0;
    KG_EACH (row, matrix->rows) {
        if (!row->is_work)
            continue;
        double had = kg_side_mean(matrix, row, KG_BASELINE), has = kg_side_mean(matrix, row, KG_CANDIDATE);
        before += had;
        after += has;
        added += row->pair->match == KG_MATCH_ADDED ? has : 0;
        /* Fewer samples are less time, but fewer launches are less work. */
        bool fewer = kg_times_launches(matrix->metric) && row->pair->match != KG_MATCH_REPLACED &&
                     row->calls[KG_CANDIDATE] < row->calls[KG_BASELINE];
        if (fewer || row->pair->match == KG_MATCH_REMOVED)
            vanished += had * (1 - (fewer ? row->calls[KG_CANDIDATE] / row->calls[KG_BASELINE] : 0));
    }
    bool replaced = added > table->settings->limits.added / 100 * before;
    if (before > 0 && 100 * (before - after) / before > table->settings->limits.improvement && !replaced &&
        vanished > VANISHED_PART * (before - after))
        return (kg_why){KG_REASON_WORK_VANISHED, 100 * vanished / before};
    return (kg_why){0};
}

static double launches_of(const kg_run *run, size_t pair) {
    double calls = 0;
    KG_EACH_KERNEL(kernel, run, pair) {
        calls += (double)run->profile->catalog.kernels.items[kernel].calls;
    }
    return calls;
}

static uint32_t pair_at(const kg_run *run, size_t place) {
    return run->pair_of[run->profile->series.items[run->profile->order.items[place]].kernel];
}

static bool starts_alike(const kg_run *whole, const kg_run *part) {
    size_t count = part->profile->order.count;
    if (!count || count > whole->profile->order.count)
        return false;
    for (size_t place = 0; place < count; place++)
        if (pair_at(whole, place) != pair_at(part, place))
            return false;
    return true;
}

/* The launches in the run's steps, for one step. */
static double launches_a_step(const kg_run *run, size_t pair) {
    double calls = 0, steps = 0;
    KG_EACH_KERNEL(kernel, run, pair) {
        KG_EACH_SERIES(series, run, kernel) {
            KG_EACH (cell, series->cells)
                calls += cell->step ? (double)cell->calls : 0;
        }
    }
    KG_EACH (step, run->profile->steps)
        steps += (double)step->count;
    return calls / steps;
}

/* A loop that ran fewer times lacks as many steps of each kernel. One that was cut lacks one more of some, or
 * what came after it. An optimisation takes the same from every step, and leaves the others alone. */
static bool ends_inside_the_loop(const kg_matrix *matrix, const kg_run *whole, const kg_run *part) {
    double fewest = INFINITY, most = 0;
    bool lacks_the_end = false;
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        if (!matrix->rows.items[pair].is_work)
            continue;
        double lost = launches_of(whole, pair) - launches_of(part, pair), each = launches_a_step(whole, pair);
        lacks_the_end |= each == 0 && lost > 0;
        if (each >= 1) {
            fewest = fmin(fewest, lost / each);
            most = fmax(most, lost / each);
        }
    }
    return most > 0 && most - fewest <= 1 && (most > fewest || lacks_the_end);
}

/* The share of the launches that `part` lacks, if it is the start of `whole`; else 0. */
static double lacking_share(const kg_matrix *matrix, const kg_run *whole, const kg_run *part) {
    double had = 0, has = 0;
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        if (!matrix->rows.items[pair].is_work)
            continue;
        if (launches_of(part, pair) > launches_of(whole, pair))
            return 0;
        had += launches_of(whole, pair);
        has += launches_of(part, pair);
    }
    bool prefix = has < had && (whole->profile->steps.count > 1 ? ends_inside_the_loop(matrix, whole, part)
                                                                : starts_alike(whole, part));
    return prefix ? 1 - has / had : 0;
}

/* A candidate run that is the start of every baseline run. Steps with a marked end say what is whole. */
static kg_why early_end(const kg_matrix *matrix) {
    size_t start = kg_candidate_start(matrix->columns);
    bool ends_known = matrix->marked && !matrix->runs.items[start].profile->steps_numbered;
    if (ends_known || !kg_times_launches(matrix->metric))
        return (kg_why){0};
    for (size_t at = start; at < matrix->runs.count; at++) {
        double lacking = 1;
        for (size_t whole = matrix->columns.history; whole < start && lacking > 0; whole++)
            lacking =
                fmin(lacking, lacking_share(matrix, &matrix->runs.items[whole], &matrix->runs.items[at]));
        if (lacking > 0)
            return (kg_why){KG_REASON_ENDS_EARLY, 100 * lacking};
    }
    return (kg_why){0};
}

kg_why kg_find_missing_work(const kg_check_table *table) {
    if (table->matrix.metric->of_suite || table->matrix.metric->relative ||
        !isfinite(table->settings->limits.improvement))
        return (kg_why){0};
    kg_why why = early_end(&table->matrix);
    why = why.reason ? why : vanished_work(table);
    return why.reason ? why : kg_find_uneven_loss(table);
}
