/* Every constant of the noise model. docs/verdict.md gives their sources, and what each is worth. */
#ifndef KG_STATS_PRIORS_H
#define KG_STATS_PRIORS_H

/* Deviations of one run's value, as shares of it, before any repeat run is seen. */
typedef struct {
    double machine; /* what all rows of a run share */
    double own;     /* what one row does alone */
} kg_prior;

typedef struct {
    kg_prior device, harness, host, copy, counts;
    double launch_share, launch_ns; /* one launch on a device varies by both; they average out */
    double host_wander;             /* of a host's total, which any one row may get */
    double host_stalls, host_load;  /* how much its other rows' stalls and slow variation count */

    double prior_runs;   /* what a prior weighs, in degrees of freedom */
    double most_scaling; /* of the priors, by the scatter of the other rows' changes */
    double least_launch_scaling;

    double false_alarm;         /* the chance that noise carries any row past its margin */
    double false_alarm_history; /* the same with history, whose tails are heavier than normal */
    double unusual;             /* the chance that a row is further out than its history makes usual */
    double stalled_run;         /* deviations above the next slowest run */
    double lone_slow_run;       /* how much of the gap between two candidate runs is allowed for */

    double jump;       /* deviations between neighbours that make a change of level */
    double level_runs; /* the latest runs that give the level */
    /* Noise is not normal. Where any row's history has spikes, one run's change must clear this many times
     * their height, up to the most. */
    double spike_factor, most_spike;
    double slow_baseline; /* how much of a baseline's excess over that level counts */
    double loading;       /* a machine's movement that counts as much as the belief that a row follows it */
    double drift_runs;    /* the runs of history that halve limits.drift */
} kg_noise_model;

const kg_noise_model *kg_model(void);

#endif
