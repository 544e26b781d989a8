#include "ingest/digest/fold.h"

#include "base/select.h"
#include "ingest/digest/step_figures.h"

#define CUT_OFF 0.75 /* of the usual launches */

/* For the step numbers 1 and up. */
static void mark_cut_off_ends(const kg_profile *profile, bool *cut_off) {
    double calls[KG_MAX_STEPS + 1] = {0};
    size_t last = profile->steps.count;
    KG_EACH (series, profile->series)
        KG_EACH (cell, series->cells)
            if (cell->step)
                calls[cell->step] += (double)cell->calls / (double)profile->steps.items[cell->step - 1].count;
    double at_start = calls[1], at_end = calls[last], least = CUT_OFF * kg_median(calls + 1, last);
    cut_off[1] = at_start < least;
    cut_off[last] = at_end < least;
}

static bool does_like_work(const kg_step *a, const kg_step *b) {
    return a->phase == b->phase && a->batch == b->batch && a->tokens == b->tokens;
}

/* Gives each step's new number. */
static void pool_steps(kg_profile *profile, uint64_t warmup, uint32_t *numbers) {
    bool cut_off[KG_MAX_STEPS + 1] = {0};
    mark_cut_off_ends(profile, cut_off);
    kg_step *steps = profile->steps.items;
    uint64_t all = 0, before = 0;
    KG_EACH (step, profile->steps)
        all += step->count;
    uint64_t early = warmup ? warmup : KG_MAX(all / 4, 1);
    uint32_t kept = 0;
    for (size_t number = 1; number <= profile->steps.count; number++) {
        kg_step step = steps[number - 1];
        bool ends_early_part = kept && before >= early && before - steps[kept - 1].count < early;
        if (kept && !ends_early_part && !cut_off[number] && !cut_off[number - 1] &&
            does_like_work(&steps[kept - 1], &step)) {
            kg_step_add(&steps[kept - 1], &step);
            steps[kept - 1].count += step.count;
        } else {
            steps[kept++] = step;
        }
        before += step.count;
        numbers[number] = kept;
    }
    profile->steps.count = kept;
}

/* A copy, since shrinking in place would leave holes too small for the next run's lists. */
#define KEEP_FIRST(vec, kept)                                                           \
    do {                                                                                \
        void *whole = (vec).items;                                                      \
        (vec).capacity = (vec).count = (kept);                                          \
        (vec).items = whole ? memcpy(kg_alloc((vec).count, sizeof *(vec).items), whole, \
                                     (vec).count * sizeof *(vec).items)                 \
                            : NULL;                                                     \
        free(whole);                                                                    \
    } while (0)

static void fold_series(kg_series *series, const uint32_t *numbers) {
    size_t kept = 0;
    KG_EACH (cell, series->cells) {
        kg_cell more = {numbers[cell->step], cell->calls, cell->total};
        if (!kept || series->cells.items[kept - 1].step != more.step) {
            series->cells.items[kept++] = more;
            continue;
        }
        series->cells.items[kept - 1].calls += more.calls;
        kg_add_time(&series->cells.items[kept - 1].total, more.total);
    }
    KEEP_FIRST(series->cells, kept);
    KEEP_FIRST(series->samples, KG_MIN(series->samples.count, 1));
    KG_EACH (sample, series->samples)
        sample->step = numbers[sample->step];
    KG_EACH (sample, series->longest)
        sample->step = numbers[sample->step];
}

void kg_fold_profile(kg_profile *profile, uint64_t warmup) {
    uint32_t numbers[KG_MAX_STEPS + 1] = {0};
    if (profile->steps.count)
        pool_steps(profile, warmup, numbers);
    KEEP_FIRST(profile->steps, profile->steps.count);
    KG_EACH (series, profile->series)
        fold_series(series, numbers);
    KG_EACH (launch, profile->collectives)
        launch->step = numbers[launch->step];
}
