/* Pairs as one line that a test can read. */
#ifndef KG_TESTS_PAIR_TEXT_H
#define KG_TESTS_PAIR_TEXT_H

#include "match/pairing.h"
#include "support/sketch.h"

/* Expects the pairs that are not exact: "a=b" renamed, "a+b>c" replaced, ">c" added and "a>" removed,
 * separated by " | ". The first one's reason must hold `reason`, if that is given. Frees the runs. */
void assert_pairs_of_runs(kg_runs runs[KG_SIDES], const kg_pairing_rules *rules, const char *expected,
                          const char *reason);
/* The same for one run of four steps a side. */
void assert_pairs(const sketched *baseline, const sketched *candidate, const char *expected,
                  const char *reason);

#endif
