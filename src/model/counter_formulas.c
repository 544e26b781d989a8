/* A missing counter is NAN, and so is everything that is worked out from it. */
#include <math.h>
#include <stdio.h>

#include "model/counter_facts.h"

/* The first of these counters, separated by `|`, that was recorded. */
static double peek(const kg_readings *raw, const char *names) {
    for (kg_str rest = kg_str_of(names); rest.len;) {
        const kg_counter_value *reading = kg_find_reading(raw, kg_str_split(&rest, '|'));
        if (reading)
            return reading->value;
    }
    return NAN;
}

/* Marks the counters that a derived value repeats, if there is one. */
static double consuming(kg_readings *raw, const char *names, double value) {
    for (kg_str rest = kg_str_of(names); rest.len && isfinite(value);) {
        uint32_t id = kg_intern_find(&raw->names, kg_str_split(&rest, '|'));
        if (id != KG_NO_ID)
            raw->items[id].consumed = true;
    }
    return value;
}

static double take(kg_readings *raw, const char *names) {
    return consuming(raw, names, peek(raw, names));
}

static double either(double preferred, double fallback) {
    return isfinite(preferred) ? preferred : fallback;
}

static bool is_architecture(const kg_readings *raw, const char *prefix) {
    return raw->device && kg_str_starts(raw->device->architecture, prefix);
}

static bool is_mi300(const kg_readings *raw) {
    return is_architecture(raw, "gfx94") || is_architecture(raw, "gfx95");
}

/* Busy cycles times compute units. MI300 adds up the cycles of its dies, which hold 40 units at most. */
static double unit_cycles(const kg_readings *raw) {
    const kg_device *device = raw->device;
    double dies = device && device->dies ? device->dies : 1;
    if (!device || !device->compute_units || (is_mi300(raw) && device->compute_units > 40 * dies))
        return NAN;
    return peek(raw, "GRBM_GUI_ACTIVE") / dies * device->compute_units;
}

static double bytes_fetched(kg_readings *raw) {
    static const char requests[] = "TCC_EA_RDREQ_sum|TCC_EA0_RDREQ_sum";
    double small = peek(raw, "TCC_EA_RDREQ_32B_sum|TCC_EA0_RDREQ_32B_sum");
    double large = kg_find_reading(raw, KG_STR("TCC_EA0_RDREQ_sum")) ? peek(raw, "TCC_BUBBLE_sum") : 0;
    double amd = consuming(raw, requests, 32 * small + 64 * (peek(raw, requests) - small) + 64 * large);
    double nvidia = take(raw, "dram__bytes_read.sum|dram__bytes_op_read.sum|dram_read_bytes");
    return either(either(1024 * take(raw, "FETCH_SIZE|FetchSize"), amd), nvidia);
}

static double bytes_written(kg_readings *raw) {
    static const char requests[] = "TCC_EA_WRREQ_sum|TCC_EA0_WRREQ_sum";
    double large = peek(raw, "TCC_EA_WRREQ_64B_sum|TCC_EA0_WRREQ_64B_sum");
    double amd = consuming(raw, requests, 64 * large + 32 * (peek(raw, requests) - large));
    double nvidia = take(raw, "dram__bytes_write.sum|dram__bytes_op_write.sum|dram_write_bytes");
    return either(either(1024 * take(raw, "WRITE_SIZE|WriteSize"), amd), nvidia);
}

static double l2_hit_rate(kg_readings *raw) {
    double hits = peek(raw, "TCC_HIT_sum|GL2C_HIT_sum"), misses = peek(raw, "TCC_MISS_sum|GL2C_MISS_sum");
    return either(take(raw, "L2CacheHit|lts__t_sector_hit_rate.pct|L2 Hit Rate"),
                  100 * hits / (hits + misses));
}

static double occupancy(kg_readings *raw) {
    /* gfx9 counts a wave's cycles in fours. A compute unit holds 32 waves, or 40 before gfx90a. */
    double factor = is_architecture(raw, "gfx1")                      ? 100.0 / 32
                    : is_architecture(raw, "gfx90a") || is_mi300(raw) ? 400.0 / 32
                    : is_architecture(raw, "gfx90")                   ? 400.0 / 40
                                                                      : NAN;
    return either(take(raw, "OccupancyPercent|sm__warps_active.avg.pct_of_peak_sustained_active|"
                            "Achieved Occupancy"),
                  factor * peek(raw, "SQ_WAVE_CYCLES") / unit_cycles(raw));
}

static double peek_spelled(const kg_readings *raw, const char *format, const char *a, const char *b) {
    char name[96];
    snprintf(name, sizeof name, format, a, b);
    return peek(raw, name);
}

/* NAN only while every term was. */
static void add_known(double *sum, double term) {
    if (!isnan(term))
        *sum = either(*sum, 0) + term;
}

/* A vector instruction works on 64 lanes, and matrix operations are counted in 512s. */
static double amd_flops(const kg_readings *raw) {
    static const char *const types[] = {"F16", "BF16", "F32", "F64", "F8"};
    static const char *const operations[] = {"ADD", "MUL", "TRANS", "FMA", "MFMA_MOPS"};
    static const double weights[] = {64, 64, 64, 128, 512};
    double sum = NAN;
    for (size_t type = 0; type < KG_COUNT(types); type++)
        for (size_t i = 0; i < KG_COUNT(operations); i++)
            add_known(&sum,
                      weights[i] * peek_spelled(raw, "SQ_INSTS_VALU_%s_%s", operations[i], types[type]));
    return sum;
}

static double nvidia_flops(const kg_readings *raw) {
    static const char *const operations[] = {"hadd", "hmul", "hfma", "fadd", "fmul",
                                             "ffma", "dadd", "dmul", "dfma"};
    static const char *const tensor_paths[] = {"fp16", "bf16_dst_fp32", "tf32_dst_fp32", "fp64", "fp8"};
    static const char format[] = "%s__sass_thread_inst_executed_op_%s_pred_on.sum";
    double sum = NAN;
    for (size_t i = 0; i < KG_COUNT(operations); i++)
        add_known(&sum, (strstr(operations[i], "fma") ? 2 : 1) *
                            either(peek_spelled(raw, format, "smsp", operations[i]),
                                   peek_spelled(raw, format, "sm", operations[i])));
    for (size_t i = 0; i < KG_COUNT(tensor_paths); i++) {
        double tensor = peek_spelled(raw, "%s__ops_path_tensor_src_%s.sum", "sm", tensor_paths[i]);
        if (tensor > 0) /* an idle tensor path says nothing of the other work */
            add_known(&sum, tensor);
    }
    return sum;
}

void kg_derive_counters(kg_readings *raw) {
    double *derived = raw->derived;
    derived[KG_BYTES_FETCHED] = bytes_fetched(raw);
    derived[KG_BYTES_WRITTEN] = bytes_written(raw);
    derived[KG_BANDWIDTH] = (derived[KG_BYTES_FETCHED] + derived[KG_BYTES_WRITTEN]) / raw->launch_ns * 1e9;
    derived[KG_L2_HIT_RATE] = l2_hit_rate(raw);
    derived[KG_VALU_BUSY] =
        either(take(raw, "VALUBusy"), 100 * peek(raw, "SQ_ACTIVE_INST_VALU") / unit_cycles(raw));
    derived[KG_BANK_CONFLICTS] =
        take(raw, "SQ_LDS_BANK_CONFLICT|l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum");
    derived[KG_BANK_CONFLICT_TIME] =
        either(take(raw, "LDSBankConflict"), 100 * peek(raw, "SQ_LDS_BANK_CONFLICT") / unit_cycles(raw));
    derived[KG_OCCUPANCY] = occupancy(raw);
    derived[KG_FLOPS] = either(amd_flops(raw), nvidia_flops(raw));
    for (size_t i = 0; i < KG_DERIVED_COUNT; i++)
        derived[i] = either(derived[i], NAN); /* any divisor can be 0 */
}
