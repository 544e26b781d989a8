#include "readers/benchmarks/nvbench/states.h"

#include <math.h>

kg_nvbench_state kg_nvbench_no_figures(void) {
    return (kg_nvbench_state){.items_per_second = NAN, .bytes_per_second = NAN, .utilization = NAN};
}

kg_status kg_nvbench_record(kg_suite *suite, kg_str benchmark, kg_str device, kg_str axes,
                            uint64_t identity) {
    const char *number = "";
    if (device.len) {
        kg_catalog *catalog = &suite->to->catalog;
        uint32_t id = kg_catalog_device(catalog, device);
        catalog->devices.items[id].used = true;
        number = kg_arena_printf(&suite->arena, " Device=%u", id);
    }
    const char *name = kg_arena_printf(&suite->arena, "%.*s%s%s%.*s", KG_FMT(benchmark), number,
                                       axes.len ? " " : "", KG_FMT(axes));
    return kg_suite_record_as(suite, kg_str_of(name), identity);
}

static bool is_measured(const kg_nvbench_time *time) {
    return time->given && time->samples >= 1 && time->samples <= UINT32_MAX && time->seconds >= 0;
}

static kg_status add_time(kg_suite *suite, const char *name, const kg_nvbench_time *time, unsigned flags) {
    if (!is_measured(time))
        return KG_OK;
    return kg_suite_add(suite, (kg_value){{kg_str_of(name), KG_STR("s")},
                                          time->seconds,
                                          flags,
                                          (uint64_t)time->samples,
                                          time->noise * time->seconds,
                                          time->median,
                                          time->least,
                                          time->most});
}

/* The rates are worked out from the time, so judging them too would count a change twice. */
kg_status kg_nvbench_add(kg_suite *suite, const kg_nvbench_state *state) {
    const kg_nvbench_time *first = state->cold.given    ? &state->cold
                                   : state->batch.given ? &state->batch
                                                        : &state->cpu;
    if (!is_measured(first)) {
        kg_suite_lacks(suite, KG_FAILED, KG_STR("no mean time"));
        return KG_OK;
    }
    KG_TRY(add_time(suite, "time", first, 0));
    KG_TRY(first != &state->batch ? add_time(suite, "batch_time", &state->batch, 0) : KG_OK);
    KG_TRY(first != &state->cpu ? add_time(suite, "cpu_time", &state->cpu, KG_ON_REQUEST) : KG_OK);
    KG_TRY(kg_suite_add(
        suite, (kg_value){KG_TITLE("items_per_second", "items/s"), state->items_per_second, KG_ON_REQUEST}));
    KG_TRY(kg_suite_add(
        suite, (kg_value){KG_TITLE("bandwidth", "bytes/s"), state->bytes_per_second, KG_ON_REQUEST}));
    return kg_suite_add(suite, (kg_value){KG_TITLE("bandwidth_utilization", "%"), 100 * state->utilization,
                                          KG_ON_REQUEST | KG_HIGHER});
}
