#ifndef KG_POLICY_PATTERN_H
#define KG_POLICY_PATTERN_H

#include "policy/policy.h"

/* Compiles the pattern's text as a regular expression, which lives in the arena. */
kg_status kg_pattern_compile(kg_pattern *pattern, kg_arena *arena, const char *file, kg_error *err);

#endif
