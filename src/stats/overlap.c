/* Runs are held against those within about 20% of them, and a permutation test gives the interval. Only
 * runs in turns are judged this way, since only they give both sides the same chance of a slow spell. */
#include "stats/overlap.h"

#include <math.h>

#define NEAR 0.2 /* runs much further apart than this say little about each other */
#define SETTLED 1e-4
/* The means' standard errors that the two estimates may differ by. Past that, only some runs changed. */
#define AGREEMENT 2
/* The work grows with the square of the rounds, so only the last ones count. */
enum { MOST_ROUNDS = 200, MOST_ITERATIONS = 50, STEPS = 16 };

static double nearness(double distance) {
    double spread = 1 + distance * distance / (NEAR * NEAR);
    return 1 / (spread * spread);
}

/* Climbs from `shift` to the nearest peak among the differences of all pairs of runs. */
static double best_shift(kg_turns turns, double shift) {
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double pull = 0, weight = 0;
        for (size_t i = 0; i < turns.rounds; i++)
            for (size_t j = 0; j < turns.rounds; j++) {
                double distance = turns.after[i] - shift - turns.before[j];
                pull += distance * nearness(distance);
                weight += nearness(distance);
            }
        shift += pull / weight;
        if (fabs(pull / weight) < SETTLED)
            break;
    }
    return shift;
}

/* How far a run lies above those near it, of either side. */
static double standing(kg_turns turns, double shift, double run) {
    double sum = 0;
    for (size_t i = 0; i < turns.rounds; i++) {
        double first = run - turns.before[i], second = run - (turns.after[i] - shift);
        sum += first * nearness(first) + second * nearness(second);
    }
    return sum;
}

/* In deviations, how much the later side stands above the other once `shift` is taken off it. If the shift is
 * right, any sharing out of the standings between the sides is as likely as this one. */
static double excess(kg_turns turns, double shift) {
    double lead = 0, squares = 0, runs = 2 * (double)turns.rounds;
    for (size_t i = 0; i < turns.rounds; i++) {
        double before = standing(turns, shift, turns.before[i]);
        double after = standing(turns, shift, turns.after[i] - shift);
        lead += after - before;
        squares += after * after + before * before;
    }
    return squares > 0 ? lead / sqrt(squares * runs / (runs - 1)) : 0;
}

/* The first shift on the way from `inside` to `end` that the test rejects, or NAN. */
static double find_edge(kg_turns turns, double z, double inside, double end) {
    double step = (end - inside) / STEPS, sign = step > 0 ? -1 : 1;
    for (int taken = 0; taken < STEPS; taken++) {
        double outside = inside + step;
        if (sign * excess(turns, outside) >= z) {
            while (fabs(outside - inside) > 10 * SETTLED) {
                double middle = (inside + outside) / 2;
                *(sign * excess(turns, middle) >= z ? &outside : &inside) = middle;
            }
            return outside;
        }
        inside = outside;
    }
    return NAN;
}

bool kg_overlap_interval(kg_turns turns, double z, kg_interval rough, kg_interval *found) {
    size_t early = turns.rounds > MOST_ROUNDS ? turns.rounds - MOST_ROUNDS : 0;
    turns = (kg_turns){turns.before + early, turns.after + early, turns.rounds - early};
    double mean = (rough.low + rough.high) / 2, margin = rough.high - mean;
    /* Even two sides that lie wholly apart show no more than this. */
    if (2 * (double)turns.rounds - 1 <= z * z || !isfinite(margin))
        return false;
    double shift = best_shift(turns, mean), reach = fmin(margin, 2 * NEAR);
    if (fabs(shift - mean) > AGREEMENT * margin / z)
        return false;
    *found =
        (kg_interval){find_edge(turns, z, shift, shift - reach), find_edge(turns, z, shift, shift + reach)};
    if (isnan(found->low) || isnan(found->high))
        return false;
    /* One side's slow runs may by luck outnumber the other's, and make a false peak. A true change also shows
     * with no shift at all. */
    return found->low > 0 ? excess(turns, 0) >= z : found->high >= 0 || excess(turns, 0) <= -z;
}
