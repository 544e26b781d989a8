/* Refuses a candidate that lacks the baseline's work, since that would pass as a speed-up. */
#include "analysis/check/table.h"

/* A program is another one when it lacks this many kernels, and these shares of the names and of the time.
 * One change may well replace a few kernels, or the one that takes nearly all the time. */
#define LEAST_LOST_KERNELS 5
#define LEAST_LOST_NAMES 0.75
#define LEAST_LOST_TIME 0.9

static const char *first_path(const kg_runs *runs) {
    return runs->profiles.items[0]->origin.path.data;
}

/* Of the baseline's kernels. */
typedef struct {
    size_t names, lost_names;
    double time, lost_time;
} losses;

static void add_losses(const kg_matrix *matrix, const kg_pair *pair, losses *sum) {
    kg_intern still_run = {0};
    KG_EACH (member, pair->members[KG_CANDIDATE])
        if (pair->match > KG_MATCH_RENAMED)
            kg_intern_add(&still_run, member->clean);
    KG_EACH (member, pair->members[KG_BASELINE]) {
        const kg_kernel *kernel =
            kg_kernel_named(kg_reference_run(matrix)->profile, member->kind, member->raw);
        double time = kernel ? (double)kernel->total : 0;
        bool lost = pair->match > KG_MATCH_RENAMED && kg_intern_find(&still_run, member->clean) == KG_NO_ID;
        sum->names++;
        sum->lost_names += lost;
        sum->time += time;
        sum->lost_time += lost ? time : 0;
    }
    kg_intern_free(&still_run);
}

kg_status kg_check_same_program(const kg_check_table *table, kg_notes *warnings, kg_error *err) {
    const kg_matrix *matrix = &table->matrix;
    losses sum = {0};
    double calls[KG_SIDES] = {0, 0}, times[KG_SIDES] = {0, 0};
    KG_EACH (row, matrix->rows) {
        if (!row->is_work)
            continue;
        add_losses(matrix, row->pair, &sum);
        for (int side = 0; side < KG_SIDES; side++) {
            calls[side] += row->calls[side];
            times[side] += kg_side_mean(matrix, row, side);
        }
    }
    /* Unrelated programs share a framework's generic kernels, though not their time. */
    bool time_is_lost = sum.lost_time >= LEAST_LOST_TIME * sum.time ||
                        times[KG_CANDIDATE] <= (1 - LEAST_LOST_TIME) * times[KG_BASELINE];
    bool mostly_lost = sum.lost_names >= LEAST_LOST_KERNELS && time_is_lost &&
                       (double)sum.lost_names >= LEAST_LOST_NAMES * (double)sum.names;
    /* Most names of a sampled profile are strays, and equal launch counts mean a renaming. */
    if (mostly_lost && kg_times_launches(matrix->metric) && !table->settings->pairs.count &&
        !kg_same_calls(calls[KG_BASELINE], calls[KG_CANDIDATE]))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, first_path(table->comparison->candidate),
                       KG_NOWHERE,
                       "give recordings of one program; after a rewrite, say what replaced what under "
                       "`pairs` in the policy",
                       "it seems to be another program: it lacks %zu of the %zu kernels of %s",
                       sum.lost_names, sum.names, first_path(table->comparison->baseline));
    if (sum.names && sum.lost_names == sum.names)
        kg_notes_add(
            warnings, "no-common-kernel",
            "no kernel has the same name on both sides; check that these are recordings of one program");
    return KG_OK;
}
