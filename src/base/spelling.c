#include "base/spelling.h"

enum { LONGEST_WORD = 47 };

/* Insertions, deletions, changes and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(kg_str a, kg_str b) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.len; i++)
        for (size_t j = 0; j <= b.len; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + (kg_lower(a.data[i - 1]) != kg_lower(b.data[j - 1]));
                best = KG_MIN(best, KG_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = KG_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a.len][b.len];
}

void kg_spelling_offer(kg_spelling *spelling, const char *known) {
    kg_str word = spelling->word, candidate = kg_str_of(known);
    if (word.len > LONGEST_WORD || candidate.len > LONGEST_WORD)
        return;
    size_t distance = edit_distance(word, candidate);
    bool abbreviates = word.len >= 3 && kg_str_equal(word, kg_str_slice(candidate, 0, word.len));
    if (!abbreviates && distance > (KG_MAX(word.len, candidate.len) + 1) / 3)
        return;
    if (!spelling->best || distance < spelling->distance) {
        spelling->best = known;
        spelling->distance = distance;
    }
}
