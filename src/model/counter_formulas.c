/* The sources: "defs" is rocprofiler-sdk's counter_defs.yaml, "panels" are rocprofiler-compute's
 * analysis_configs, and NVIDIA's names are those of Nsight Compute's and nvprof's metric references. */
#include "model/counter_facts.h"

double kg_counter_among(const kg_readings *raw, const char *names) {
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
    return consuming(raw, names, kg_counter_among(raw, names));
}

static bool is_architecture(const kg_readings *raw, const char *prefix) {
    return raw->device && kg_str_starts(raw->device->architecture, prefix);
}

static bool is_mi300(const kg_readings *raw) {
    return is_architecture(raw, "gfx94") || is_architecture(raw, "gfx95");
}

/* Busy cycles times compute units. MI300 adds up the cycles of its dies, which hold 40 units at most.
 * Source: GRBM_GUI_ACTIVE_PER_XCD in the panels. */
static double unit_cycles(const kg_readings *raw) {
    const kg_device *device = raw->device;
    double dies = device && device->dies ? device->dies : 1;
    if (!device || !device->compute_units || (is_mi300(raw) && device->compute_units > 40 * dies))
        return NAN;
    return kg_counter_among(raw, "GRBM_GUI_ACTIVE") / dies * device->compute_units;
}

/* Source: "L2-Fabric Read BW" in gfx950's panels, and RDNA's FETCH_SIZE in defs. */
static double fetched_by_size(kg_readings *raw) {
    double small = kg_counter_among(raw, "TCC_EA0_RDREQ_32B_sum|GL2C_EA_RDREQ_32B_sum");
    double large = kg_counter_among(raw, "TCC_EA0_RDREQ_128B_sum|GL2C_EA_RDREQ_128B_sum");
    double middle = kg_either(kg_counter_among(raw, "TCC_EA0_RDREQ_64B_sum|GL2C_EA_RDREQ_64B_sum"),
                              kg_counter_among(raw, "TCC_EA0_RDREQ_sum") - small - large);
    double odd = kg_either(kg_counter_among(raw, "GL2C_EA_RDREQ_96B_sum"), 0);
    return consuming(raw, "TCC_EA0_RDREQ_sum|FETCH_SIZE|FetchSize",
                     32 * small + 64 * middle + 96 * odd + 128 * large);
}

/* Source: "L2-Fabric Read BW" in the panels, where gfx942 counts its 128-byte requests in TCC_BUBBLE;
 * gfx950 does not. gfx906 has a second channel: RDATA1_SIZE in defs. */
static double fetched_by_requests(kg_readings *raw) {
    static const char requests[] = "TCC_EA_RDREQ_sum|TCC_EA0_RDREQ_sum";
    double small = kg_counter_among(raw, "TCC_EA_RDREQ_32B_sum|TCC_EA0_RDREQ_32B_sum");
    double large = is_architecture(raw, "gfx95") ? NAN
                   : kg_find_reading(raw, KG_STR("TCC_EA0_RDREQ_sum"))
                       ? kg_counter_among(raw, "TCC_BUBBLE_sum")
                       : 0;
    double second =
        64 * kg_counter_among(raw, "TCC_EA1_RDREQ_sum") - 32 * kg_counter_among(raw, "TCC_EA1_RDREQ_32B_sum");
    return consuming(raw, requests,
                     64 * kg_counter_among(raw, requests) - 32 * small + 64 * large + kg_either(second, 0));
}

/* The sizes come first, as FETCH_SIZE takes gfx950's 128-byte requests for 64. nvprof's transactions are of
 * 32 bytes. */
static double bytes_fetched(kg_readings *raw) {
    double amd = kg_either(1024 * take(raw, "FETCH_SIZE|FetchSize"), fetched_by_requests(raw));
    double nvidia = kg_either(take(raw, "dram__bytes_read.sum|dram__bytes_op_read.sum|dram_read_bytes"),
                              32 * take(raw, "dram_read_transactions"));
    return kg_either(fetched_by_size(raw), kg_either(amd, nvidia));
}

/* Source: WRITE_SIZE and WDATA1_SIZE in defs. */
static double bytes_written(kg_readings *raw) {
    static const char requests[] = "TCC_EA_WRREQ_sum|TCC_EA0_WRREQ_sum|GL2C_MC_WRREQ_sum";
    double large = kg_counter_among(raw, "TCC_EA_WRREQ_64B_sum|TCC_EA0_WRREQ_64B_sum|GL2C_EA_WRREQ_64B_sum");
    double second =
        kg_counter_among(raw, "TCC_EA1_WRREQ_sum") + kg_counter_among(raw, "TCC_EA1_WRREQ_64B_sum");
    double amd =
        consuming(raw, requests, 32 * (kg_counter_among(raw, requests) + large + kg_either(second, 0)));
    double nvidia = kg_either(take(raw, "dram__bytes_write.sum|dram__bytes_op_write.sum|dram_write_bytes"),
                              32 * take(raw, "dram_write_transactions"));
    return kg_either(kg_either(1024 * take(raw, "WRITE_SIZE|WriteSize"), amd), nvidia);
}

/* Source: L2CacheHit in defs. */
static double l2_hit_rate(kg_readings *raw) {
    double hits = kg_counter_among(raw, "TCC_HIT_sum|GL2C_HIT_sum");
    double misses = kg_counter_among(raw, "TCC_MISS_sum|GL2C_MISS_sum");
    return kg_either(take(raw, "L2CacheHit|lts__t_sector_hit_rate.pct|L2 Hit Rate|l2_tex_hit_rate"),
                     100 * hits / (hits + misses));
}

/* Source: OccupancyPercent in defs. gfx9 counts a wave's cycles in fours. A compute unit holds 32 waves, or
 * 40 before gfx90a. nvprof gives a fraction. */
static double occupancy(kg_readings *raw) {
    double factor = is_architecture(raw, "gfx1")                      ? 100.0 / 32
                    : is_architecture(raw, "gfx90a") || is_mi300(raw) ? 400.0 / 32
                    : is_architecture(raw, "gfx90")                   ? 400.0 / 40
                                                                      : NAN;
    double given =
        take(raw, "OccupancyPercent|sm__warps_active.avg.pct_of_peak_sustained_active|Achieved Occupancy");
    return kg_either(kg_either(given, 100 * take(raw, "achieved_occupancy")),
                     factor * kg_counter_among(raw, "SQ_WAVE_CYCLES") / unit_cycles(raw));
}

/* Source: VALUBusy and LDSBankConflict in defs. */
static double share_of_cycles(kg_readings *raw, const char *given, const char *cycles) {
    return kg_either(take(raw, given), 100 * kg_counter_among(raw, cycles) / unit_cycles(raw));
}

void kg_derive_counters(kg_readings *raw) {
    double *derived = raw->derived;
    derived[KG_BYTES_FETCHED] = bytes_fetched(raw);
    derived[KG_BYTES_WRITTEN] = bytes_written(raw);
    double moved = kg_either(derived[KG_BYTES_FETCHED] + derived[KG_BYTES_WRITTEN],
                             kg_counter_among(raw, "dram__bytes.sum"));
    derived[KG_BANDWIDTH] = moved / raw->launch_ns * 1e9;
    derived[KG_L2_HIT_RATE] = l2_hit_rate(raw);
    derived[KG_VALU_BUSY] = share_of_cycles(raw, "VALUBusy", "SQ_ACTIVE_INST_VALU");
    derived[KG_BANK_CONFLICTS] =
        kg_either(take(raw, "SQ_LDS_BANK_CONFLICT|SQC_LDS_BANK_CONFLICT|"
                            "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"),
                  kg_sum_known(take(raw, "shared_ld_bank_conflict"), take(raw, "shared_st_bank_conflict")));
    derived[KG_BANK_CONFLICT_TIME] = share_of_cycles(raw, "LDSBankConflict", "SQ_LDS_BANK_CONFLICT");
    derived[KG_OCCUPANCY] = occupancy(raw);
    kg_derive_arithmetic(raw);
    for (size_t i = 0; i < KG_DERIVED_COUNT; i++)
        derived[i] = kg_either(derived[i], NAN); /* any divisor can be 0 */
}
