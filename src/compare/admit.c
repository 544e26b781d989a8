/* Refuses runs that cannot be compared. */
#include <math.h>

#include "compare/study.h"
#include "ingest/work.h"

static const char *path_of(const kg_profile *profile) {
    return profile->origin.path.data;
}

static const kg_metric *metric_of(const kg_profile *profile) {
    return kg_has_device_work(&profile->catalog) ? &profile->origin.metric : &kg_host_time;
}

static kg_status check_measurement(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const char *fix = "record both sides with the same profiler and options";
    const kg_metric *had = metric_of(first), *has = metric_of(other);
    bool shares = kg_is_sampled(had) && kg_is_sampled(has) && had->relative != has->relative;
    if (!kg_same_method(had, has) && !shares)
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE, fix,
                       "it holds %s, but %s holds %s", kg_method_words(has), path_of(first),
                       kg_method_words(had));
    const kg_origin *a = &first->origin, *b = &other->origin;
    if (a->event.len && b->event.len && !kg_str_equal(a->event, b->event))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                       "record both sides with the same event", "it sampled %s, but %s sampled %s",
                       b->event.data, path_of(first), a->event.data);
    if (!shares && !kg_str_equal(a->metric.unit, b->metric.unit))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE, fix,
                       "its unit is %s, but that of %s is %s", b->metric.unit.data, path_of(first),
                       a->metric.unit.data);
    if (!kg_str_equal(first->scope, other->scope))
        return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(other), KG_NOWHERE,
                       "take the snapshot again under the policy that the gate uses",
                       "it covers %s, but %s covers %s",
                       other->scope.len ? other->scope.data : "the whole run", path_of(first),
                       first->scope.len ? first->scope.data : "the whole run");
    return KG_OK;
}

/* nvprof's text cuts a model short, which its reader marks with dots. */
static bool is_cut_from(kg_str cut, kg_str whole) {
    return kg_str_take_suffix(&cut, "...") && kg_str_equal(cut, kg_str_slice(whole, 0, cut.len));
}

/* rocprof drops the spaces from a model's name. */
static bool is_same_name(kg_str a, kg_str b) {
    for (;; a = kg_str_slice(a, 1, a.len), b = kg_str_slice(b, 1, b.len)) {
        a = kg_str_trim(a), b = kg_str_trim(b);
        if (!a.len || !b.len || kg_lower(a.data[0]) != kg_lower(b.data[0]))
            return !a.len && !b.len;
    }
}

/* ROCm gives this one name to many cards. */
static bool is_vague_for(const kg_device *vague, const kg_device *other) {
    return is_same_name(vague->model, KG_STR("AMD Radeon Graphics")) &&
           (kg_str_starts(other->model, "AMD") || kg_str_starts(other->architecture, "gfx"));
}

static bool may_be_same_model(const kg_device *a, const kg_device *b) {
    bool vague = is_vague_for(a, b) || is_vague_for(b, a);
    if (vague && a->compute_units && b->compute_units && a->compute_units != b->compute_units)
        return false;
    if (!vague && a->model.len && b->model.len)
        return is_same_name(a->model, b->model) || is_cut_from(a->model, b->model) ||
               is_cut_from(b->model, a->model);
    return !a->architecture.len || !b->architecture.len ||
           kg_str_is_any_case(a->architecture, b->architecture.data);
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
            found |= theirs->used && may_be_same_model(device, theirs);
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

/* Whose GPUs a format's profiler records; NULL for one that serves several. */
static const char *vendor_of(const kg_profile *profile) {
    static const char *const prefixes[][2] = {{"rocp", "AMD"},      {"rpd", "AMD"},     {"omni", "AMD"},
                                              {"nvprof", "NVIDIA"}, {"nsys", "NVIDIA"}, {"ncu", "NVIDIA"}};
    for (size_t i = 0; i < KG_COUNT(prefixes) && kg_has_device_work(&profile->catalog); i++)
        if (kg_str_starts(profile->origin.format, prefixes[i][0]))
            return prefixes[i][1];
    return NULL;
}

static kg_status check_devices(const kg_profile *first, const kg_profile *other, kg_error *err) {
    const char *fix =
        "record both sides on the same hardware, or put 'allow: [different-device]' in the policy";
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

static kg_status check_run(kg_study *study, const kg_profile *first, const kg_profile *run, kg_error *err) {
    if (run->origin.truncated && !study->settings->allow_truncated)
        return kg_fail(
            err, KG_ERR_TRUNCATED, path_of(run), KG_NOWHERE,
            "record it again, or put 'allow: [truncated]' in the policy",
            "it was made from a recording that is cut off, and lost work would pass as a speed-up");
    KG_TRY(check_measurement(first, run, err));

    kg_error unlike;
    if (check_devices(first, run, &unlike) == KG_OK)
        return KG_OK;
    if (!study->settings->allow_different_device) {
        *err = unlike;
        return err->code;
    }
    kg_notes_add(&study->result->warnings, "different-device", "%s: %s; the policy allows it", unlike.file,
                 unlike.cause);
    return KG_OK;
}

static bool bounds_shares(const kg_settings *settings) {
    KG_EACH (rule, settings->rules)
        if (!isnan(rule->max_share))
            return true;
    return false;
}

static kg_status admit_side(kg_study *study, const kg_runs *runs, kg_error *err) {
    KG_EACH (profile, runs->profiles) {
        KG_PUSH(study->runs, (kg_run){*profile});
        KG_TRY(check_run(study, study->runs.items[0].profile, *profile, err));
        study->tick_ns = KG_MAX(study->tick_ns, (*profile)->origin.tick_ns);
        if (!study->metric.relative)
            study->metric = *metric_of(*profile);
        if ((*profile)->origin.metric.relative && !bounds_shares(study->settings))
            return kg_fail(err, KG_ERR_DIFFERENT_MEASUREMENT, path_of(*profile), KG_NOWHERE,
                           "keep the 'Event count' line of perf report, or give the policy a max_share rule",
                           "it holds shares without an event count, and a share can fall while its function "
                           "gets slower");
    }
    return KG_OK;
}

/* History only informs, so a run of it that does not fit is left out instead of stopping the gate. */
static void admit_history(kg_study *study, const kg_runs *history) {
    KG_EACH (profile, history->profiles) {
        kg_error unfit;
        if (check_run(study, study->runs.items[0].profile, *profile, &unfit) == KG_OK)
            KG_PUSH(study->runs, (kg_run){*profile});
        else
            kg_notes_add(&study->result->warnings, "history-skipped", "%s is left out of the history: %s",
                         unfit.file, unfit.cause);
    }
}

kg_status kg_admit_runs(kg_study *study, kg_error *err) {
    const kg_comparison *comparison = study->comparison;
    study->counts[KG_BASELINE] = comparison->baseline->profiles.count;
    study->counts[KG_CANDIDATE] = comparison->candidate->profiles.count;
    if (!study->counts[KG_BASELINE] || !study->counts[KG_CANDIDATE])
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give at least one run for each side",
                       "the %s has no runs", study->counts[KG_BASELINE] ? "candidate" : "baseline");
    KG_TRY(admit_side(study, comparison->baseline, err));
    KG_TRY(admit_side(study, comparison->candidate, err));
    if (comparison->history && study->settings->noise)
        admit_history(study, comparison->history);
    return KG_OK;
}
