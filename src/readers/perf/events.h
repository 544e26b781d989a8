/* The names of perf's events. */
#ifndef KG_READERS_PERF_EVENTS_H
#define KG_READERS_PERF_EVENTS_H

#include "base/buffer.h"

/* Adds the name without what leaves the count alone: "cpu_core/cycles/ppp" is "cycles". ":u" and ":k" stay,
 * since each leaves work out. */
void kg_add_event_name(kg_buf *name, kg_str spelled);
/* Of such a name: "ns" for a clock, else the event itself. */
kg_str kg_event_unit(kg_str name);
/* Whether `a` is the one to judge: time before cycles, and those before the rest. */
bool kg_event_precedes(kg_str a, kg_str b);
/* What is between the braces of "anon group { a, b }", or else all of it. */
kg_str kg_group_members(kg_str spelled);
/* Takes the first event off such a list. */
kg_str kg_take_member(kg_str *members);

#endif
