/* Why an interval is as wide as it is:
 *
 *     margin = machine + lone_run + sqrt(max(runs, spikes)^2 + resolution^2)
 *     runs = bound * deviation * weight
 *
 * All but `bound` and `weight` are logarithms of ratios. */
#ifndef KG_MODEL_MARGIN_PARTS_H
#define KG_MODEL_MARGIN_PARTS_H

typedef struct {
    double machine;    /* the other rows' common shift, which may be the machine's */
    double lone_run;   /* of two candidate runs, the slower may have stalled */
    double runs;       /* noise between runs */
    double spikes;     /* how far rows of this history have jumped, and come back */
    double resolution; /* the clock's ticks and the captures' ends, which no number of runs averages out */

    double deviation; /* of one run: the prior, the repeats and the history, each by its weight */
    double prior, repeats, history; /* what each of those says alone; NAN where there is none */
    double bound;                   /* Student's, for the chance of a false alarm */
    double weight;                  /* sqrt(1 / baseline runs + 1 / candidate runs), or what jobs differ by */
} kg_margin_parts;

#endif
