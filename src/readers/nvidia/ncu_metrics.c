#include "readers/nvidia/ncu_metrics.h"

#include <math.h>

#include "base/number.h"

kg_ncu_role kg_ncu_role_of(kg_str metric) {
    static const struct {
        const char *name, *label;
        kg_ncu_role role;
    } known[] = {
        {"gpu__time_duration.sum", "gpu__time_duration.sum", KG_NCU_DURATION_SUM},
        {"gpu__time_duration", "Duration", KG_NCU_DURATION},
        {"launch__registers_per_thread", "Registers Per Thread", KG_NCU_REGISTERS},
        {"launch__shared_mem_per_block_static", "Static Shared Memory Per Block", KG_NCU_STATIC_SHARED},
        {"launch__shared_mem_per_block_dynamic", "Dynamic Shared Memory Per Block", KG_NCU_DYNAMIC_SHARED},
        {"launch__grid_size", "Grid Size", KG_NCU_GRID},
        {"launch__block_size", "Block Size", KG_NCU_BLOCK},
        {"device__attribute_display_name", "Device Name", KG_NCU_MODEL},
        {"device__attribute_multiprocessor_count", "# SMs", KG_NCU_MULTIPROCESSORS},
    };
    static const char *const settings[] = {"launch__", "device__", "profiler__", "numa__", "nvlink__"};
    for (size_t i = 0; i < KG_COUNT(known); i++)
        if (kg_str_is_any_case(metric, known[i].name) || kg_str_is_any_case(metric, known[i].label))
            return known[i].role;
    for (size_t i = 0; i < KG_COUNT(settings); i++)
        if (kg_str_starts_any_case(metric, settings[i]))
            return KG_NCU_SETTING;
    bool is_time = kg_str_starts_any_case(metric, "gpu__time_duration") ||
                   kg_str_starts_any_case(metric, "gpu__time_active");
    return is_time && !kg_str_has(metric, "pct") && !kg_str_has(metric, "per_") ? KG_NCU_SOME_TIME
                                                                                : KG_NCU_COUNTER;
}

static double scale_of_amount(kg_str unit) {
    static const char prefixes[] = {'K', 'M', 'G', 'T', 'P'};
    static const char *const bases[] = {"byte", "bytes", "b", "hz"};
    const char *prefix = unit.len ? memchr(prefixes, unit.data[0], sizeof prefixes) : NULL;
    kg_str base = kg_str_slice(unit, 1, unit.len);
    bool binary = kg_str_take_prefix(&base, "i");
    for (size_t i = 0; prefix && i < KG_COUNT(bases); i++)
        if (kg_str_is_any_case(base, bases[i]))
            return pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return 1;
}

double kg_ncu_scale(kg_str unit) {
    kg_str amount = kg_str_split(&unit, '/');
    int shift;
    double scale = kg_parse_time_unit(amount, &shift) ? pow(10, shift) : scale_of_amount(amount);
    return kg_parse_time_unit(unit, &shift) ? scale * pow(10, 9 - shift) : scale;
}

bool kg_ncu_is_bandwidth(kg_str unit) {
    int shift;
    return kg_str_has(kg_str_split(&unit, '/'), "byte") && kg_parse_time_unit(unit, &shift);
}

/* Source: SpeedOfLight_RooflineChart.section and the hierarchical ones beside it. A derived metric of the
 * smsp unit is the achieved rate; that of the sm unit is the peak. */
kg_ncu_sum kg_ncu_sum_of(kg_str metric, kg_buf *text) {
    static const char counted[] = "smsp__sass_thread_inst_executed_op_";
    kg_str rest = metric;
    if (kg_str_is(metric, "dram__bytes.sum.per_second") || kg_str_is(metric, "DRAM Bandwidth"))
        return (kg_ncu_sum){KG_STR("dram__bytes.sum"), false, 1};
    if (kg_str_take_suffix(&rest, ".per_cycle_elapsed") && kg_str_ends(rest, ".sum") &&
        (kg_str_has(rest, "__sass_thread_inst_executed_op_") || kg_str_starts(rest, "sm__ops_path_tensor_")))
        return (kg_ncu_sum){rest, true, 1};
    double weight = 0;
    if (kg_str_take_prefix(&rest, "derived__") && kg_str_take_prefix(&rest, counted))
        weight = kg_str_take_suffix(&rest, "_pred_on_x2")   ? 2
                 : kg_str_take_suffix(&rest, "_pred_on_x4") ? 4
                                                            : 0;
    else if (kg_str_take_prefix(&rest, "Predicated-On "))
        weight = kg_str_take_suffix(&rest, " Thread Instructions Executed Per Cycle") ? 1
                 : kg_str_take_suffix(&rest, " Operations Per Cycle") ? (kg_str_is(rest, "HFMA") ? 4 : 2)
                                                                      : 0;
    if (weight <= 0 || rest.len != 4)
        return (kg_ncu_sum){KG_STR("")};
    text->len = 0;
    kg_buf_printf(text, "%s%c%c%c%c_pred_on.sum", counted, kg_lower(rest.data[0]), kg_lower(rest.data[1]),
                  kg_lower(rest.data[2]), kg_lower(rest.data[3]));
    return (kg_ncu_sum){kg_buf_str(text), true, weight};
}
