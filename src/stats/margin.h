/* How large a difference between two sides' means noise alone can make. */
#ifndef KG_STATS_MARGIN_H
#define KG_STATS_MARGIN_H

#include "stats/spread.h"

/* What is known of the relative variation between runs. */
typedef struct {
    double prior; /* the deviation that is expected before any repeat is seen */
    kg_variance repeats, history;
    double older_jobs; /* that share in the baseline's level */
} kg_noise;

/* The z that a standard normal exceeds with this chance, which is at most one half. */
double kg_normal_bound(double chance);
/* The same for Student's t. It errs a little to the wide side. */
double kg_student_bound(double z, double freedom);

/* One run's deviation: the prior and the evidence, each by its weight. */
double kg_noise_deviation(const kg_noise *noise);
/* Student's bound for the normal bound `z`. It widens as the deviation rests on fewer runs. */
double kg_noise_bound(const kg_noise *noise, double z);
/* The deviation of the difference of the sides' means, in deviations of one run. */
double kg_noise_weight(const kg_noise *noise, double baseline_runs, double candidate_runs);
/* The product of those three. */
double kg_noise_margin(const kg_noise *noise, double baseline_runs, double candidate_runs, double z);
/* The runs a side, from `least` to `most`, that bring the margin under `change`, if the noise stays as it is.
 */
unsigned kg_runs_to_resolve(const kg_noise *noise, double change, double z, unsigned least, unsigned most);

#endif
