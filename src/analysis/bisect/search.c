/* Every commit keeps a chance of being the first bad one, and the next run goes where the doubt is
 * largest. If the answer and its parent twice refute it, the machine may have changed, and the search
 * starts over. A slowdown of which no commit has a third is gradual. */
#include "analysis/bisect/search.h"

#include <math.h>

#include "stats/noisy_search.h"

/* The search ends when no commit's side is in more doubt than the first; the test in turns then catches most
 * of what is wrong. A commit is run again while its doubt is over the second, which saves a build. */
#define SETTLED_DOUBT 0.04
#define OPEN_DOUBT 0.15
/* Wald's bound on the log likelihood ratio: wrong about once in 30. */
#define CLEAR_EVIDENCE 3.4
#define LEAST_REFIT 0.5
#define LEAST_PART_OF_STEP (1.0 / 3)
enum { LEAST_ROUNDS = 2, REFUTATIONS_TO_START_OVER = 2, MOST_REFUTATIONS = 4 };

typedef struct {
    kg_search *search;
    kg_suspect **commits;
    size_t low, high;    /* the part of the line that is searched */
    kg_readings *places; /* these two are by place in the line */
    double *changed_by;
} line_search;

static bool is_skipped(const kg_suspect *commit) {
    return commit->verdict == KG_COMMIT_SKIPPED;
}

kg_status kg_test_for_step(const kg_search *search, kg_suspect *before, kg_suspect *after, bool *has_step,
                           size_t *rounds, kg_error *err) {
    double evidence = 0;
    *has_step = false;
    for (*rounds = 0;
         *rounds < search->most_runs && (*rounds < LEAST_ROUNDS || fabs(evidence) < CLEAR_EVIDENCE);
         ++*rounds) {
        kg_suspect *turns[] = {*rounds % 2 ? after : before, *rounds % 2 ? before : after};
        for (size_t i = 0; i < KG_COUNT(turns); i++) {
            if (!is_skipped(turns[i]))
                KG_TRY(search->measure(search->context, turns[i], 0, err));
            if (is_skipped(turns[i]))
                return KG_OK;
        }
        evidence +=
            kg_step_evidence(KG_LAST(after->values) - KG_LAST(before->values), search->step, search->noise);
    }
    *has_step = evidence > 0;
    return KG_OK;
}

static void read_places(line_search *self) {
    for (size_t i = self->low; i <= self->high; i++) {
        const kg_suspect *commit = self->commits[i];
        size_t count = commit->values.count - commit->outdated;
        self->places[i] = (kg_readings){count ? commit->values.items + commit->outdated : NULL, count};
    }
}

static double level_at(const line_search *self, size_t first, size_t last) {
    return kg_level_of(self->places + first, last - first + 1, self->search->noise);
}

static void set_ends(line_search *self, size_t low, size_t high) {
    self->low = low;
    self->high = high;
    read_places(self);
    self->search->step = level_at(self, high, high) - level_at(self, low, low);
}

static void weigh(line_search *self) {
    kg_search *search = self->search;
    size_t count = self->high - self->low + 1;
    read_places(self);
    search->noise = kg_reading_noise(self->places + self->low, count, search->step);
    kg_weigh_places(self->places + self->low, count, search->noise, self->changed_by + self->low);
}

static double doubt_at(const line_search *self, size_t place) {
    bool is_inner = place > self->low && place < self->high;
    return is_inner && !is_skipped(self->commits[place])
               ? fmin(self->changed_by[place], 1 - self->changed_by[place])
               : 0;
}

static size_t choose_place(const line_search *self, size_t last) {
    if (doubt_at(self, last) > OPEN_DOUBT)
        return last;
    size_t best = self->low;
    for (size_t i = self->low; i < self->high; i++)
        best = doubt_at(self, i) > doubt_at(self, best) ? i : best;
    return best;
}

static size_t count_left(const line_search *self) {
    size_t left = 1;
    for (size_t i = self->low; i < self->high; i++)
        left += doubt_at(self, i) > SETTLED_DOUBT;
    return left;
}

/* Several times what tells the two levels apart. A commit that is still in doubt then lies between them. */
static size_t ample_runs(const kg_search *search) {
    return (size_t)fmin(6 + 100 * pow(search->noise / search->step, 2), (double)search->most_runs);
}

/* Follows the larger part of a slowdown that came in more than one step. False when that is too small. */
static bool narrow_to_part(line_search *self, size_t middle, double whole_step) {
    double level = level_at(self, middle, middle);
    double early = (level - level_at(self, self->low, self->low)) / whole_step;
    double late = (level_at(self, self->high, self->high) - level) / whole_step;
    if (fmax(early, late) < LEAST_PART_OF_STEP)
        return false;
    set_ends(self, early > late ? self->low : middle, early > late ? middle : self->high);
    return true;
}

/* Until no commit that can be measured is in doubt. */
static kg_status locate(line_search *self, double whole_step, kg_bracket *bracket, kg_error *err) {
    kg_search *search = self->search;
    for (size_t place = self->low;;) {
        weigh(self);
        place = choose_place(self, place);
        if (doubt_at(self, place) <= SETTLED_DOUBT)
            break;
        if (self->places[place].count < ample_runs(search)) {
            KG_TRY(search->measure(search->context, self->commits[place], count_left(self), err));
        } else if (!narrow_to_part(self, place, whole_step)) {
            *bracket = (kg_bracket){KG_GRADUAL, self->low, self->high};
            return KG_OK;
        }
    }
    *bracket = (kg_bracket){KG_NARROWED, self->low, self->high};
    for (size_t i = self->low + 1; i < self->high && bracket->after == self->high; i++)
        if (!is_skipped(self->commits[i]))
            *(self->changed_by[i] > 0.5 ? &bracket->after : &bracket->before) = i;
    return KG_OK;
}

/* After a lasting change of the machine's speed, the old values would mislead for ever. */
static kg_status start_over(line_search *self, size_t count, bool *differ, kg_error *err) {
    for (size_t i = 0; i < count; i++)
        self->commits[i]->outdated = self->commits[i]->values.count;
    size_t rounds;
    self->search->step *= LEAST_REFIT; /* any clear difference will do */
    KG_TRY(kg_test_for_step(self->search, self->commits[0], self->commits[count - 1], differ, &rounds, err));
    if (*differ)
        set_ends(self, 0, count - 1);
    return KG_OK;
}

static kg_status search_places(line_search *self, size_t count, kg_bracket *bracket, kg_error *err) {
    kg_search *search = self->search;
    set_ends(self, 0, count - 1);
    double whole_step = search->step;
    bool differ = true;
    for (int refutations = 1; differ && refutations <= MOST_REFUTATIONS; refutations++) {
        KG_TRY(locate(self, whole_step, bracket, err));
        if (bracket->outcome == KG_GRADUAL)
            return KG_OK;
        /* The ends stopped being measured when they looked far apart, so they overstate the step. */
        double fitted =
            level_at(self, bracket->after, self->high) - level_at(self, self->low, bracket->before);
        search->step *= fmin(fmax(fitted / search->step, LEAST_REFIT), 1);
        bool confirmed;
        KG_TRY(kg_test_for_step(search, self->commits[bracket->before], self->commits[bracket->after],
                                &confirmed, &bracket->rounds, err));
        if (confirmed)
            return KG_OK;
        if (refutations == REFUTATIONS_TO_START_OVER)
            KG_TRY(start_over(self, count, &differ, err));
    }
    *bracket = (kg_bracket){KG_UNSTEADY, 0, count - 1};
    return KG_OK;
}

kg_status kg_search_line(kg_search *search, const kg_suspects *line, kg_bracket *bracket, kg_error *err) {
    line_search self = {search, line->items, .high = line->count - 1,
                        .places = KG_NEW(kg_readings, line->count),
                        .changed_by = KG_NEW(double, line->count)};
    read_places(&self);
    double rough_step = KG_LAST(KG_LAST(*line)->values) - KG_LAST(line->items[0]->values);
    search->noise = fmax(kg_reading_noise(self.places, line->count, rough_step), 1e-9);
    kg_status status = search_places(&self, line->count, bracket, err);
    /* By its place; between the ends of the bracket, by the likelier side. */
    for (size_t i = 0; i < line->count && !status; i++) {
        kg_suspect *commit = line->items[i];
        bool is_inner = i > bracket->before && i < bracket->after;
        if (!is_skipped(commit))
            commit->verdict =
                (is_inner ? self.changed_by[i] > 0.5 : i >= bracket->after) ? KG_COMMIT_BAD : KG_COMMIT_GOOD;
    }
    free(self.places);
    free(self.changed_by);
    return status;
}
