/* A kernel serves many layers, and both passes of training, so a row dilutes a regression in one of them.
 * Each module and phase that launches it equally often in all runs is therefore a slice of the row. */
#include <math.h>

#include "matrix/stages.h"

/* Only those that gained most can decide a verdict. */
enum { MOST_SLICES_A_ROW = 8 };

typedef struct {
    kg_str name;
    double calls, gain; /* for a step: the reference's, and the candidate's time beyond the baseline's */
    double run_calls;
    size_t runs; /* that launch it as often */
} tally;

typedef KG_VEC(tally) tallies;

static kg_str slice_name(const kg_run *run, const kg_series *series, bool by_phase) {
    return kg_text_at(&run->profile->catalog, by_phase ? series->phase : series->module);
}

static void tally_row(const kg_matrix *matrix, size_t at, size_t pair, bool by_phase, kg_intern *names,
                      tallies *all) {
    const kg_run *run = &matrix->runs.items[at];
    int side = kg_side_of(matrix, at);
    double weight = (side == KG_CANDIDATE ? 1 : -1) / (double)kg_runs_on(matrix, side) / run->all_steps;
    KG_EACH_KERNEL(kernel, run, pair) {
        KG_EACH_SERIES(series, run, kernel) {
            kg_str name = slice_name(run, series, by_phase);
            uint32_t id = kg_intern_add(names, name);
            if (id >= all->count)
                KG_PUSH(*all, (tally){name});
            all->items[id].run_calls += (double)series->calls / run->all_steps;
            all->items[id].gain += weight * series->total;
        }
    }
}

static int most_gain_first(const void *left, const void *right) {
    const tally *a = left, *b = right;
    return a->gain != b->gain ? KG_ORDER(b->gain, a->gain) : kg_str_compare(a->name, b->name);
}

static void add_slices(kg_matrix *matrix, size_t whole, bool by_phase) {
    kg_intern names = {0};
    tallies all = {0};
    KG_EACH_COMPARED (at, matrix) {
        for (size_t pair = whole == KG_ALL_WORK ? 0 : whole; pair < matrix->pairs.count && pair <= whole;
             pair++)
            if (matrix->rows.items[pair].is_work)
                tally_row(matrix, at, pair, by_phase, &names, &all);
        KG_EACH (each, all) {
            each->calls = at == matrix->columns.history ? each->run_calls : each->calls;
            each->runs += each->calls > 0 && kg_same_calls(each->calls, each->run_calls);
            each->run_calls = 0;
        }
    }
    KG_SORT(all, most_gain_first);
    size_t added = 0;
    for (size_t i = 0; all.count > 1 && i < all.count; i++) {
        const tally *each = &all.items[i];
        if (!each->name.len || each->runs != matrix->runs.count - matrix->columns.history)
            continue;
        matrix->slice_count++;
        if (each->gain > 0 && added++ < MOST_SLICES_A_ROW)
            KG_PUSH(matrix->slices,
                    (kg_slice){whole,
                               by_phase,
                               each->name,
                               {whole == KG_ALL_WORK ? NULL : &matrix->pairs.items[whole], matrix->metric}});
    }
    KG_FREE(all);
    kg_intern_free(&names);
}

/* A host's load hits a few operators at a time, which would look like a slow layer. */
void kg_find_slices(kg_matrix *matrix) {
    if (!matrix->columns.baseline || matrix->metric->varies != KG_VARIES_DEVICE)
        return;
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        add_slices(matrix, pair, true);
        add_slices(matrix, pair, false);
    }
    add_slices(matrix, KG_ALL_WORK, true);
}

/* Older runs that do not name it stay empty. */
void kg_mark_slice(const kg_matrix *matrix, const kg_slice *slice, size_t pair, bool *const *marks) {
    for (size_t at = 0; at < matrix->runs.count; at++) {
        const kg_run *run = &matrix->runs.items[at];
        KG_EACH_KERNEL(kernel, run, pair) {
            KG_EACH_SERIES(series, run, kernel) {
                marks[at][series - run->profile->series.items] =
                    kg_str_equal(slice_name(run, series, slice->by_phase), slice->name);
            }
        }
    }
}

size_t kg_first_slice(const kg_matrix *matrix, size_t whole) {
    size_t low = 0, high = matrix->slices.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (matrix->slices.items[middle].whole < whole)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
