#include "ingest/comparable.h"

#include "ingest/losses.h"
#include "ingest/work.h"
#include "model/device_model.h"
#include "model/suite.h"
#include "readers/descriptors.h"

#define SAME_WAY "record every run with the same profiler and options"

static const char *path_of(const kg_profile *profile) {
    return profile->origin.path.data;
}

const kg_metric *kg_judged_metric(const kg_profile *run) {
    bool on_host = !kg_has_device_work(&run->catalog) && kg_catalog_has(&run->catalog, KG_KIND_HOST);
    return on_host ? &kg_host_time : &run->origin.metric;
}

/* Where one run has lost its event count, shares can still be worked out for both. */
static bool differ_in_count_only(const kg_metric *a, const kg_metric *b) {
    return kg_is_sampled(a) && kg_is_sampled(b) && a->relative != b->relative;
}

static kg_status check_unit(const kg_profile *first, const kg_profile *other, kg_error *err) {
    kg_str had = first->origin.metric.unit, has = other->origin.metric.unit;
    if (first->origin.metric.of_suite && other->origin.metric.of_suite) {
        if (kg_share_a_metric(first, other))
            return KG_OK;
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                       "give a metric the same name and unit in every run",
                       "it measures %s (%s), but %s measures %s (%s)", other->origin.metric.name.data,
                       has.data, path_of(first), first->origin.metric.name.data, had.data);
    }
    if (kg_str_equal(had, has))
        return KG_OK;
    return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE, SAME_WAY,
                   "it counts %s, but %s counts %s", has.data, path_of(first), had.data);
}

static kg_status check_method(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const kg_metric *had = kg_judged_metric(first), *has = kg_judged_metric(other);
    if (!kg_same_method(had, has) && !differ_in_count_only(had, has))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE, SAME_WAY,
                       "it holds %s, but %s holds %s", kg_method_words(has), path_of(first),
                       kg_method_words(had));
    const kg_origin *a = &first->origin, *b = &other->origin;
    if (a->event.len && b->event.len && !kg_str_equal(a->event, b->event))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                       "record every run with the same event", "it sampled %s, but %s sampled %s",
                       b->event.data, path_of(first), a->event.data);
    if (!kg_str_equal(first->scope, other->scope))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                       "take the snapshot again under the policy that the gate uses",
                       "it covers %s, but %s covers %s",
                       other->scope.len ? other->scope.data : "the whole run", path_of(first),
                       first->scope.len ? first->scope.data : "the whole run");
    return KG_OK;
}

static const char *model_of(const kg_device *device) {
    return device->model.len ? device->model.data : device->architecture.data;
}

/* A device of `profile` whose model `other` lacks, and in *unlike one that it has instead. */
static const kg_device *foreign_device(const kg_profile *profile, const kg_profile *other,
                                       const kg_device **unlike) {
    const kg_device *cleared = NULL;
    KG_EACH (device, profile->catalog.devices) {
        if (!device->used || (cleared && kg_str_equal(cleared->model, device->model) &&
                              kg_str_equal(cleared->architecture, device->architecture)))
            continue;
        bool found = false;
        *unlike = NULL;
        KG_EACH (theirs, other->catalog.devices) {
            found |= theirs->used && kg_may_be_same_model(device, theirs);
            *unlike = theirs->used ? theirs : *unlike;
        }
        if (*unlike && !found)
            return device;
        cleared = device;
    }
    return NULL;
}

static size_t devices_used(const kg_profile *profile) {
    size_t of_ranks = 0, named = 0;
    KG_EACH (rank, profile->ranks)
        of_ranks += rank->devices;
    KG_EACH (device, profile->catalog.devices)
        named += device->used;
    return KG_MAX(of_ranks, named);
}

/* One process a side is compared whatever its rank, since users compare two ranks on purpose. */
static int64_t missing_rank(const kg_profile *with, const kg_profile *without) {
    if (with->ranks.count < 2 && without->ranks.count < 2)
        return KG_UNKNOWN;
    kg_intern present = {0};
    KG_EACH (process, without->ranks)
        if (process->rank != KG_UNKNOWN)
            kg_intern_add(&present, KG_BYTES_OF(process->rank));
    int64_t missing = KG_UNKNOWN;
    KG_EACH (process, with->ranks)
        if (missing == KG_UNKNOWN && present.keys.count &&
            kg_intern_find(&present, KG_BYTES_OF(process->rank)) == KG_NO_ID)
            missing = process->rank;
    kg_intern_free(&present);
    return missing;
}

static const char *vendor_of(const kg_profile *profile) {
    return kg_has_device_work(&profile->catalog) ? kg_format_named(profile->origin.format)->vendor : NULL;
}

static const kg_device *first_used(const kg_profile *run) {
    KG_EACH (device, run->catalog.devices)
        if (device->used)
            return device;
    return NULL;
}

/* In some containers ROCm gives a GPU no name, though it still counts its compute units. */
static kg_status check_unnamed_device(const kg_profile *first, const kg_profile *other, const char *fix,
                                      kg_error *err) {
    const kg_device *ours = first_used(first), *theirs = first_used(other);
    if (!ours || !theirs || (ours->model.len && theirs->model.len) || !ours->compute_units ||
        !theirs->compute_units || ours->compute_units == theirs->compute_units)
        return KG_OK;
    return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, path_of(other), KG_NOWHERE, fix,
                   "it ran on a GPU with %u compute units, but %s on one with %u", theirs->compute_units,
                   path_of(first), ours->compute_units);
}

static kg_status check_devices(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const char *fix =
        "record every run on the same hardware, or put 'allow: [different-device]' in the policy";
    const kg_device *ours = NULL, *theirs = foreign_device(other, first, &ours);
    if (!theirs)
        ours = foreign_device(first, other, &theirs);
    if (ours && theirs)
        return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, path_of(other), KG_NOWHERE, fix,
                       "it ran on %s, but %s ran on %s", model_of(theirs), path_of(first), model_of(ours));
    const char *our_vendor = vendor_of(first), *their_vendor = vendor_of(other);
    if (our_vendor && their_vendor && strcmp(our_vendor, their_vendor) != 0)
        return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, path_of(other), KG_NOWHERE, fix,
                       "it is from a profiler for %s GPUs, but %s from one for %s", their_vendor,
                       path_of(first), our_vendor);
    KG_TRY(check_unnamed_device(first, other, fix, err));
    size_t had = devices_used(first), has = devices_used(other);
    if (had && has && had != has)
        return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, path_of(other), KG_NOWHERE, fix,
                       "it has kernels from %zu device%s, but %s from %zu", has, has == 1 ? "" : "s",
                       path_of(first), had);
    for (int way = 0; way < 2; way++) {
        const kg_profile *with = way ? other : first, *without = way ? first : other;
        int64_t rank = missing_rank(with, without);
        if (rank != KG_UNKNOWN)
            return kg_fail(err, KG_ERR_DIFFERENT_DEVICE, path_of(without), KG_NOWHERE, fix,
                           "it lacks rank %lld, which %s has", (long long)rank, path_of(with));
    }
    return KG_OK;
}

static kg_status check_alone(const kg_profile *run, kg_allowances allow, kg_error *err) {
    KG_TRY(allow.truncated ? KG_OK : kg_check_losses(run, err));
    if (run->origin.metric.relative && !allow.shares)
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(run), KG_NOWHERE,
                       "keep the 'Event count' line of perf report, or give the policy a max_share rule",
                       "it holds shares without an event count, and a share can fall while its function "
                       "gets slower");
    return KG_OK;
}

/* Turns the outcome of a check, which is in *err, into a warning where it is allowed. */
static kg_status unless_allowed(kg_status status, bool allowed, kg_notes *warnings, const kg_error *err) {
    if (status && allowed && warnings)
        kg_notes_add(warnings, kg_status_name(status), "%s: %s", err->file, err->cause);
    return allowed ? KG_OK : status;
}

kg_status kg_check_comparable(const kg_profile *first, const kg_profile *other, kg_allowances allow,
                              kg_notes *warnings, kg_error *err) {
    KG_TRY(check_alone(other, allow, err));
    KG_TRY(allow.truncated ? KG_OK : kg_check_same_gaps(first, other, err));
    KG_TRY(unless_allowed(check_method(first, other, err), allow.different_method, warnings, err));
    if (allow.different_method || !differ_in_count_only(&first->origin.metric, &other->origin.metric))
        KG_TRY(check_unit(first, other, err));
    return unless_allowed(check_devices(first, other, err), allow.different_device, warnings, err);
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

kg_status kg_check_repeat(const kg_profile *first, const kg_profile *other, bool allow_different_device,
                          kg_error *err) {
    KG_TRY(check_method(first, other, err));
    KG_TRY(check_unit(first, other, err));
    KG_TRY(check_same_ranks(first, other, err));
    return allow_different_device ? KG_OK : check_devices(first, other, err);
}

static bool share_most_names(const kg_catalog *a, const kg_catalog *b) {
    kg_kind kind = kg_work_totals(a).kind;
    size_t shared = 0;
    KG_EACH (name, a->kernel_names[kind].keys)
        shared += kg_catalog_find_kernel(b, kind, *name) != KG_NO_ID;
    return 2 * shared >= KG_MAX(a->kernel_ids[kind].count, b->kernel_ids[kind].count);
}

/* An autotuner or a JIT may name other kernels in each run, but launches as many. */
kg_status kg_check_one_workload(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const kg_catalog *a = &first->catalog, *b = &other->catalog;
    if (first == other || !kg_times_launches(&first->origin.metric) ||
        !kg_str_equal(first->origin.format, other->origin.format) ||
        kg_work_totals(a).calls == kg_work_totals(b).calls || kg_shared_work(a, b) >= KG_LEAST_SHARED_WORK ||
        kg_shared_work(b, a) >= KG_LEAST_SHARED_WORK || share_most_names(a, b))
        return KG_OK;
    return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                   "give each side the runs of one workload, or add --pair-by-name",
                   "it was read as a repeat of %s, but they share few kernels", path_of(first));
}

kg_status kg_check_same_job(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const kg_origin *ours = &first->origin, *theirs = &other->origin;
    KG_TRY(check_method(first, other, err));
    KG_TRY(check_unit(first, other, err));
    if (ours->world_size != theirs->world_size && ours->world_size != KG_UNKNOWN &&
        theirs->world_size != KG_UNKNOWN)
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, theirs->path.data, KG_NOWHERE,
                       "give each side the recordings of one workload",
                       "it is from a job of %lld ranks, but %s is from one of %lld",
                       (long long)theirs->world_size, ours->path.data, (long long)ours->world_size);
    if (ours->commit.len && theirs->commit.len && !kg_str_equal(ours->commit, theirs->commit))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, theirs->path.data, KG_NOWHERE,
                       "remove the snapshots that an earlier job left",
                       "it is a rank of commit %s, but %s is one of %s", theirs->commit.data, ours->path.data,
                       ours->commit.data);
    return KG_OK;
}
