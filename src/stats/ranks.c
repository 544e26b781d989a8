#include "stats/ranks.h"

#include <math.h>

#include "base/vec.h"

typedef struct {
    double value;
    size_t at;
} placed;

static int by_value(const void *left, const void *right) {
    return KG_ORDER(((const placed *)left)->value, ((const placed *)right)->value);
}

/* Centred, and scaled so that their squares sum to 1. Equal values share a rank. */
static double *rank_scores(const double *values, size_t count) {
    placed *sorted = KG_NEW(placed, count);
    double *scores = KG_NEW(double, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (placed){values[i], i};
    kg_sort(sorted, count, sizeof *sorted, by_value);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        double score = ((double)(first + end) - (double)count) / 2;
        for (size_t i = first; i < end; i++)
            scores[sorted[i].at] = score;
        squares += score * score * (double)(end - first);
    }
    for (size_t i = 0; i < count && squares > 0; i++)
        scores[i] /= sqrt(squares);
    free(sorted);
    return scores;
}

double kg_shift_z(const double *values, size_t count, size_t split) {
    double *scores = rank_scores(values, count), sum = 0, n = (double)count;
    for (size_t i = split; i < count; i++)
        sum += scores[i];
    free(scores);
    return sum * sqrt(n * (n - 1) / ((double)split * (double)(count - split)));
}

double kg_trend_z(const double *values, size_t count) {
    double *scores = rank_scores(values, count), sum = 0, n = (double)count;
    for (size_t i = 0; i < count; i++)
        sum += scores[i] * (double)i;
    free(scores);
    return sum * sqrt(12 / (n * (n + 1)));
}
