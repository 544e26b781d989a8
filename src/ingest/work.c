#include "ingest/work.h"

#include "base/quantity.h"

bool kg_has_device_work(const kg_catalog *catalog) {
    return kg_catalog_has(catalog, KG_KIND_KERNEL) || kg_catalog_has(catalog, KG_KIND_GRAPH);
}

bool kg_has_work(const kg_catalog *catalog) {
    return kg_has_device_work(catalog) || kg_catalog_has(catalog, KG_KIND_HOST);
}

kg_kernel kg_work_totals(const kg_catalog *catalog) {
    kg_kernel sum = {.kind = kg_has_device_work(catalog) ? KG_KIND_KERNEL : KG_KIND_HOST};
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
    if (!kg_is_measured(&trace->origin.metric))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "give the folder that also holds the timing file, or record with timestamps "
                       "(rocprof --stats, rocprofv3 --kernel-trace, ncu --metrics gpu__time_duration.sum)",
                       "it has %s",
                       catalog->kernels.count ? "counters, but no kernel times" : "no kernel times");
    if (trace->gpu_launch_calls && !kg_has_device_work(catalog))
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "record again with kernel tracing on, and look in the profiler's log for CUPTI, "
                       "roctracer or permission errors; if the kernels are in another file, give its folder",
                       "the capture is broken: it shows GPU launches (%s) and no kernels",
                       kg_show_count(trace->gpu_launch_calls).text);
    if (!work.calls) {
        bool api = kg_catalog_has(catalog, KG_KIND_API), copies = kg_catalog_has(catalog, KG_KIND_COPY);
        return kg_fail(err, KG_ERR_NO_KERNELS, path, KG_NOWHERE,
                       "check that the program ran its kernels while the profiler traced them; "
                       "if they are in another file, give that one or the whole folder",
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

bool kg_same_work(const kg_catalog *a, const kg_catalog *b, int64_t tick_ns) {
    kg_kernel one = kg_work_totals(a), other = kg_work_totals(b);
    double gap = (double)KG_MAX(one.total, other.total) - (double)KG_MIN(one.total, other.total);
    return one.kind == other.kind && one.calls == other.calls && gap <= (double)one.calls * (double)tick_ns;
}

double kg_shared_work(const kg_catalog *a, const kg_catalog *b) {
    kg_kernel all = kg_work_totals(a);
    double shared = 0;
    KG_EACH (kernel, a->kernels)
        if ((kernel->kind == all.kind || kernel->kind == KG_KIND_GRAPH) &&
            kg_catalog_find_kernel(b, kernel->kind, kernel->name) != KG_NO_ID)
            shared += (double)kernel->total;
    return all.total ? shared / (double)all.total : 1;
}
