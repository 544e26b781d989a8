/* Facts about one side's runs. */
#ifndef KG_ANALYSIS_RUNS_H
#define KG_ANALYSIS_RUNS_H

#include "model/profile.h"

const kg_origin *kg_origin_of(const kg_runs *runs);
bool kg_runs_have(const kg_runs *runs, kg_kind kind);
/* Kernels, else graphs, else host operators. */
kg_kind kg_main_kind(const kg_runs *runs);
/* Over all runs. */
uint64_t kg_count_steps(const kg_runs *runs);
/* The devices that ran kernels, such as "8 x Tesla V100"; empty when the files do not say. */
kg_str kg_device_models(kg_arena *arena, const kg_runs *runs);
/* Adds the warnings of the runs, and of each of their profiles, each after `lead`. */
void kg_gather_notes(kg_notes *notes, const kg_runs *runs, const char *lead);

#endif
