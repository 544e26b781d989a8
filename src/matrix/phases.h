/* A server's steps are prefill, decode or mixed, and of many sizes. Only like ones can be compared. */
#ifndef KG_MATRIX_PHASES_H
#define KG_MATRIX_PHASES_H

#include "model/profile.h"

/* Adds the phases of the run's steps, in the order of their first steps. */
void kg_add_phases(kg_intern *phases, const kg_profile *run);

/* The steps that every run has in one phase. The text is borrowed. */
typedef struct {
    kg_str phase;
    /* With one size, every step of that size is kept. With several, each run gives one step for each of
     * these, so that the mix is the same. */
    KG_VEC(kg_step) steps;
    bool one_size;
    bool is_main; /* the phase with the most steps, which also gets the kernels that run in none */
} kg_like_steps;

/* There are none when the runs have no size in common. Free its `steps`. */
kg_like_steps kg_find_like_steps(const kg_profile *const *runs, size_t count, kg_str phase);
/* A copy of the run with only those steps and their launches; NULL when it lacks some. */
kg_profile *kg_keep_like_steps(const kg_profile *run, const kg_like_steps *like);
kg_profile *kg_copy_profile(const kg_profile *run);
/* For a part of a run whose figures are judged elsewhere. */
void kg_drop_figures(kg_profile *part);

#endif
