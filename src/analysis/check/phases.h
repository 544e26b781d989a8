/* Compares a workload phase by phase, with the rows that the caller and the policy's rules ask for. */
#ifndef KG_ANALYSIS_CHECK_PHASES_H
#define KG_ANALYSIS_CHECK_PHASES_H

#include "analysis/check/check.h"

/* As kg_compare_workload, but a server's runs add one workload for each phase, the worst first. Fails also
 * when the sides have no steps of like size. */
kg_status kg_compare_phases(const kg_comparison *comparison, kg_result *result, kg_error *err);

#endif
