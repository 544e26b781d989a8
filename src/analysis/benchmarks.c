#include "analysis/benchmarks.h"

static bool is_listed(const kg_metrics *metrics, const kg_metric *metric) {
    KG_EACH (known, *metrics)
        if (kg_same_metric(*known, metric))
            return true;
    return false;
}

void kg_list_metrics(const kg_runs *runs, kg_metrics *metrics) {
    KG_EACH (run, runs->profiles)
        for (size_t index = 0; kg_metric_at(*run, index); index++)
            if (!is_listed(metrics, kg_metric_at(*run, index)))
                KG_PUSH(*metrics, kg_metric_at(*run, index));
}

kg_figure kg_benchmark_mean(const kg_runs *runs, kg_str benchmark, const kg_metric *metric) {
    kg_figure sum = {KG_NO_ID};
    double present = 0;
    KG_EACH (run, runs->profiles) {
        uint32_t kernel = kg_catalog_find_kernel(&(*run)->catalog, KG_KIND_KERNEL, benchmark);
        kg_figure own = kernel == KG_NO_ID ? (kg_figure){0} : kg_benchmark_figure(*run, kernel, metric);
        sum.count += own.count;
        sum.mean += own.mean;
        sum.witness |= own.witness;
        present += own.count > 0;
    }
    sum.mean = present > 0 ? sum.mean / present : 0;
    return sum;
}
