#include "ingest/side.h"

#include "base/quantity.h"
#include "base/select.h"
#include "ingest/comparable.h"
#include "ingest/work.h"

#define LAG_FACTOR 1.1

/* Large jobs often record the first few ranks, or every n-th. A hole in the pattern is a lost file. */
static kg_status check_for_holes(const kg_profile *run, kg_notes *notes, kg_error *err) {
    const kg_rank *ranks = run->ranks.items;
    if (run->ranks.count < 2 || ranks[0].rank == KG_UNKNOWN)
        return KG_OK;
    int64_t stride = INT64_MAX, world = run->origin.world_size, missing = KG_UNKNOWN;
    for (size_t i = 1; i < run->ranks.count; i++)
        stride = KG_MIN(stride, ranks[i].rank - ranks[i - 1].rank);
    for (size_t i = run->ranks.count - 1; i; i--)
        missing = ranks[i].rank - ranks[i - 1].rank > stride ? ranks[i - 1].rank + stride : missing;
    if (missing == KG_UNKNOWN && world > 2 && world == (int64_t)run->ranks.count + 1 && stride == 1)
        missing = ranks[0].rank ? 0 : world - 1;
    if (missing != KG_UNKNOWN)
        return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, run->origin.path.data, KG_NOWHERE,
                       "give every rank's file, or gate one rank with `scope: {rank: N}`",
                       "rank %lld of its job is missing", (long long)missing);
    if (world > (int64_t)run->ranks.count)
        kg_notes_add(notes, "partial-job", "only %zu of the job's %lld ranks were given", run->ranks.count,
                     (long long)world);
    return KG_OK;
}

/* By compute time: the rank that lags is the one that the others wait for in their communication. */
static void note_lagging_rank(kg_runs *runs) {
    const kg_profile *first = runs->profiles.items[0];
    size_t count = first->ranks.count, slowest = 0;
    if (count < 2 || !kg_str_is(first->origin.metric.unit, "ns"))
        return;
    double *compute = KG_NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        KG_EACH (run, runs->profiles)
            compute[i] += (double)(*run)->ranks.items[i].compute / (double)runs->profiles.count;
        slowest = compute[i] > compute[slowest] ? i : slowest;
    }
    double most = compute[slowest];
    compute[slowest] = compute[count - 1];
    double usual = kg_median(compute, count - 1);
    free(compute);
    int64_t rank = first->ranks.items[slowest].rank;
    if (usual > 0 && most > LAG_FACTOR * usual)
        kg_notes_add(&runs->notes, "lagging-rank",
                     "%s %lld lags: its kernels take %s, %.0f%% more than the others' median of %s",
                     rank == KG_UNKNOWN ? "the process listed as number" : "rank",
                     rank == KG_UNKNOWN ? (long long)slowest + 1 : (long long)rank, kg_show_time(most).text,
                     100 * (most / usual - 1), kg_show_time(usual).text);
}

static bool names_a_model(const kg_profile *run) {
    KG_EACH (device, run->catalog.devices)
        if (device->used && device->model.len)
            return true;
    return false;
}

kg_status kg_check_side(kg_runs *runs, const kg_load_options *options, kg_error *err) {
    const kg_profile *first = runs->profiles.items[0], *with_model = NULL, *stranger = NULL;
    KG_EACH (each, runs->profiles) {
        const kg_profile *run = *each;
        KG_TRY(kg_check_repeat(first, run, options->allow_different_device, err));
        /* The first may not name its GPU. */
        if (with_model)
            KG_TRY(kg_check_repeat(with_model, run, options->allow_different_device, err));
        else if (names_a_model(run))
            with_model = run;
        if (!stranger && kg_str_equal(run->origin.format, first->origin.format) &&
            kg_shared_work(&run->catalog, &first->catalog) < KG_LEAST_SHARED_WORK)
            stranger = run;
    }
    if (stranger)
        kg_notes_add(&runs->notes, "unlike-runs",
                     "%s and %s were read as repeat runs, yet they share few kernels; "
                     "for different workloads use --pair-by-name",
                     first->origin.path.data, stranger->origin.path.data);
    if (!options->allow_missing_ranks)
        KG_TRY(check_for_holes(first, &runs->notes, err));
    note_lagging_rank(runs);
    return KG_OK;
}
