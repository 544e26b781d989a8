/* From a row's levels to its steps and creep, each weighed against the policy. */
#include "analysis/trend/stages.h"
#include "stats/creep.h"

/* Where a row has no limit, this tells a step that stands alone from one that is part of a creep. */
#define USUAL_LIMIT_PERCENT 5.0
/* A quiet machine has many real steps of a percent or two. They add to creep, and only those that come near
 * the limit are listed. */
#define LISTED_SHARE 0.8

typedef struct {
    const kg_trend_bounds *bounds;
    kg_trend_row *row;
    bool exact;
    double *to_come; /* by stretch: what the code has added since it began, on the levels' scale */
} weigher;

static double value_of(const weigher *w, double level) {
    return w->exact ? level : exp(level);
}

static double percent_between(double before, double after) {
    return before != 0 ? 100 * (after - before) / fabs(before) : copysign(INFINITY, after);
}

/* A rate that halves is as bad as a time that doubles. */
static double harm_percent(const weigher *w, double before, double after) {
    if (before == after)
        return 0;
    return w->bounds->better == KG_HIGHER_IS_BETTER ? percent_between(after, before)
                                                    : percent_between(before, after);
}

static kg_move move_of(const weigher *w, size_t from, size_t to, double before, double after) {
    kg_move move = {from, to, value_of(w, before), value_of(w, after), .source = KG_FROM_CODE};
    move.change_percent = percent_between(move.before, move.after);
    return move;
}

static size_t last_known(const kg_trend_row *row, size_t before) {
    while (before > 1 && isnan(row->values[before - 1]))
        before--;
    return before - 1;
}

static double size_percent(const kg_move *move) {
    return percent_between(fmin(move->before, move->after), fmax(move->before, move->after));
}

static size_t stretch_at(const kg_stretches *stretches, size_t point) {
    size_t low = 0, high = stretches->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (stretches->items[middle].to <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_sure(const weigher *w, const kg_move *move) {
    const kg_levels *levels = &w->row->levels;
    double size = fabs(log(move->after / move->before));
    if (w->exact)
        return true;
    if (move->is_creep)
        return size > w->bounds->creep_z * levels->noise *
                          fmin(sqrt(12 / (double)(move->to - move->from + 1)), M_SQRT2);
    return size >
           w->bounds->step_z *
               kg_step_error(levels, &levels->stretches.items[stretch_at(&levels->stretches, move->to)]);
}

/* `now` is where the code alone has taken the row since. */
static kg_move_standing weigh(const weigher *w, const kg_move *move, double now, double limit) {
    const kg_trend_bounds *bounds = w->bounds;
    if (size_percent(move) <= (isnan(limit) ? USUAL_LIMIT_PERCENT : limit) ||
        (bounds->floors && fabs(move->after - move->before) <= bounds->floors[move->from]))
        return KG_MOVE_SMALL;
    if (move->source != KG_FROM_CODE)
        return KG_MOVE_NOT_CODE;
    if (bounds->better != KG_BETTER_UNKNOWN && harm_percent(w, move->before, move->after) < 0)
        return KG_MOVE_BETTER;
    if (isnan(limit) || bounds->better == KG_BETTER_UNKNOWN)
        return KG_MOVE_NOT_JUDGED;
    if (!(harm_percent(w, move->before, now) > limit))
        return KG_MOVE_UNDONE;
    if (move->to < bounds->first_recent)
        return KG_MOVE_OLD;
    if (harm_percent(w, move->before, move->after) <= bounds->waived_percent)
        return KG_MOVE_WAIVED;
    return move->provisional ? KG_MOVE_PROVISIONAL : is_sure(w, move) ? KG_MOVE_FAILS : KG_MOVE_UNSURE;
}

/* A row that the newest runs lack has no level now, so nothing of it still stands. */
static double level_now(const weigher *w, const kg_move *move, size_t points) {
    const kg_stretches *stretches = &w->row->levels.stretches;
    if (kg_is_gone(w->row, points))
        return NAN;
    size_t at = stretch_at(stretches, move->from);
    const kg_stretch *start = &stretches->items[at];
    double since =
        w->to_come[at] - (move->is_creep ? kg_level_at(start, move->from) : start->last) + start->first;
    return w->exact ? move->before + since : move->before * exp(since);
}

static void add_steps(const weigher *w, const kg_point *points, kg_step_role *roles) {
    kg_trend_row *row = w->row;
    const kg_levels *levels = &row->levels;
    double limit = isnan(row->limit_percent) ? USUAL_LIMIT_PERCENT : row->limit_percent;
    for (size_t i = 1; i < levels->stretches.count; i++) {
        const kg_stretch *stretch = &levels->stretches.items[i];
        kg_move step =
            move_of(w, last_known(row, stretch->from), stretch->from, stretch[-1].last, stretch->first);
        step.provisional = levels->provisional && i + 1 == levels->stretches.count;
        kg_find_source(points, row, stretch, &step);
        roles[i] = step.source != KG_FROM_CODE ? KG_STEP_FOREIGN
                   : step.provisional          ? KG_STEP_ALONE
                                               : KG_STEP_ADDS;
        if (!w->exact && !kg_opens_with_step(levels, stretch, log1p(LISTED_SHARE * limit / 100)))
            continue;
        if (roles[i] == KG_STEP_ADDS && size_percent(&step) > limit)
            roles[i] = KG_STEP_ALONE;
        KG_PUSH(row->moves, step);
    }
}

/* An exact figure's steps are turned into logarithms for this. One from or to 0 already stands alone. */
static void add_creep(const weigher *w, const kg_step_role *roles) {
    const kg_stretches *stretches = &w->row->levels.stretches;
    kg_stretches logs = {0};
    KG_EACH (stretch, *stretches) {
        KG_PUSH(logs, *stretch);
        if (w->exact)
            KG_LAST(logs).first = KG_LAST(logs).last = stretch->first > 0 ? log(stretch->first) : 0;
    }
    kg_creeps found = kg_find_creep(&logs, roles);
    KG_EACH (creep, found) {
        double before =
            value_of(w, kg_level_at(&stretches->items[stretch_at(stretches, creep->from)], creep->from));
        KG_PUSH(w->row->moves,
                (kg_move){creep->from, creep->to, before, before * exp(creep->change),
                          100 * expm1(creep->change), .is_creep = true, .source = KG_FROM_CODE});
    }
    KG_FREE(found);
    KG_FREE(logs);
}

void kg_find_moves(const kg_point *points, size_t count, const kg_trend_bounds *bounds, bool exact,
                   kg_trend_row *row) {
    kg_stretches *stretches = &row->levels.stretches;
    if (!stretches->count)
        return;
    weigher w = {bounds, row, exact, KG_NEW(double, stretches->count)};
    kg_step_role *roles = KG_NEW(kg_step_role, stretches->count);
    add_steps(&w, points, roles);
    add_creep(&w, roles);
    double later = 0;
    for (size_t i = stretches->count; i-- > 0;) {
        const kg_stretch *stretch = &stretches->items[i];
        later = w.to_come[i] = later + stretch->last - stretch->first;
        later += i && roles[i] != KG_STEP_FOREIGN ? stretch->first - stretch[-1].last : 0;
    }
    KG_EACH (move, row->moves)
        move->standing = weigh(&w, move, level_now(&w, move, count),
                               move->is_creep ? bounds->creep_percent : row->limit_percent);
    KG_EACH (stretch, *stretches) {
        stretch->first = value_of(&w, stretch->first);
        stretch->last = value_of(&w, stretch->last);
    }
    free(roles);
    free(w.to_come);
}
