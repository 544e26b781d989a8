/* Processor time of the digest and of a comparison, at sizes ten times apart. The launches are generated. */
#include <stdio.h>
#include <time.h>

#include "analysis/check/check.h"
#include "ingest/digest/digest.h"
#include "support/unit.h"

static double milliseconds_since(clock_t start) {
    return 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* With `slower`, every tenth kernel takes twice as long. Returns the digest's time. */
static double add_run(kg_runs *runs, uint32_t kernels, size_t launches, bool slower) {
    kg_trace *trace = kg_trace_new(KG_STR("generated"));
    uint64_t seed = 1 + slower;
    for (uint32_t kernel = 0; kernel < kernels; kernel++) {
        char name[32];
        snprintf(name, sizeof name, "kernel<%u>", kernel);
        kg_trace_kernel(trace, KG_KIND_KERNEL, kg_str_of(name));
    }
    for (size_t i = 0; i < launches; i++) {
        uint32_t kernel = (uint32_t)(i % kernels);
        int64_t duration = (50000 + (int64_t)test_random(&seed, 1000)) * (slower && kernel % 10 == 0 ? 2 : 1);
        kg_trace_add_launch(trace, &(kg_launch){(int64_t)i * 200000, duration, .kernel = kernel});
    }
    clock_t start = clock();
    KG_PUSH(runs->profiles, kg_digest(trace));
    double took = milliseconds_since(start);
    kg_trace_free(trace);
    return took;
}

int main(void) {
    kg_policy *policy = NULL;
    kg_error err;
    if (kg_policy_parse("policy", KG_STR("{version: 1, limits: {floor: off}}"), &policy, &err))
        return 1;
    const struct {
        uint32_t kernels;
        size_t launches;
    } sizes[] = {{200, 200000}, {200, 2000000}, {10000, 100000}, {100000, 1000000}};
    printf("%8s %9s %10s %11s\n", "kernels", "launches", "digest ms", "compare ms");
    for (size_t i = 0; i < KG_COUNT(sizes); i++) {
        kg_runs baseline = {0}, candidate = {0};
        kg_result result = {0};
        add_run(&baseline, sizes[i].kernels, sizes[i].launches, false);
        double digest = add_run(&candidate, sizes[i].kernels, sizes[i].launches, true);
        kg_comparison comparison = {
            .baseline = &baseline, .candidate = &candidate, .settings = &policy->settings};
        clock_t start = clock();
        if (kg_compare_workload(&comparison, &result, &err) || result.verdict != KG_FAIL)
            return 1;
        printf("%8u %9zu %10.1f %11.1f\n", sizes[i].kernels, sizes[i].launches, digest,
               milliseconds_since(start));
        kg_result_clear(&result);
        kg_runs_free(&baseline);
        kg_runs_free(&candidate);
    }
    kg_policy_free(policy);
    return 0;
}
