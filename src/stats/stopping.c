#include "stats/stopping.h"

#include <math.h>

#include "base/str.h"

/* An interval that allows for many rows and looks reaches three standard errors or more. What the rest of the
 * sample does to the estimate stays within two, 98 times in 100. */
#define ERRORS_IN_MARGIN 3.0
#define ERRORS_TO_COME 2.0

size_t kg_next_look(size_t size, size_t least, size_t most) {
    size_t next = KG_MAX(size + 1 + size / 4, least);
    return KG_MIN(next + next % 2, most);
}

unsigned kg_count_looks(size_t least, size_t most) {
    unsigned looks = 0;
    for (size_t size = 0; size < most; size = kg_next_look(size, least, most))
        looks++;
    return looks;
}

bool kg_may_yet_exceed(double estimate, double high, double limit, double done) {
    double margin = high - estimate;
    double may_reach = estimate + ERRORS_TO_COME * margin / ERRORS_IN_MARGIN * sqrt(1 - done);
    return !(may_reach < fmax(limit, margin * sqrt(done)));
}
