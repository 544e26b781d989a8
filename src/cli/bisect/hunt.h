/* The course of `bisect`: the ends, the line of commits between them, and the branches that were merged. */
#ifndef KG_CLI_BISECT_HUNT_H
#define KG_CLI_BISECT_HUNT_H

#include "cli/bisect/lab.h"

/* Fills in the lab's bisection, whose ends are set, and the judge's result. `pattern` may be NULL. */
kg_status kg_hunt(kg_lab *lab, const char *pattern, size_t most_runs, kg_error *err);

#endif
