#include "ingest/reduce.h"

#include "base/limits.h"
#include "base/quantity.h"
#include "ingest/digest.h"
#include "ingest/impossible.h"
#include "ingest/issue_times.h"
#include "ingest/step_figures.h"
#include "ingest/ties.h"

static bool has_device_work(const kg_catalog *catalog) {
    return kg_catalog_has(catalog, KG_KIND_KERNEL) || kg_catalog_has(catalog, KG_KIND_GRAPH);
}

bool kg_has_work(const kg_catalog *catalog) {
    return has_device_work(catalog) || kg_catalog_has(catalog, KG_KIND_HOST);
}

kg_kernel kg_work_totals(const kg_catalog *catalog) {
    kg_kernel sum = {.kind = has_device_work(catalog) ? KG_KIND_KERNEL : KG_KIND_HOST};
    KG_EACH (kernel, catalog->kernels)
        if (kernel->kind == sum.kind || kernel->kind == KG_KIND_GRAPH) {
            kg_kernel_add(&sum, kernel->calls, kernel->total);
            sum.fraction += kernel->fraction;
        }
    return sum;
}

kg_status kg_require_work(const kg_trace *trace, kg_error *err) {
    const kg_catalog *catalog = &trace->catalog;
    const char *path = trace->origin.path.data;
    kg_kernel work = kg_work_totals(catalog);
    if (trace->origin.measurement == KG_MEASURED_NO_TIME)
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "give the folder that also holds the timing file, or record with timestamps (rocprof "
                       "--stats, rocprofv3 --kernel-trace, ncu --metrics gpu__time_duration.sum)",
                       "it has %s",
                       catalog->counters.count ? "counters, but no kernel times" : "no kernel times");
    if (trace->gpu_launch_calls && !has_device_work(catalog))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "record again with kernel tracing on, and look in the profiler's log for CUPTI, "
                       "roctracer or permission errors; if the kernels are in another file, give its folder",
                       "the capture is broken: it shows GPU launches (%s) and no kernels",
                       kg_show_count(trace->gpu_launch_calls).text);
    if (!work.calls) {
        bool api = kg_catalog_has(catalog, KG_KIND_API), copies = kg_catalog_has(catalog, KG_KIND_COPY);
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "check that the program ran its kernels while the profiler traced them; if they are "
                       "in another file, give that one or the whole folder",
                       "it has no kernels%s%s%s%s", api || copies ? ", only " : "", api ? "API calls" : "",
                       api && copies ? " and " : "", copies ? "copies" : "");
    }
    if (!work.total && work.fraction <= 0)
        return kg_fail(
            err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
            "use the file as the profiler wrote it: a spreadsheet rounds timestamps to a few digits",
            "it has no kernel times: each of its %s launches lasts 0 ns", kg_show_count(work.calls).text);
    return KG_OK;
}

bool kg_needs_ties(const kg_load_options *options) {
    return !options->read.totals_only || options->keep_traces || options->scope.range.len ||
           options->scope.device.len;
}

static kg_status order_and_tie(kg_trace *trace, const kg_load_options *options, kg_error *err) {
    kg_timed *order = kg_launches_by_start(trace);
    kg_mark_impossible(trace, order);
    kg_status status = KG_OK;
    if (kg_needs_ties(options)) {
        kg_order_by_issue(trace, order);
        KG_FREE(trace->calls);
        kg_reorder_launches(trace, order);
        status = kg_tie_to_steps(trace, order, options->scope.step_range, err);
        kg_tie_to_ranges(trace, order);
        status = status ? status : kg_restrict(trace, order, &options->scope, err);
    }
    free(order);
    return status;
}

static kg_profile *totals_of(const kg_trace *trace) {
    kg_profile *profile = kg_profile_new(&trace->origin);
    kg_id_map same_ids;
    kg_catalog_merge(&profile->catalog, &trace->catalog, &same_ids);
    kg_id_map_free(&same_ids);
    kg_notes_add_all(&profile->notes, &trace->notes);
    if (trace->launch_count > trace->launch_limit)
        kg_notes_add(&profile->notes, "durations-unchecked",
                     "%s: past %s launches only totals are kept, so impossible durations were not looked for",
                     trace->origin.path.data, kg_show_count(trace->launch_limit).text);
    return profile;
}

static kg_rank rank_of(const kg_trace *trace) {
    kg_rank rank = {trace->origin.rank};
    kg_kind counted = kg_work_totals(&trace->catalog).kind;
    int64_t **sums = KG_NEW(int64_t *, trace->catalog.kernels.count);
    for (size_t id = 0; id < trace->catalog.kernels.count; id++) {
        const kg_kernel *kernel = &trace->catalog.kernels.items[id];
        if (kernel->kind != counted && kernel->kind != KG_KIND_GRAPH)
            continue;
        sums[id] = kg_is_communication(kernel->name) ? &rank.communication : &rank.compute;
        *sums[id] = KG_MIN(*sums[id] + kernel->total, KG_MAX_TIME_NS);
    }
    KG_EACH (launch, trace->launches)
        if (launch->flags && sums[launch->kernel])
            *sums[launch->kernel] = KG_MAX(*sums[launch->kernel] - launch->duration, 0);
    free(sums);
    KG_EACH (device, trace->catalog.devices)
        rank.devices += device->used;
    return rank;
}

kg_status kg_reduce(kg_trace *trace, const kg_load_options *options, kg_profile **out, kg_error *err) {
    KG_TRY(order_and_tie(trace, options, err));
    kg_profile *profile = options->read.totals_only ? totals_of(trace) : kg_digest(trace);
    if (!options->read.totals_only)
        kg_add_step_figures(profile, trace);
    KG_PUSH(profile->ranks, rank_of(trace));
    profile->scope = kg_str_of(kg_scope_words(&options->scope, &profile->catalog.arena));
    *out = profile;
    return KG_OK;
}
