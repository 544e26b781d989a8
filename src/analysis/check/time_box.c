/* A harness that repeats its loop for a set time runs fewer iterations of slower code. A profile of it keeps
 * its total, and only the shares move: a function that takes twice as long may show +20%, and the others a
 * gain. */
#include "analysis/check/time_box.h"

#define LOOSEST_BOX 0.10  /* a harness estimates its iterations, so its total moves by this much */
#define LEAST_MOVED 0.025 /* of the total, each way */
#define LEAST_BALANCE 0.4 /* of the smaller movement to the larger */
#define LEAST_FALL 0.15   /* of the functions that fell */
#define SAMPLING_DEVIATIONS 4

/* 0 unless both sides have the row, and it moved by more than chance moves its samples. */
static double clear_gain(const kg_row *row) {
    double before = row->sides[KG_BASELINE].judged, after = row->sides[KG_CANDIDATE].judged;
    if (!row->in_total || row->match > KG_MATCH_RENAMED || !(before > 0 && after > 0))
        return 0;
    double error = sqrt(1 / fmax((double)row->sides[KG_BASELINE].calls, 1) +
                        1 / fmax((double)row->sides[KG_CANDIDATE].calls, 1));
    return fabs(log(after / before)) > SAMPLING_DEVIATIONS * error ? after - before : 0;
}

/* The iterations that the candidate ran for each of the baseline's, if the functions that fell are unchanged.
 * NAN unless the total is pinned while the shares move. */
static double iteration_ratio(const kg_workload *workload) {
    double gained = 0, lost = 0, fallers = 0, total = workload->total.sides[KG_BASELINE].judged;
    KG_EACH (row, workload->rows) {
        double gain = clear_gain(row);
        gained += fmax(gain, 0);
        lost += fmax(-gain, 0);
        fallers += gain < 0 ? row->sides[KG_BASELINE].judged : 0;
    }
    double least = fmin(gained, lost);
    bool pinned = fabs(workload->total.change_percent) <= 100 * LOOSEST_BOX &&
                  least >= LEAST_BALANCE * fmax(gained, lost);
    return pinned && least > LEAST_MOVED * total && lost >= LEAST_FALL * fallers ? 1 - lost / fallers : NAN;
}

static void withdraw_figure(kg_row *row, kg_verdict verdict, kg_why why) {
    row->verdict = verdict;
    row->why = why;
    row->change_percent = row->low_percent = row->high_percent = row->waiver_percent = NAN;
    row->runs_needed = 0;
    row->causes.count = 0;
}

/* Whether one function slowed or the others sped up cannot be told, so nothing fails and nothing improves. */
void kg_notice_time_box(const kg_check_table *table, kg_workload *workload, kg_notes *warnings) {
    bool applies = kg_counts_samples(table->matrix.metric) && table->settings->noise;
    double ratio = applies ? iteration_ratio(workload) : NAN;
    bool noticed = false;
    KG_EACH (row, workload->rows) {
        double percent = (100 + row->change_percent) / ratio - 100;
        if (clear_gain(row) > 0 && row->gated && percent > row->limit_percent && row->verdict != KG_WAIVED &&
            !kg_is_broken_bound(row->why.reason)) {
            withdraw_figure(row, KG_INCONCLUSIVE, (kg_why){KG_REASON_TIME_BOXED, percent});
            noticed = true;
        }
    }
    if (!noticed)
        return;
    KG_EACH (row, workload->rows)
        if (clear_gain(row) < 0 && (row->verdict == KG_PASS || row->verdict == KG_IMPROVED))
            withdraw_figure(row, KG_PASS, (kg_why){KG_REASON_FEWER_ITERATIONS});
    if (workload->total.gated)
        withdraw_figure(&workload->total, KG_INCONCLUSIVE, (kg_why){KG_REASON_PINNED_TOTAL});
    kg_notes_add(
        warnings, "time-boxed",
        "the total stood still while the functions' shares moved, as it does around a time-boxed benchmark "
        "harness, which runs fewer iterations of slower code");
}
