/* The steps of a gate that the program and the library share. */
#ifndef KG_LIBRARY_GATE_H
#define KG_LIBRARY_GATE_H

#include "analysis/check/check.h"
#include "ingest/load.h"

/* Adds what the policy says about reading. A category that is already set stays. */
void kg_read_under(const kg_settings *settings, kg_load_options *options);
/* kg_compare_workload, with today's date, the runs' own warnings, and a name where there is none. */
kg_status kg_gate_workload(kg_comparison comparison, kg_result *result, kg_error *err);
/* Names the policy in the result. */
void kg_gate_finish(const kg_policy *policy, kg_result *result);
int kg_exit_code_of(const kg_result *result);

#endif
