#include "model/suite.h"

#include <math.h>

#include "base/limits.h"

const char *kg_better_name(kg_better better) {
    return better == KG_BETTER_UNKNOWN ? NULL : better == KG_HIGHER_IS_BETTER ? "higher" : "lower";
}

bool kg_same_metric(const kg_metric *a, const kg_metric *b) {
    return kg_str_is_any_case(a->name, b->name.data) && kg_str_is_any_case(a->unit, b->unit.data);
}

const kg_metric *kg_metric_at(const kg_profile *run, size_t index) {
    return !index                                ? &run->origin.metric
           : index <= run->catalog.metrics.count ? &run->catalog.metrics.items[index - 1]
                                                 : NULL;
}

/* An index for kg_metric_at, or KG_NOT_FOUND. */
static size_t index_of(const kg_profile *run, const kg_metric *metric) {
    uint32_t as_spelled = kg_catalog_find_metric(&run->catalog, metric);
    if (as_spelled != KG_NO_ID)
        return as_spelled + (size_t)1;
    for (size_t index = 0; kg_metric_at(run, index); index++)
        if (kg_same_metric(kg_metric_at(run, index), metric))
            return index;
    return KG_NOT_FOUND;
}

bool kg_share_a_metric(const kg_profile *a, const kg_profile *b) {
    for (size_t index = 0; kg_metric_at(a, index); index++)
        if (index_of(b, kg_metric_at(a, index)) != KG_NOT_FOUND)
            return true;
    return false;
}

static kg_figure figure_at(const kg_profile *run, uint32_t kernel, size_t index) {
    const kg_kernel *own = &run->catalog.kernels.items[kernel];
    if (!index)
        return (kg_figure){kernel, 0, own->calls,
                           ((double)own->total + own->fraction) / (double)KG_MAX(own->calls, 1)};
    const kg_figure *figure =
        index == KG_NOT_FOUND ? NULL : kg_catalog_find_figure(&run->catalog, kernel, (uint32_t)index - 1);
    return figure ? *figure : (kg_figure){kernel};
}

kg_figure kg_benchmark_figure(const kg_profile *run, uint32_t kernel, const kg_metric *metric) {
    return figure_at(run, kernel, index_of(run, metric));
}

bool *kg_find_kernels_that_ran(const kg_profile *run) {
    const kg_catalog *catalog = &run->catalog;
    bool *ran = KG_NEW(bool, catalog->kernels.count);
    for (size_t id = 0; id < catalog->kernels.count; id++)
        ran[id] = catalog->kernels.items[id].calls;
    KG_EACH (figure, catalog->figures)
        if (run->origin.metric.of_suite && figure->kernel != KG_NO_ID)
            ran[figure->kernel] = true;
    return ran;
}

static void lead_with(kg_profile *copy, kg_figure figure) {
    kg_kernel *kernel = &copy->catalog.kernels.items[figure.kernel];
    double total = fmax(figure.mean, 0) * (double)figure.count;
    kernel->calls = figure.count;
    kernel->total = llround(fmin(total, (double)KG_MAX_TIME_NS));
    kernel->fraction = total - (double)kernel->total;
    if (figure.count)
        KG_PUSH(copy->series, (kg_series){.kernel = figure.kernel,
                                          .calls = figure.count,
                                          .total = total,
                                          .deviation = figure.deviation});
}

static void keep_figure(kg_profile *copy, kg_figure figure, const kg_metric *metric) {
    figure.metric = kg_catalog_metric(&copy->catalog, metric);
    copy->catalog.metrics.items[figure.metric] = *metric;
    kg_catalog_add_figure(&copy->catalog, figure);
}

kg_profile *kg_profile_led_by(const kg_profile *run, const kg_metric *metric) {
    kg_profile *copy = KG_NEW(kg_profile, 1);
    copy->origin = run->origin;
    copy->origin.metric = *metric;
    copy->scope = run->scope;
    kg_catalog without_figures = run->catalog;
    kg_id_map same_ids;
    without_figures.figures.count = 0;
    kg_catalog_merge(&copy->catalog, &without_figures, &same_ids);
    kg_id_map_free(&same_ids);
    size_t leading = index_of(run, metric);
    for (uint32_t kernel = 0; kernel < run->catalog.kernels.count; kernel++) {
        copy->catalog.kernels.items[kernel].name = run->catalog.kernels.items[kernel].name;
        lead_with(copy, figure_at(run, kernel, leading));
    }
    KG_EACH (series, run->series) {
        kg_figure figure = {series->kernel, 0, series->calls, series->total / (double)series->calls,
                            series->deviation};
        if (leading && series->calls)
            keep_figure(copy, figure, &run->origin.metric);
    }
    KG_EACH (figure, run->catalog.figures)
        if (figure->metric + (size_t)1 != leading)
            keep_figure(copy, *figure, &run->catalog.metrics.items[figure->metric]);
    return copy;
}
