/* How the spans of one thread lie inside each other. */
#ifndef KG_READERS_CHROME_NESTING_H
#define KG_READERS_CHROME_NESTING_H

#include "readers/chrome/harvest.h"

/* Turns each B and its E into one X span, and returns how many of use never ended. */
size_t kg_pair_begins_and_ends(kg_held_spans *spans);
/* Takes from each span the time of the spans directly inside it, and gives
 * each the name of the span around it as its `op`. */
void kg_nest_spans(kg_held_spans *spans);

#endif
