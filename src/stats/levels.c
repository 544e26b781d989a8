/* Steps are proposed by a penalised robust fit, and each must then pass a test that assumes nothing about
 * the shape of the noise. Evidence and costs are log-likelihoods throughout.
 *
 * A level needs three runs. A step stays if a rank test, or the rarity of such jumps in that row, gives
 * odds of 12 times the number of runs. A slope needs a rank correlation of three standard errors. */
#include "stats/levels.h"

#include <math.h>

#include "base/select.h"
#include "stats/ranks.h"

#define LEAST_NOISE 0.002
#define GAP_DEVIATIONS 0.954 /* the median distance between two normal values */
#define WITHIN_ONE_DEVIATION 0.6827
#define BEND 1.3 /* in deviations: a value's cost grows as a square up to here, and then evenly */
#define OUTLIER_COST 5.0
/* These two come on top of log(runs), which pays for the choice of a place. */
#define PROPOSAL_COST 1.0
#define STEP_EVIDENCE 2.5
#define SLOPE_Z 3.0
#define RARE_JUMP 0.2   /* of all gaps */
#define RANKED_RUNS 128 /* on either side of a step */
#define CLEAR_DEVIATIONS 1.5
#define MOST_HINGE 4 /* runs */
#define HINGE_COST 3.0
#define NEARLY_AS_FAR 0.75
#define FAR_DEVIATIONS 4
#define CELLS 4096
#define MOST_LEVELS 256

typedef struct {
    const double *values;
    size_t count;
    double noise;
    double *scratch;
} series;

static double cost_of(double deviations) {
    double distance = fabs(deviations), near = KG_MIN(distance, BEND);
    return KG_MIN(near * (distance - near / 2), OUTLIER_COST);
}

static double stretch_cost(const series *in, const kg_stretch *stretch) {
    double cost = 0;
    for (size_t i = stretch->from; i < stretch->to; i++)
        cost += cost_of((in->values[i] - kg_level_at(stretch, i)) / in->noise);
    return cost;
}

static double median_between(const series *in, size_t from, size_t to) {
    memcpy(in->scratch, in->values + from, (to - from) * sizeof(double));
    return kg_median(in->scratch, to - from);
}

static kg_stretch flat(const series *in, size_t from, size_t to) {
    double level = median_between(in, from, to);
    return (kg_stretch){from, to, level, level};
}

/* The median slope between values half the stretch apart. */
static kg_stretch sloped(const series *in, size_t from, size_t to) {
    size_t count = to - from, lag = (count + 1) / 2;
    const double *values = in->values + from;
    for (size_t i = 0; i + lag < count; i++)
        in->scratch[i] = values[i + lag] - values[i];
    double slope = kg_median(in->scratch, count - lag) / (double)lag;
    for (size_t i = 0; i < count; i++)
        in->scratch[i] = values[i] - slope * (double)i;
    double first = kg_median(in->scratch, count);
    return (kg_stretch){from, to, first, first + slope * (double)(count - 1)};
}

/* One value from each cell of a grid that is fine beside the noise. */
static size_t choose_levels(const series *in, double *levels) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < in->count; i++) {
        low = fmin(low, in->values[i]);
        high = fmax(high, in->values[i]);
    }
    double width = fmax(in->noise / 3, (high - low) / CELLS);
    for (;;) {
        bool taken[CELLS + 1] = {0};
        size_t count = 0, i = 0;
        for (; i < in->count && count < MOST_LEVELS; i++) {
            bool *cell = &taken[(size_t)((in->values[i] - low) / width)];
            if (!*cell)
                levels[count++] = in->values[i];
            *cell = true;
        }
        if (i == in->count)
            return count;
        width *= 2;
    }
}

/* The cheapest path through the levels, by Viterbi's algorithm. */
static kg_stretches propose(const series *in) {
    double levels[MOST_LEVELS], costs[MOST_LEVELS] = {0}, least = 0;
    size_t since[MOST_LEVELS] = {0}, level_count = choose_levels(in, levels);
    size_t *starts = KG_NEW(size_t, in->count);
    double step_cost = log((double)in->count) + PROPOSAL_COST, scale = 1 / in->noise;
    for (size_t i = 0; i < in->count; i++) {
        double by_step = least + step_cost;
        least = INFINITY;
        for (size_t level = 0; level < level_count; level++) {
            if (by_step < costs[level]) {
                costs[level] = by_step;
                since[level] = i;
            }
            costs[level] += cost_of((in->values[i] - levels[level]) * scale);
            if (costs[level] < least) {
                least = costs[level];
                starts[i] = since[level];
            }
        }
    }
    kg_stretches found = {0};
    for (size_t to = in->count; to; to = starts[to - 1])
        found.count++;
    KG_RESERVE(found, found.count + 1);
    for (size_t to = in->count, at = found.count; to; to = starts[to - 1])
        found.items[--at] = flat(in, starts[to - 1], to);
    free(starts);
    return found;
}

static size_t gaps_of_at_least(const series *in, double size) {
    size_t count = 0;
    for (size_t i = 1; i < in->count; i++)
        count += fabs(in->values[i] - in->values[i - 1]) >= size;
    return count;
}

/* Ranks cannot say much for a few runs. Those can still be certain, where the series hardly ever jumps so
 * far. */
static double evidence_of_jump(const series *in, const kg_stretch *before, const kg_stretch *after) {
    double size = after->first - before->last, middle = before->last + size / 2, agreeing[2] = {0, 0};
    for (size_t i = before->from; i < after->to; i++)
        agreeing[i >= after->from] += ((in->values[i] - middle) * size > 0) == (i >= after->from) ? 1 : -1;
    double others = fmax((double)gaps_of_at_least(in, fabs(size) / 2) - 1, 0);
    double chance = (others + 0.5) / (double)in->count;
    return chance < RARE_JUMP ? fmin(agreeing[0], agreeing[1]) * -log(chance) : 0;
}

static double evidence_of_step(const series *in, const kg_stretch *before) {
    const kg_stretch *after = before + 1;
    if (KG_MIN(before->to - before->from, after->to - after->from) < KG_LEAST_STRETCH)
        return 0;
    double jump = evidence_of_jump(in, before, after);
    if (jump > log((double)in->count) + STEP_EVIDENCE)
        return jump;
    size_t older = KG_MIN(before->to - before->from, RANKED_RUNS),
           newer = KG_MIN(after->to - after->from, RANKED_RUNS);
    double z = kg_shift_z(in->values + after->from - older, older + newer, older);
    return fmax(z * z / 2, jump);
}

static void drop(kg_stretches *all, size_t at, double *figures) {
    all->count--;
    memmove(all->items + at, all->items + at + 1, (all->count - at) * sizeof *all->items);
    memmove(figures + at, figures + at + 1, (all->count - at) * sizeof *figures);
}

static kg_stretch resized(const series *in, const kg_stretch *stretch, size_t from, size_t to) {
    if (stretch->first == stretch->last)
        return flat(in, from, to);
    return (kg_stretch){from, to, kg_level_at(stretch, from), kg_level_at(stretch, to - 1)};
}

/* Moves the border of two stretches to where it fits best, since they have changed. */
static void settle(const series *in, kg_stretch *before) {
    kg_stretch *after = before + 1;
    double cost = 0, least = INFINITY;
    size_t best = before->to;
    for (size_t i = before->from; i + 1 < after->to; i++) {
        cost += cost_of((in->values[i] - kg_level_at(before, i)) / in->noise) -
                cost_of((in->values[i] - kg_level_at(after, i)) / in->noise);
        if (cost < least || (cost == least && i + 1 == before->to)) {
            least = cost;
            best = i + 1;
        }
    }
    if (best != before->to) {
        *before = resized(in, before, before->from, best);
        *after = resized(in, after, best, after->to);
    }
}

/* The weakest first, because its neighbours gain runs by it. */
static void drop_doubtful_steps(const series *in, kg_stretches *all) {
    double *evidence = KG_NEW(double, all->count), enough = log((double)in->count) + STEP_EVIDENCE;
    for (size_t i = 0; i + 1 < all->count; i++)
        evidence[i] = evidence_of_step(in, &all->items[i]);
    while (all->count > 1) {
        size_t weakest = 0;
        for (size_t i = 1; i + 1 < all->count; i++)
            weakest = evidence[i] < evidence[weakest] ? i : weakest;
        if (evidence[weakest] >= enough)
            break;
        all->items[weakest + 1] = flat(in, all->items[weakest].from, all->items[weakest + 1].to);
        drop(all, weakest, evidence);
        for (size_t i = weakest ? weakest - 1 : 0; i <= weakest && i + 1 < all->count; i++)
            settle(in, &all->items[i]);
        for (size_t i = weakest > 2 ? weakest - 2 : 0; i <= weakest + 1 && i + 1 < all->count; i++)
            evidence[i] = evidence_of_step(in, &all->items[i]);
    }
    free(evidence);
}

static bool is_sloped(const series *in, const kg_stretch *line) {
    size_t count = line->to - line->from;
    /* Sorting is most of the work, and a rise under the mean's own error is sure to fail. */
    return fabs(line->last - line->first) * sqrt((double)count) > in->noise &&
           fabs(kg_trend_z(in->values + line->from, count)) > SLOPE_Z;
}

/* The runs around a step that lie between its two levels, clear of both. */
static kg_stretch passage_at(const series *in, const kg_stretch *before) {
    const kg_stretch *after = before + 1;
    double low = fmin(before->last, after->first) + CLEAR_DEVIATIONS * in->noise;
    double high = fmax(before->last, after->first) - CLEAR_DEVIATIONS * in->noise;
    size_t from = after->from, to = after->from;
    while (from > before->from + 1 && in->values[from - 1] > low && in->values[from - 1] < high)
        from--;
    while (to + 1 < after->to && in->values[to] > low && in->values[to] < high)
        to++;
    return (kg_stretch){from, to};
}

/* On a steep slope no level lasts long enough to be proposed, so its runs were taken for outliers. */
static void find_steep_slopes(const series *in, kg_stretches *all) {
    kg_stretches found = {0};
    for (size_t i = 0; i < all->count; i++) {
        kg_stretch *before = &all->items[i];
        kg_stretch line = i + 1 < all->count ? passage_at(in, before) : (kg_stretch){0};
        KG_PUSH(found, *before);
        if (line.to - line.from < KG_LEAST_STRETCH)
            continue;
        kg_stretch parts[] = {{line.from, before->to, before->last, before->last},
                              {before->to, line.to, before[1].first, before[1].first}};
        line = sloped(in, line.from, line.to);
        if (stretch_cost(in, &line) + log((double)in->count) >
            stretch_cost(in, parts) + stretch_cost(in, parts + 1))
            continue;
        KG_LAST(found) = flat(in, before->from, line.from);
        KG_PUSH(found, line);
        before[1] = flat(in, line.to, before[1].to);
    }
    KG_FREE(*all);
    *all = found;
}

typedef struct {
    kg_stretch last; /* of the cheapest way to cover the stretches up to here */
    size_t first;    /* the stretch where `last` begins */
    double cost;
} covering;

static covering cover_up_to(const series *in, const kg_stretches *all, size_t last, const covering *earlier) {
    double step_cost = log((double)in->count) / 2;
    covering best = {all->items[last], last, stretch_cost(in, &all->items[last])};
    kg_stretch line = sloped(in, best.last.from, best.last.to);
    if (is_sloped(in, &line) && stretch_cost(in, &line) < best.cost + step_cost)
        best = (covering){line, last, stretch_cost(in, &line)};
    best.cost += last ? earlier[last - 1].cost + step_cost : 0;
    for (size_t first = last; first-- > 0;) {
        line = sloped(in, all->items[first].from, line.to);
        double cost = stretch_cost(in, &line) + (first ? earlier[first - 1].cost + step_cost : 0);
        if (cost > best.cost + step_cost)
            break;
        if (cost < best.cost)
            best = (covering){line, first, cost};
    }
    return best;
}

/* A gentle slope is proposed as a flight of steps. Each flight that one line fits as well becomes that line.
 */
static void find_gentle_slopes(const series *in, kg_stretches *all) {
    covering *best = KG_NEW(covering, all->count);
    size_t kept = all->count;
    for (size_t last = 0; last < all->count; last++)
        best[last] = cover_up_to(in, all, last, best);
    for (size_t end = all->count; end; end = best[end - 1].first)
        all->items[--kept] = best[end - 1].last;
    all->count -= kept;
    for (size_t i = 0; i < all->count; i++)
        all->items[i] = all->items[kept + i];
    free(best);
    for (kg_stretch *before = all->items; before + 1 < all->items + all->count; before++)
        if (before->first != before->last || before[1].first != before[1].last)
            settle(in, before);
}

/* The cost of a line that is flat outside the stretch, over the runs of `whole`. */
static double hinged_cost(const series *in, const kg_stretch *whole, const kg_stretch *line) {
    return stretch_cost(in, &(kg_stretch){whole->from, line->from, line->first, line->first}) +
           stretch_cost(in, line) +
           stretch_cost(in, &(kg_stretch){line->to, whole->to, line->last, line->last});
}

/* A line also swallows a few level runs at its ends, and then overshoots them. */
static kg_stretch without_level_ends(const series *in, const kg_stretch *whole) {
    kg_stretch best = *whole;
    double least = stretch_cost(in, whole) - HINGE_COST;
    for (size_t head = 0; head <= MOST_HINGE; head++)
        for (size_t tail = 0; tail <= MOST_HINGE && 2 * (head + tail) < whole->to - whole->from; tail++) {
            kg_stretch line = head + tail ? sloped(in, whole->from + head, whole->to - tail) : *whole;
            double cost = hinged_cost(in, whole, &line);
            if (cost < least) {
                least = cost;
                best = line;
            }
        }
    return best;
}

static void hinge_slopes(const series *in, kg_stretches *all) {
    kg_stretches found = {0};
    KG_EACH (whole, *all) {
        /* Unless a run's rise shows above the noise, the overshoot does not either. */
        bool steep =
            fabs(whole->last - whole->first) * MOST_HINGE > in->noise * (double)(whole->to - whole->from);
        kg_stretch line = steep ? without_level_ends(in, whole) : *whole;
        if (line.from > whole->from)
            KG_PUSH(found, (kg_stretch){whole->from, line.from, line.first, line.first});
        KG_PUSH(found, line);
        if (line.to < whole->to)
            KG_PUSH(found, (kg_stretch){line.to, whole->to, line.last, line.last});
    }
    KG_FREE(*all);
    *all = found;
}

static double measure_noise(const series *in, const kg_stretches *all) {
    KG_EACH (stretch, *all)
        for (size_t i = stretch->from; i < stretch->to; i++)
            in->scratch[i] = fabs(in->values[i] - kg_level_at(stretch, i));
    return fmax(kg_quantile(in->scratch, in->count, WITHIN_ONE_DEVIATION), LEAST_NOISE);
}

/* Whether the series has strayed this far so seldom that it would hardly do so `in_a_row` times by chance. */
static bool is_rare(const series *in, const kg_stretches *all, double distance, size_t in_a_row) {
    size_t earlier = in->count - in_a_row;
    double strays = 0.5;
    KG_EACH (stretch, *all)
        for (size_t i = stretch->from; i < KG_MIN(stretch->to, earlier); i++)
            strays += (in->values[i] - kg_level_at(stretch, i)) / distance > NEARLY_AS_FAR;
    return pow(strays / (double)earlier, (double)in_a_row) < 1 / (double)earlier;
}

/* The last runs may be the start of a level that has too few runs to pass a test. */
static void split_off_newest(const series *in, kg_levels *levels) {
    kg_stretch *last = &KG_LAST(levels->stretches);
    size_t start = in->count;
    double side = in->values[start - 1] > last->last ? 1 : -1, far = FAR_DEVIATIONS * levels->noise;
    while (start > last->from + KG_LEAST_STRETCH &&
           side * (in->values[start - 1] - kg_level_at(last, start - 1)) > far)
        start--;
    if (start == in->count)
        return;
    kg_stretch newest = flat(in, start, in->count);
    if (!is_rare(in, &levels->stretches, newest.first - last->last, in->count - start))
        return;
    last->last = kg_level_at(last, start - 1);
    last->to = start;
    KG_PUSH(levels->stretches, newest);
    levels->provisional = true;
}

/* From the gaps between neighbours, so that steps do not count; nor does a slope that most gaps share. */
static double first_noise(const series *in) {
    size_t gaps = in->count - 1, rising = 0, falling = 0;
    for (size_t i = 0; i < gaps; i++) {
        in->scratch[i] = in->values[i + 1] - in->values[i];
        rising += in->scratch[i] > 0;
        falling += in->scratch[i] < 0;
    }
    double slope = 4 * KG_MAX(rising, falling) > 3 * gaps ? kg_median(in->scratch, gaps) : 0;
    for (size_t i = 0; i < gaps; i++)
        in->scratch[i] = fabs(in->scratch[i] - slope);
    return fmax(kg_median(in->scratch, gaps) / GAP_DEVIATIONS, LEAST_NOISE);
}

static kg_levels fit_noisy(const double *values, size_t count) {
    series in = {values, count, 0, KG_NEW(double, count)};
    in.noise = first_noise(&in);
    kg_levels levels = {propose(&in)};
    drop_doubtful_steps(&in, &levels.stretches);
    find_steep_slopes(&in, &levels.stretches);
    find_gentle_slopes(&in, &levels.stretches);
    hinge_slopes(&in, &levels.stretches);
    levels.noise = measure_noise(&in, &levels.stretches);
    const kg_stretch *newest = &KG_LAST(levels.stretches);
    levels.provisional = levels.stretches.count > 1 && count - newest->from < KG_LASTING_RUNS &&
                         newest->first != newest[-1].last;
    if (levels.stretches.count && !levels.provisional)
        split_off_newest(&in, &levels);
    free(in.scratch);
    return levels;
}

static kg_levels fit_exact(const double *values, size_t count) {
    kg_levels levels = {0};
    for (size_t i = 0; i < count; i++) {
        if (!i || values[i] != values[i - 1])
            KG_PUSH(levels.stretches, (kg_stretch){i, i, values[i], values[i]});
        KG_LAST(levels.stretches).to++;
    }
    return levels;
}

static kg_levels fit_known(const double *values, size_t count, kg_levels (*fit)(const double *, size_t)) {
    double *present = KG_NEW(double, count);
    size_t *runs = KG_NEW(size_t, count + 1), known = 0;
    for (size_t run = 0; run < count; run++)
        if (!isnan(values[run])) {
            present[known] = values[run];
            runs[known++] = run;
        }
    kg_levels levels = {0};
    if (known) {
        runs[known] = runs[known - 1] + 1;
        levels = fit(present, known);
    }
    KG_EACH (stretch, levels.stretches) {
        stretch->from = runs[stretch->from];
        stretch->to = runs[stretch->to];
    }
    free(present);
    free(runs);
    return levels;
}

kg_levels kg_fit_levels(const double *values, size_t count) {
    return fit_known(values, count, fit_noisy);
}

kg_levels kg_exact_levels(const double *values, size_t count) {
    return fit_known(values, count, fit_exact);
}

double kg_step_error(const kg_levels *levels, const kg_stretch *stretch) {
    const kg_stretch *before = stretch - 1;
    return levels->noise *
           sqrt(1 / (double)(before->to - before->from) + 1 / (double)(stretch->to - stretch->from));
}

bool kg_opens_with_step(const kg_levels *levels, const kg_stretch *stretch, double least) {
    if (stretch == levels->stretches.items || stretch->first == stretch[-1].last)
        return false;
    const kg_stretch *before = stretch - 1;
    double size = stretch->first - before->last;
    if (fabs(size) < 2 * levels->noise &&
        (size * (before->last - before->first) > 0 || size * (stretch->last - stretch->first) > 0))
        return false;
    return fabs(size) + 2 * kg_step_error(levels, stretch) >= least;
}
