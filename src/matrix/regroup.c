#include "matrix/regroup.h"

#include "base/limits.h"
#include "ingest/digest/collectives.h"
#include "ingest/digest/series.h"

static const struct {
    const char *name, *unknown, *fix;
} keys[] = {
    [KG_BY_KERNEL] = {"kernel"},
    [KG_BY_OPERATOR] = {"operator", "(no operator)", "record host activity or ranges too"},
    [KG_BY_MODULE] = {"module", "(no module)", "record with PyTorch's with_stack=True"},
    [KG_BY_PHASE] = {"phase", "(no phase)",
                     "record a training step with host activity, or a server's annotated steps"},
};

const char *kg_row_key_name(kg_row_key by) {
    return keys[by].name;
}

static uint32_t key_of(const kg_series *series, kg_row_key by) {
    return by == KG_BY_OPERATOR ? series->op : by == KG_BY_MODULE ? series->module : series->phase;
}

static bool is_work(kg_kind kind) {
    return kind <= KG_KIND_GRAPH || kind == KG_KIND_HOST;
}

/* Returns false when no launch has the key. The kernels stay in the catalog, without calls. */
static bool regroup_run(kg_profile *run, kg_row_key by, bool collectives_apart) {
    kg_catalog *catalog = &run->catalog;
    bool *apart = kg_collective_kernels(catalog), known = false;
    for (size_t id = 0; id < catalog->kernels.count; id++) {
        kg_kernel *kernel = &catalog->kernels.items[id];
        bool is_operator = kernel->kind == KG_KIND_HOST && by == KG_BY_OPERATOR;
        known |= is_operator;
        apart[id] = (apart[id] && collectives_apart) || !is_work(kernel->kind) || is_operator;
        if (!apart[id])
            *kernel = (kg_kernel){kernel->name, kernel->kind};
    }
    KG_EACH (series, run->series) {
        if (apart[series->kernel])
            continue;
        uint32_t key = key_of(series, by);
        known |= key != 0;
        kg_kind kind =
            catalog->kernels.items[series->kernel].kind == KG_KIND_HOST ? KG_KIND_HOST : KG_KIND_KERNEL;
        series->kernel =
            kg_catalog_kernel(catalog, kind, key ? kg_text_at(catalog, key) : kg_str_of(keys[by].unknown));
        kg_kernel_add(&catalog->kernels.items[series->kernel], series->calls,
                      (int64_t)KG_MIN(series->total, (double)KG_MAX_TIME_NS));
    }
    free(apart);
    kg_series_group_by_kernel(run);
    return known;
}

kg_status kg_regroup(kg_runs *runs, kg_row_key by, bool collectives_apart, kg_error *err) {
    for (size_t i = 0; by != KG_BY_KERNEL && i < runs->profiles.count; i++)
        if (!regroup_run(runs->profiles.items[i], by, collectives_apart))
            return kg_fail(err, KG_ERR_USAGE, runs->profiles.items[i]->origin.path.data, KG_NOWHERE,
                           keys[by].fix, "it does not say which %s any launch belongs to", keys[by].name);
    return KG_OK;
}
