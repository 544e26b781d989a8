/* Every constant of the noise model. docs/verdict.md gives their sources, and what each is worth. */
#ifndef KG_STATS_PRIORS_H
#define KG_STATS_PRIORS_H

/* Deviations of one run's value, as shares of it, before any repeat run is seen. */
typedef struct {
    double machine; /* what all rows of a run share */
    double own;     /* what one row does alone */
} kg_prior;

typedef struct {
    kg_prior device, harness, host, copy;
    double launch_share, launch_ns; /* one launch on a device varies by both; they average out */
    double host_wander;             /* of a host's total, which any one row may get */
    double outlier_weight;          /* how much of the error that slow outliers cause counts on a device */

    double prior_runs;   /* what a prior weighs, in degrees of freedom */
    double most_scaling; /* of the priors, by the scatter of the other rows' changes */
    double least_launch_scaling;

    double false_alarm;         /* the chance that noise carries any row past its margin */
    double false_alarm_history; /* the same with history, whose tails are heavier than normal */
    double unusual;             /* the chance that a row is further out than its history makes usual */
    double stalled_run;         /* deviations above the next slowest run */
    double lone_slow_run;       /* how much of the gap between two candidate runs is allowed for */

    double jump;       /* deviations between neighbours that make a change of level */
    double most_jumps; /* as a share of the history; more of them are noise */
    double level_runs; /* the latest runs that give the level */
    double spike_runs; /* a spike is over within this many runs; what lasts longer was a change of level */
    double own_spikes; /* a change must clear this many times the row's highest spike, */
    double lone_spike; /* which counts as no more than this many times the next, */
    double other_spikes, spike_quantile; /* and this many times that quantile of all rows' spikes */
    double most_other_spike;             /* up to this */
    double loading;    /* a machine's movement that counts as much as the belief that a row follows it */
    double drift_runs; /* the runs of history that halve limits.drift */
} kg_noise_model;

const kg_noise_model *kg_model(void);

#endif
