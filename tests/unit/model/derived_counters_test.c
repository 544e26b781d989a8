#include <math.h>

#include "model/counters.h"
#include "support/sketch.h"
#include "support/unit.h"

typedef struct {
    const char *name;
    double value;
} raw_counter;

#define COUNTERS(...) ((const raw_counter[]){__VA_ARGS__, {NULL}})

/* Of a kernel whose launches take a microsecond. */
static kg_readings read_of_kernel(kg_device device, const raw_counter *counters) {
    kg_runs runs = {0};
    kg_catalog *catalog = &sketch_steps(&runs, SKETCH({"k"}, {"other"}), 2)->catalog;
    KG_PUSH(catalog->devices, device);
    for (; counters->name; counters++) {
        kg_catalog_count(catalog, 0, kg_str_of(counters->name), 2 * counters->value, 2);
        kg_catalog_count(catalog, 1, kg_str_of(counters->name), 12345, 1);
    }
    kg_counter_index *index = kg_counter_index_new(&runs);
    kg_readings readings = kg_read_counters(index, KG_KIND_KERNEL, &KG_STR("k"), 1);
    kg_counter_index_free(index);
    kg_runs_free(&runs);
    return readings;
}

static void assert_derives(kg_device device, const raw_counter *counters, kg_derived which, double expected) {
    kg_readings readings = read_of_kernel(device, counters);
    double actual = readings.derived[which];
    kg_readings_free(&readings);
    if (isnan(expected) ? !isnan(actual) : !(fabs(actual - expected) <= 1e-9 * expected))
        fail_msg("derived counter %d is %g, not %g", which, actual, expected);
}

static void derives_amd_counters(void **state) {
    (void)state;
    kg_device mi200 = {.architecture = KG_STR("gfx90a"), .compute_units = 100};
    kg_device mi300 = {.architecture = KG_STR("gfx942"), .compute_units = 200, .dies = 8}, unknown = {0};
    assert_derives(unknown, COUNTERS({"TCC_EA_RDREQ_sum", 10}, {"TCC_EA_RDREQ_32B_sum", 4}), KG_BYTES_FETCHED,
                   512);
    assert_derives(unknown,
                   COUNTERS({"TCC_EA0_RDREQ_sum", 10}, {"TCC_EA0_RDREQ_32B_sum", 4}, {"TCC_BUBBLE_sum", 5}),
                   KG_BYTES_FETCHED, 832);
    assert_derives(unknown, COUNTERS({"TCC_EA0_RDREQ_sum", 10}, {"TCC_EA0_RDREQ_32B_sum", 4}),
                   KG_BYTES_FETCHED, NAN);
    assert_derives(unknown, COUNTERS({"TCC_EA_WRREQ_sum", 10}, {"TCC_EA_WRREQ_64B_sum", 4}), KG_BYTES_WRITTEN,
                   448);
    assert_derives(unknown, COUNTERS({"FETCH_SIZE", 3}, {"WRITE_SIZE", 1}), KG_BANDWIDTH, 4096e6);
    assert_derives(unknown,
                   COUNTERS({"TCC_HIT[0]", 10}, {"TCC_HIT[1]", 20}, {"TCC_MISS[0]", 1}, {"TCC_MISS_sum", 10}),
                   KG_L2_HIT_RATE, 75);
    assert_derives(unknown, COUNTERS({"TCC_HIT_sum", 0}, {"TCC_MISS_sum", 0}), KG_L2_HIT_RATE, NAN);

    const raw_counter *cycles = COUNTERS({"GRBM_GUI_ACTIVE", 80}, {"SQ_ACTIVE_INST_VALU", 1000},
                                         {"SQ_WAVE_CYCLES", 8000}, {"SQ_LDS_BANK_CONFLICT", 400});
    assert_derives(mi200, cycles, KG_VALU_BUSY, 12.5);
    assert_derives(mi200, cycles, KG_OCCUPANCY, 12.5);
    assert_derives(mi200, cycles, KG_BANK_CONFLICT_TIME, 5);
    assert_derives(mi300, cycles, KG_VALU_BUSY, 50);
    assert_derives(unknown, cycles, KG_VALU_BUSY, NAN);
    mi300.dies = 1; /* as one release of Omniperf wrongly says */
    assert_derives(mi300, cycles, KG_VALU_BUSY, NAN);
    assert_derives(unknown,
                   COUNTERS({"SQ_INSTS_VALU_ADD_F32", 1}, {"SQ_INSTS_VALU_FMA_F64", 2},
                            {"SQ_INSTS_VALU_MFMA_MOPS_BF16", 1}),
                   KG_FLOPS, 832);
}

static void derives_nvidia_counters(void **state) {
    (void)state;
    kg_device unknown = {0};
    assert_derives(unknown, COUNTERS({"dram__bytes_op_read.sum", 700}, {"dram__bytes_write.sum", 300}),
                   KG_BANDWIDTH, 1e9);
    assert_derives(unknown, COUNTERS({"Achieved Occupancy", 40}), KG_OCCUPANCY, 40);
    assert_derives(unknown,
                   COUNTERS({"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 5},
                            {"sm__sass_thread_inst_executed_op_dadd_pred_on.sum", 1}),
                   KG_FLOPS, 11);
    assert_derives(unknown, COUNTERS({"sm__ops_path_tensor_src_bf16_dst_fp32.sum", 0}), KG_FLOPS, NAN);
}

static void counts_requests_of_every_size(void **state) {
    (void)state;
    kg_device mi350 = {.architecture = KG_STR("gfx950"), .compute_units = 256, .dies = 8}, unknown = {0};
    assert_derives(mi350,
                   COUNTERS({"TCC_EA0_RDREQ_sum", 10}, {"TCC_EA0_RDREQ_32B_sum", 1},
                            {"TCC_EA0_RDREQ_64B_sum", 2}, {"TCC_EA0_RDREQ_128B_sum", 7},
                            {"TCC_BUBBLE_sum", 0}, {"FETCH_SIZE", 0.6}),
                   KG_BYTES_FETCHED, 1056);
    assert_derives(mi350,
                   COUNTERS({"TCC_EA0_RDREQ_sum", 10}, {"TCC_EA0_RDREQ_32B_sum", 1}, {"TCC_BUBBLE_sum", 0}),
                   KG_BYTES_FETCHED, NAN);
    assert_derives(unknown,
                   COUNTERS({"GL2C_EA_RDREQ_32B_sum", 1}, {"GL2C_EA_RDREQ_64B_sum", 1},
                            {"GL2C_EA_RDREQ_96B_sum", 1}, {"GL2C_EA_RDREQ_128B_sum", 1}),
                   KG_BYTES_FETCHED, 320);
    assert_derives(unknown,
                   COUNTERS({"TCC_EA_WRREQ_sum", 2}, {"TCC_EA_WRREQ_64B_sum", 1}, {"TCC_EA1_WRREQ_sum", 3},
                            {"TCC_EA1_WRREQ_64B_sum", 3}),
                   KG_BYTES_WRITTEN, 288);
    assert_derives(unknown, COUNTERS({"dram_read_transactions", 3}), KG_BYTES_FETCHED, 96);
}

static void weighs_narrow_arithmetic(void **state) {
    (void)state;
    kg_device unknown = {0};
    assert_derives(unknown,
                   COUNTERS({"smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", 100},
                            {"smsp__sass_thread_inst_executed_op_hadd_pred_on.sum", 10},
                            {"smsp__sass_thread_inst_executed_op_hmul_pred_on.sum", 1}),
                   KG_FLOPS, 422);
    assert_derives(unknown, COUNTERS({"SQ_INSTS_VALU_MFMA_MOPS_F6F4", 3}), KG_FLOPS, 1536);
    assert_derives(unknown,
                   COUNTERS({"sm__ops_path_tensor_src_fp16_dst_fp32_sparsity_off.sum", 70},
                            {"sm__ops_path_tensor_src_fp16_dst_fp16.sum", 5},
                            {"sm__ops_path_tensor_src_fp16_dst_fp16_sparsity_off.sum", 5}),
                   KG_FLOPS, 75);
    assert_derives(unknown, COUNTERS({"flop_count_sp", 7}, {"flop_count_dp", 2}), KG_FLOPS, 9);
}

static void chooses_the_roof_by_the_work(void **state) {
    (void)state;
    kg_device mi200 = {.compute_units = 104,
                       .peak_gflops = {[KG_VECTOR_FP32] = 21000, [KG_MATRIX_FP16] = 165000}};
    kg_readings matrix =
        read_of_kernel(mi200, COUNTERS({"SQ_INSTS_VALU_MFMA_MOPS_F16", 9}, {"SQ_INSTS_VALU_ADD_F32", 9}));
    assert_int_equal(matrix.roof.arithmetic, KG_MATRIX_FP16);
    assert_true(matrix.roof.gflops == 165000);
    kg_readings_free(&matrix);
    kg_readings half = read_of_kernel(
        (kg_device){0},
        COUNTERS({"smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", 1},
                 {"derived__sm__sass_thread_inst_executed_op_hfma_pred_on_x4", 4000},
                 {"sm__cycles_elapsed.avg.per_second", 2e9}, {"dram__bytes.sum.peak_sustained", 500},
                 {"dram__cycles_elapsed.avg.per_second", 3e9}));
    assert_true(fabs(half.roof.gflops - 8000) < 1e-6 && fabs(half.roof.gigabytes - 1500) < 1e-6);
    kg_readings_free(&half);
}

static void lists_derived_first_with_blocks_and_units(void **state) {
    (void)state;
    kg_readings readings = read_of_kernel((kg_device){0}, COUNTERS({"lts__t_sector_hit_rate.pct", 87.5},
                                                                   {"TCC_EA_RDREQ_sum", 2500},
                                                                   {"SQ_LDS_IDX_ACTIVE", 1}, {"mystery", 2}));
    static const char *const expected[][3] = {{"L2 hit rate", "L2 cache", "87.5%"},
                                              {"lts__t_sector_hit_rate.pct", "L2 cache", "87.5%"},
                                              {"TCC_EA_RDREQ_sum", "Device memory", "2.50 k"},
                                              {"SQ_LDS_IDX_ACTIVE", "Shared memory", "1"},
                                              {"mystery", "Other", "2"}};
    assert_int_equal(readings.count, KG_COUNT(expected));
    for (size_t i = 0; i < readings.count; i++) {
        assert_str_is(readings.items[i].label, expected[i][0]);
        assert_string_equal(readings.items[i].block, expected[i][1]);
        assert_string_equal(kg_show_reading(&readings.items[i]).text, expected[i][2]);
        assert_int_equal(readings.items[i].consumed, i == 1);
    }
    kg_readings_free(&readings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derives_amd_counters),
        cmocka_unit_test(derives_nvidia_counters),
        cmocka_unit_test(counts_requests_of_every_size),
        cmocka_unit_test(weighs_narrow_arithmetic),
        cmocka_unit_test(chooses_the_roof_by_the_work),
        cmocka_unit_test(lists_derived_first_with_blocks_and_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
