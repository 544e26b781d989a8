/* Spans that are written as two events. */
#ifndef KG_READERS_CHROME_NESTING_H
#define KG_READERS_CHROME_NESTING_H

#include "readers/chrome/harvest.h"

/* Turns each B and its E into one X span, and moves out those of use that never end. */
void kg_pair_begins_and_ends(kg_held_spans *spans, kg_held_spans *unended);

#endif
