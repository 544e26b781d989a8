#include "analysis/steps.h"

#include <math.h>

static const kg_direction directions[] = {KG_COPY_TO_DEVICE, KG_COPY_TO_HOST, KG_COPY_ON_DEVICE, KG_COPY_FILL,
                                          KG_COPY_OTHER};

kg_step_figures kg_figures_of_step(const kg_profile *profile, const kg_step *step) {
    double count = step == &profile->whole ? 1 : (double)KG_MAX(step->count, 1);
    const int64_t times[] = {step->wall,    step->busy,          KG_MAX(step->wall - step->busy, 0),
                             step->compute, step->communication, step->communication_overlap,
                             step->copy,    step->copy_overlap};
    kg_step_figures found;
    for (size_t i = 0; i < KG_STEP_FIRST_DIRECTION; i++)
        found.of[i] = (i == KG_STEP_WALL ? step->wall : profile->whole.busy) ? (double)times[i] / count : NAN;
    for (size_t i = 0; i < KG_STEP_DIRECTIONS; i++) {
        double time = (double)step->copy_time[directions[i]], bytes = (double)step->copy_bytes[directions[i]];
        found.of[KG_STEP_FIRST_DIRECTION + 2 * i] = time / count;
        found.of[KG_STEP_FIRST_DIRECTION + 2 * i + 1] = time > 0 && bytes == 0 ? NAN : bytes / count;
    }
    return found;
}

bool kg_has_step_figures(const kg_runs *runs) {
    const kg_profile *profile = runs->profiles.items[0];
    bool has_copies = false;
    for (size_t i = 0; i < KG_STEP_DIRECTIONS; i++)
        has_copies |= profile->whole.copy_time[i] > 0;
    return has_copies || profile->whole.busy || (profile->steps.count && profile->steps.items[0].wall);
}

static int by_wall(const void *left, const void *right) {
    const kg_step_figures *a = left, *b = right;
    for (size_t i = 0; i < KG_STEP_FIGURES; i++)
        if (KG_ORDER(fmax(a->of[i], 0), fmax(b->of[i], 0)))
            return KG_ORDER(fmax(a->of[i], 0), fmax(b->of[i], 0));
    return 0;
}

kg_step_figures kg_typical_step(const kg_runs *runs, bool by_step) {
    KG_VEC(kg_step_figures) all = {0};
    KG_EACH (profile, runs->profiles) {
        if (!by_step)
            KG_PUSH(all, kg_figures_of_step(*profile, &(*profile)->whole));
        for (size_t i = 0; by_step && i < (*profile)->steps.count; i++)
            KG_PUSH(all, kg_figures_of_step(*profile, &(*profile)->steps.items[i]));
    }
    KG_SORT(all, by_wall);
    size_t trimmed = by_step ? (all.count + 1) / 4 : 0;
    kg_step_figures mean = {{0}};
    for (size_t i = trimmed; i < all.count - trimmed; i++)
        for (size_t figure = 0; figure < KG_STEP_FIGURES; figure++)
            mean.of[figure] += all.items[i].of[figure] / (double)(all.count - 2 * trimmed);
    KG_FREE(all);
    return mean;
}
