#include "ingest/likeness.h"

#include "base/quantity.h"
#include "base/select.h"
#include "ingest/work.h"

#define LAG_FACTOR 1.1
#define LEAST_SHARED_WORK 0.25
#define SEPARATE_THEM "give each side the recordings of one workload, made the same way"

static kg_status check_measurement(const kg_origin *first, const kg_origin *other, kg_error *err) {
    if (!kg_same_method(&first->metric, &other->metric))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, other->path.data, KG_NOWHERE, SEPARATE_THEM,
                       "it has %s, but %s on the same side has %s", kg_method_words(&other->metric),
                       first->path.data, kg_method_words(&first->metric));
    if (!kg_str_equal(first->metric.unit, other->metric.unit))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, other->path.data, KG_NOWHERE, SEPARATE_THEM,
                       "it counts %s, but %s on the same side counts %s", other->metric.unit.data,
                       first->path.data, first->metric.unit.data);
    return KG_OK;
}

kg_status kg_check_same_job(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const kg_origin *ours = &first->origin, *theirs = &other->origin;
    KG_TRY(check_measurement(ours, theirs, err));
    if (ours->world_size != theirs->world_size && ours->world_size != KG_UNKNOWN &&
        theirs->world_size != KG_UNKNOWN)
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, theirs->path.data, KG_NOWHERE, SEPARATE_THEM,
                       "it is from a job of %lld ranks, but %s is from one of %lld",
                       (long long)theirs->world_size, ours->path.data, (long long)ours->world_size);
    if (ours->commit.len && theirs->commit.len && !kg_str_equal(ours->commit, theirs->commit))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, theirs->path.data, KG_NOWHERE,
                       "remove the snapshots that an earlier job left",
                       "it is a rank of commit %s, but %s is one of %s", theirs->commit.data, ours->path.data,
                       ours->commit.data);
    return KG_OK;
}

static kg_intern used_models(const kg_profile *profile) {
    kg_intern models = {0};
    KG_EACH (device, profile->catalog.devices)
        if (device->used && device->model.len)
            kg_intern_add(&models, device->model);
    return models;
}

static kg_status check_models(const kg_profile *known, const kg_profile *other, kg_error *err) {
    kg_intern ours = used_models(known), theirs = used_models(other);
    kg_status status = KG_OK;
    KG_EACH (model, theirs.keys)
        if (ours.keys.count && kg_intern_find(&ours, *model) == KG_NO_ID)
            status =
                kg_fail(err, KG_ERR_DIFFERENT_DEVICE, other->origin.path.data, KG_NOWHERE,
                        "record every run on one model, or put `allow: [different-device]` in the policy",
                        "it ran on %s, but %s on the same side ran on %s", model->data,
                        known->origin.path.data, ours.keys.items[0].data);
    kg_intern_free(&ours);
    kg_intern_free(&theirs);
    return status;
}

static bool names_a_model(const kg_profile *profile) {
    kg_intern models = used_models(profile);
    bool named = models.keys.count;
    kg_intern_free(&models);
    return named;
}

static kg_status check_same_ranks(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const kg_profile *fuller = other->ranks.count > first->ranks.count ? other : first;
    const kg_profile *lacking = fuller == first ? other : first;
    for (size_t i = 0; i < fuller->ranks.count; i++) {
        int64_t rank = fuller->ranks.items[i].rank;
        if (i < lacking->ranks.count && (rank == lacking->ranks.items[i].rank || rank == KG_UNKNOWN ||
                                         lacking->ranks.items[i].rank == KG_UNKNOWN))
            continue;
        if (rank == KG_UNKNOWN)
            return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, lacking->origin.path.data, KG_NOWHERE,
                           "give every process's file for each run",
                           "its run has %zu of the %zu processes that the run of %s has",
                           lacking->ranks.count, fuller->ranks.count, fuller->origin.path.data);
        return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, lacking->origin.path.data, KG_NOWHERE,
                       "give every rank's file for each run, or gate one rank with `scope: {rank: N}`",
                       "rank %lld is missing from one of the repeat runs", (long long)rank);
    }
    return KG_OK;
}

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

kg_status kg_check_runs(kg_runs *runs, const kg_load_options *options, kg_error *err) {
    const kg_profile *first = runs->profiles.items[0], *with_model = NULL, *stranger = NULL;
    KG_EACH (each, runs->profiles) {
        const kg_profile *run = *each;
        KG_TRY(check_measurement(&first->origin, &run->origin, err));
        KG_TRY(check_same_ranks(first, run, err));
        if (with_model && !options->allow_different_device)
            KG_TRY(check_models(with_model, run, err));
        with_model = !with_model && names_a_model(run) ? run : with_model;
        if (!stranger && kg_str_equal(run->origin.format, first->origin.format) &&
            kg_shared_work(&run->catalog, &first->catalog) < LEAST_SHARED_WORK)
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
