#include "matrix/phases.h"

#include <math.h>

#include "base/limits.h"
#include "ingest/digest/series.h"
#include "ingest/digest/step_figures.h"
#include "model/sizes.h"

#define SAME_SIZE 0.02
#define SAME_POOL 0.25 /* pools of one size differ by a step or two */

static kg_str phase_of(const kg_profile *run, const kg_step *step) {
    return kg_text_at(&run->catalog, step->phase);
}

void kg_add_phases(kg_intern *phases, const kg_profile *run) {
    KG_EACH (step, run->steps)
        if (step->phase)
            kg_intern_add(phases, phase_of(run, step));
}

/* An unknown size may be any. */
static bool is_near(double a, double b, double share) {
    return a == 0 || b == 0 || fabs(a - b) <= share * fmax(a, b);
}

static bool is_like(const kg_profile *run, const kg_step *step, kg_str phase, const kg_step *wanted) {
    return kg_str_equal(phase_of(run, step), phase) && is_near(step->batch, wanted->batch, SAME_SIZE) &&
           is_near(step->tokens, wanted->tokens, SAME_SIZE);
}

/* The index of the first like step that has no number yet, or the count of steps. */
static size_t next_like(const kg_profile *run, const uint32_t *numbers, kg_str phase, const kg_step *wanted,
                        bool any_pool) {
    size_t at = 0;
    while (at < run->steps.count &&
           (numbers[at + 1] || !is_like(run, &run->steps.items[at], phase, wanted) ||
            !(any_pool || is_near((double)run->steps.items[at].count, (double)wanted->count, SAME_POOL))))
        at++;
    return at;
}

static kg_like_steps match_steps(const kg_profile *const *runs, size_t count, kg_str phase, bool any_pool) {
    kg_like_steps like = {phase, .one_size = true};
    uint32_t(*taken)[KG_MAX_STEPS + 1] = kg_alloc(count, sizeof *taken);
    size_t *found = KG_NEW(size_t, count);
    KG_EACH (step, runs[0]->steps) {
        bool everywhere = kg_str_equal(phase_of(runs[0], step), phase);
        for (size_t i = 1; everywhere && i < count; i++)
            everywhere =
                (found[i] = next_like(runs[i], taken[i], phase, step, any_pool)) < runs[i]->steps.count;
        if (!everywhere)
            continue;
        for (size_t i = 1; i < count; i++)
            taken[i][found[i] + 1] = 1;
        KG_PUSH(like.steps, *step);
        like.one_size &= is_like(runs[0], step, phase, like.steps.items);
    }
    free(found);
    free(taken);
    return like;
}

static kg_str main_phase(const kg_profile *run) {
    kg_str phase = KG_STR("");
    uint64_t most = 0;
    KG_EACH (step, run->steps) {
        uint64_t count = 0;
        KG_EACH (other, run->steps)
            count += other->phase == step->phase ? other->count : 0;
        if (step->phase && count > most) {
            most = count;
            phase = phase_of(run, step);
        }
    }
    return phase;
}

kg_like_steps kg_find_like_steps(const kg_profile *const *runs, size_t count, kg_str phase) {
    kg_like_steps like = match_steps(runs, count, phase, true);
    if (!like.one_size) {
        KG_FREE(like.steps);
        like = match_steps(runs, count, phase, false);
    }
    like.is_main = kg_str_equal(main_phase(runs[0]), phase);
    return like;
}

/* Gives the kept steps their new numbers, and returns whether the run has all that are wanted. */
static bool number_steps(const kg_profile *run, const kg_like_steps *like, uint32_t *numbers) {
    for (uint32_t kept = 0; like->one_size || kept < like->steps.count; kept++) {
        size_t at = next_like(run, numbers, like->phase, &like->steps.items[like->one_size ? 0 : kept],
                              like->one_size);
        if (at == run->steps.count)
            return like->one_size && kept;
        numbers[at + 1] = kept + 1;
    }
    return true;
}

static int by_step(const void *left, const void *right) {
    return KG_ORDER(((const kg_cell *)left)->step, ((const kg_cell *)right)->step);
}

/* Without `numbers`, a plain copy. */
static kg_series series_in_steps(const kg_series *from, const uint32_t *numbers) {
    kg_series series = {from->kernel, from->shape,  from->op,  from->phase,
                        from->module, from->inputs, from->site};
    kg_series_merge(&series, from);
    if (!numbers)
        return series;
    series.samples.count = series.longest.count = series.cells.count = series.calls = 0;
    series.total = 0;
    KG_EACH (cell, from->cells)
        if (numbers[cell->step]) {
            KG_PUSH(series.cells, (kg_cell){numbers[cell->step], cell->calls, cell->total});
            series.calls += cell->calls;
            series.total += (double)cell->total;
        }
    KG_SORT(series.cells, by_step);
    KG_EACH (sample, from->samples)
        if (numbers[sample->step])
            KG_PUSH(series.samples, (kg_sample){sample->duration, numbers[sample->step]});
    KG_EACH (sample, from->longest)
        if (numbers[sample->step])
            KG_PUSH(series.longest, (kg_sample){sample->duration, numbers[sample->step]});
    if (series.calls == from->calls)
        return series;
    int64_t least_of_longest = from->longest.count ? KG_LAST(from->longest).duration : INT64_MAX;
    KG_EACH (sample, series.samples)
        if (sample->duration < least_of_longest)
            kg_series_offer_longest(&series, *sample);
    series.median = series.least = series.most = series.deviation = 0;
    kg_series_take_median(&series);
    return series;
}

/* `phase` keeps the series whose launches were all impossible, and so have no cells. */
static void copy_series(kg_profile *into, const kg_profile *run, const uint32_t *numbers, uint32_t phase,
                        bool with_stepless) {
    bool *in_steps = KG_NEW(bool, run->catalog.kernels.count);
    KG_EACH (series, run->series)
        in_steps[series->kernel] |= series->phase || (series->cells.count && KG_LAST(series->cells).step);
    uint32_t *ids = KG_NEW(uint32_t, run->series.count);
    for (size_t id = 0; id < run->series.count; id++) {
        const kg_series *from = &run->series.items[id];
        ids[id] = KG_NO_ID;
        bool stepless = with_stepless && !in_steps[from->kernel];
        if (numbers && from->phase != phase && !stepless)
            continue;
        kg_series series = series_in_steps(from, stepless ? NULL : numbers);
        if (series.calls || !from->calls) {
            ids[id] = (uint32_t)into->series.count;
            KG_PUSH(into->series, series);
        } else {
            KG_FREE(series.samples);
            KG_FREE(series.longest);
            KG_FREE(series.cells);
        }
    }
    KG_EACH (id, run->order)
        if (ids[*id] != KG_NO_ID)
            KG_PUSH(into->order, ids[*id]);
    free(ids);
    free(in_steps);
}

static kg_profile *copy_all_but_the_work(const kg_profile *run) {
    kg_profile *copy = kg_profile_new(&run->origin);
    kg_id_map same_ids;
    kg_catalog_merge(&copy->catalog, &run->catalog, &same_ids);
    kg_id_map_free(&same_ids);
    KG_EACH (rank, run->ranks)
        KG_PUSH(copy->ranks, *rank);
    copy->step_source = run->step_source;
    copy->waits_removed = run->waits_removed;
    copy->scope = kg_arena_copy(&copy->catalog.arena, run->scope);
    copy->ledger = run->ledger;
    return copy;
}

kg_profile *kg_copy_profile(const kg_profile *run) {
    kg_profile *copy = copy_all_but_the_work(run);
    KG_EACH (step, run->steps)
        KG_PUSH(copy->steps, *step);
    copy->whole = run->whole;
    copy_series(copy, run, NULL, 0, false);
    return copy;
}

/* API calls and waits are known only for the whole run, so each step is given an equal share. */
static void count_again(kg_profile *part, double share) {
    KG_EACH (kernel, part->catalog.kernels) {
        double kept = kernel->kind == KG_KIND_API ? share : 0;
        kernel->calls = (uint64_t)round((double)kernel->calls * kept);
        kernel->total = (int64_t)((double)KG_MIN(kernel->total, KG_MAX_TIME_NS) * kept);
    }
    KG_EACH (series, part->series)
        kg_kernel_add(&part->catalog.kernels.items[series->kernel], series->calls + series->impossible_calls,
                      (int64_t)fmin(series->total, (double)KG_MAX_TIME_NS));
    KG_EACH (rank, part->ranks)
        rank->awaited = (int64_t)((double)rank->awaited * share);
    part->whole.count = 1;
    KG_EACH (step, part->steps)
        kg_step_add(&part->whole, step);
}

kg_profile *kg_keep_like_steps(const kg_profile *run, const kg_like_steps *like) {
    uint32_t numbers[KG_MAX_STEPS + 1] = {0};
    if (!like->steps.count || !number_steps(run, like, numbers))
        return NULL;
    kg_profile *part = copy_all_but_the_work(run);
    KG_RESERVE(part->steps, run->steps.count);
    uint32_t phase = 0;
    for (size_t at = 0; at < run->steps.count; at++)
        if (numbers[at + 1]) {
            part->steps.items[numbers[at + 1] - 1] = run->steps.items[at];
            part->steps.count++;
            phase = run->steps.items[at].phase;
        }
    copy_series(part, run, numbers, phase, like->is_main);
    count_again(part, kg_step_count(part) / kg_step_count(run));
    return part;
}

void kg_drop_figures(kg_profile *part) {
    part->catalog.figures.count = 0;
    kg_intern_free(&part->catalog.figure_ids);
}
