/* A kernel's floating-point operations, and the roof of the arithmetic that does most of them. */
#include <stdio.h>

#include "model/counter_facts.h"

static const struct {
    const char *name;
    const char *amd_type;
    const char *nvidia_type; /* an instruction's first letter, or the source types of a tensor path */
    const char *nvprof_metric;
} arithmetics[KG_ARITHMETIC_COUNT] = {
    [KG_VECTOR_FP32] = {"FP32", "F32", "f", "flop_count_sp"},
    [KG_VECTOR_FP16] = {"FP16", "F16", "h", "flop_count_hp"},
    [KG_VECTOR_FP64] = {"FP64", "F64", "d", "flop_count_dp"},
    [KG_MATRIX_FP4] = {"FP4 and FP6 matrix", "F6F4", "fp4"},
    [KG_MATRIX_FP8] = {"FP8 matrix", "F8", "fp8"},
    [KG_MATRIX_FP16] = {"FP16 matrix", "F16", "fp16"},
    [KG_MATRIX_BF16] = {"BF16 matrix", "BF16", "bf16"},
    [KG_MATRIX_FP32] = {"FP32 matrix", "F32", "tf32"},
    [KG_MATRIX_FP64] = {"FP64 matrix", "F64", "fp64"},
};

const char *kg_arithmetic_name(kg_arithmetic arithmetic) {
    return arithmetics[arithmetic].name;
}

KG_PRINTF(2, 3) static double spelled(const kg_readings *raw, const char *format, ...) {
    char name[160];
    va_list parts;
    va_start(parts, format);
    vsnprintf(name, sizeof name, format, parts);
    va_end(parts);
    return kg_counter_among(raw, name);
}

/* A vector instruction works on 64 lanes, and matrix operations are counted in 512s. Source: "VALU FLOPs"
 * and "MFMA FLOPs" in rocprofiler-compute's analysis_configs. */
static double amd_operations(const kg_readings *raw, kg_arithmetic kind) {
    static const char *const single[] = {"ADD", "MUL", "TRANS"};
    const char *type = arithmetics[kind].amd_type;
    if (kind >= KG_MATRIX_FP4)
        return 512 * spelled(raw, "SQ_INSTS_VALU_MFMA_MOPS_%s", type);
    double sum = 2 * spelled(raw, "SQ_INSTS_VALU_FMA_%s", type);
    for (size_t i = 0; i < KG_COUNT(single); i++)
        sum = kg_sum_known(sum, spelled(raw, "SQ_INSTS_VALU_%s_%s", single[i], type));
    return 64 * sum;
}

static double instructions(const kg_readings *raw, const char *type, const char *operation, const char *sum) {
    return kg_either(spelled(raw, "smsp__sass_thread_inst_executed_op_%s%s_pred_on.%s", type, operation, sum),
                     spelled(raw, "sm__sass_thread_inst_executed_op_%s%s_pred_on.%s", type, operation, sum));
}

/* A half-precision instruction works on a pair. Source: hadd_pred_on_x2, hmul_pred_on_x2, hfma_pred_on_x4
 * and ffma_pred_on_x2 in Nsight Compute's roofline sections. */
static double lanes(kg_arithmetic kind) {
    return kind == KG_VECTOR_FP16 ? 2 : 1;
}

static double tensor_path(const kg_readings *raw, const char *type, const char *result, const char *sum) {
    double parts =
        kg_sum_known(spelled(raw, "sm__ops_path_tensor_src_%s%s_sparsity_off.%s", type, result, sum),
                     spelled(raw, "sm__ops_path_tensor_src_%s%s_sparsity_on.%s", type, result, sum));
    return kg_either(spelled(raw, "sm__ops_path_tensor_src_%s%s.%s", type, result, sum), parts);
}

/* A path is recorded whole, or by the type of its result, and each of those whole or by sparsity. */
static double nvidia_operations(const kg_readings *raw, kg_arithmetic kind) {
    const char *type = arithmetics[kind].nvidia_type;
    if (kind >= KG_MATRIX_FP4) {
        double parts = kg_sum_known(tensor_path(raw, type, "_dst_fp16", "sum"),
                                    tensor_path(raw, type, "_dst_fp32", "sum"));
        double whole = kg_either(tensor_path(raw, type, "", "sum"), parts);
        return whole > 0 ? whole : NAN; /* an idle tensor path says nothing of the other work */
    }
    double single =
        kg_sum_known(instructions(raw, type, "add", "sum"), instructions(raw, type, "mul", "sum"));
    return kg_either(lanes(kind) * kg_sum_known(single, 2 * instructions(raw, type, "fma", "sum")),
                     kg_counter_among(raw, arithmetics[kind].nvprof_metric));
}

/* Operations a cycle at most. Source: the ceilings of Nsight Compute's roofline sections. */
static double nvidia_peak(const kg_readings *raw, kg_arithmetic kind) {
    static const char peak[] = "sum.peak_sustained";
    const char *type = arithmetics[kind].nvidia_type;
    if (kind < KG_MATRIX_FP4) {
        double fused = 2 * lanes(kind);
        return kg_either(fused * instructions(raw, type, "fma", peak),
                         spelled(raw,
                                 "derived__sm__sass_thread_inst_executed_op_%sfma_pred_on_x%.0f|"
                                 "Theoretical Predicated-On %cFMA Operations",
                                 type, fused, *type - ('a' - 'A')));
    }
    static const char *const results[] = {"", "_dst_fp16", "_dst_fp32"};
    double most = NAN;
    for (size_t i = 0; i < KG_COUNT(results); i++)
        most = fmax(most, kg_either(spelled(raw, "sm__ops_path_tensor_src_%s%s_sparsity_off.%s", type,
                                            results[i], peak),
                                    tensor_path(raw, type, results[i], peak)));
    return most;
}

static kg_roof roof_of(const kg_readings *raw, kg_arithmetic kind) {
    double gflops = nvidia_peak(raw, kind) / 1e9 *
                    kg_counter_among(raw, "sm__cycles_elapsed.avg.per_second|"
                                          "smsp__cycles_elapsed.avg.per_second|SM Frequency");
    double gigabytes =
        kg_counter_among(raw, "dram__bytes.sum.peak_sustained|Theoretical DRAM Bytes Accessible") *
        kg_counter_among(raw, "dram__cycles_elapsed.avg.per_second|DRAM Frequency") / 1e9;
    const kg_device *device = raw->device;
    return (kg_roof){kind, fmax(kg_either(gflops, device ? device->peak_gflops[kind] : 0), 0),
                     fmax(kg_either(gigabytes, device ? device->peak_gigabytes : 0), 0)};
}

void kg_derive_arithmetic(kg_readings *raw) {
    kg_arithmetic busiest = KG_VECTOR_FP32;
    double most = 0, sum = NAN;
    for (kg_arithmetic kind = 0; kind < KG_ARITHMETIC_COUNT; kind++) {
        double operations = kg_either(amd_operations(raw, kind), nvidia_operations(raw, kind));
        sum = kg_sum_known(sum, operations);
        if (operations > most)
            most = operations, busiest = kind;
    }
    raw->derived[KG_FLOPS] = sum;
    raw->roof = roof_of(raw, busiest);
}
