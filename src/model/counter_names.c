#include "base/glob.h"
#include "model/counter_facts.h"

static const char memory[] = "Device memory", l2[] = "L2 cache", l1[] = "L1 cache",
                  shared[] = "Shared memory", compute[] = "Compute units", waves[] = "Scheduling",
                  whole[] = "Whole device";

/* The first entry with a pattern that matches wins. Patterns are separated by `|`. */
static const struct {
    const char *block, *patterns;
} blocks[] = {
    {memory, "TCC_EA*|GL2C_EA*|FETCH_SIZE|WRITE_SIZE|FetchSize|WriteSize|dram*|DRAM *|fbpa__*|Mem *|Memory *|"
             "Max Bandwidth"},
    {l2, "TCC_*|TCA_*|GL2*|L2*|lts__*|ltc__*|l2_*"},
    {shared, "SQ_LDS_*|*LDSBank*|LdsBank*|LDSInsts|ALUStalledByLDS|l1tex__*_shared*|shared_*"},
    {l1, "TCP_*|GL1*|L1*|l1tex__*|tex_*"},
    {"Addressing and data return", "TA_*|TD_*|MemUnit*|WriteUnit*"},
    {"Instruction and scalar caches", "SQC_*|icc__*|gcc__*|idc__*"},
    {waves, "SPI_*|Wavefronts|*Occupancy*|*occupancy*|*Warp*|*warps_*|*Eligible*|Block Limit *|launch__*|"
            "*Cluster*|Waves *"},
    {"Command processor", "CPC_*|CPF_*|fe__*"},
    {compute,
     "SQ_*|VALU*|SALU*|*Insts|MFMA*|Mfma*|sm__*|smsp__*|SM *|Compute *|Execut*|Issue*|flop_*|inst_*"},
    {whole, "GRBM_*|GPUBusy|gpu__*|gpc__*|sys__*|Elapsed Cycles|Duration"},
};

static const char percentages[] = "*.pct|*.pct_of_*|*Busy|*Stalled*|*Utilization|*CacheHit|LDSBankConflict|"
                                  "*Percent|*Hit Rate|*Occupancy|*Eligible|Max Bandwidth|DRAM Throughput|"
                                  "*Cache Throughput|Compute (SM) Throughput|*_efficiency|*_hit_rate|stall_*";

static bool matches_any(const char *patterns, kg_str name) {
    for (kg_str rest = kg_str_of(patterns); rest.len;)
        if (kg_glob_match(kg_str_split(&rest, '|'), name))
            return true;
    return false;
}

kg_counter_value kg_describe_counter(kg_str name) {
    kg_counter_value reading = {.name = name, .label = name, .block = "Other"};
    for (size_t i = 0; i < KG_COUNT(blocks); i++)
        if (matches_any(blocks[i].patterns, name)) {
            reading.block = blocks[i].block;
            break;
        }
    if (matches_any(percentages, name))
        reading.unit = KG_IN_PERCENT;
    else if (matches_any("*_bytes*.per_second|*_throughput", name))
        reading.unit = KG_IN_BYTES_A_SECOND;
    else if (matches_any("*_bytes*.sum|*_bytes", name))
        reading.unit = KG_IN_BYTES;
    return reading;
}

kg_counter_value kg_describe_derived(kg_derived which) {
    static const struct {
        const char *name, *label, *block;
        kg_counter_unit unit;
    } derived[KG_DERIVED_COUNT] = {
        [KG_BYTES_FETCHED] = {"bytes_fetched", "bytes fetched", memory, KG_IN_BYTES},
        [KG_BYTES_WRITTEN] = {"bytes_written", "bytes written", memory, KG_IN_BYTES},
        [KG_BANDWIDTH] = {"bandwidth", "achieved bandwidth", memory, KG_IN_BYTES_A_SECOND},
        [KG_L2_HIT_RATE] = {"l2_hit_rate", "L2 hit rate", l2, KG_IN_PERCENT},
        [KG_VALU_BUSY] = {"valu_busy", "VALU busy", compute, KG_IN_PERCENT},
        [KG_BANK_CONFLICTS] = {"bank_conflicts", "bank conflicts", shared, KG_IN_NUMBERS},
        [KG_BANK_CONFLICT_TIME] = {"bank_conflict_time", "time in bank conflicts", shared, KG_IN_PERCENT},
        [KG_OCCUPANCY] = {"occupancy", "achieved occupancy", waves, KG_IN_PERCENT},
        [KG_FLOPS] = {"flops", "floating-point operations", compute, KG_IN_NUMBERS},
    };
    return (kg_counter_value){.name = kg_str_of(derived[which].name),
                              .label = kg_str_of(derived[which].label),
                              .block = derived[which].block,
                              .unit = derived[which].unit,
                              .derived = true};
}
