/* The fields that a structure of the model and its message share by name, for the encoder and the decoder
 * both. N is a whole number from 0 to a bound, R a real number within a bound either way, I an id below a
 * count of the profile's, and T a text. */
#ifndef KG_INGEST_SNAPSHOT_FIELDS_H
#define KG_INGEST_SNAPSHOT_FIELDS_H

#include <float.h>

#include "base/limits.h"

#define KG_MOST_STORED_CALLS (UINT64_C(1) << 53)
#define KG_MOST_STORED_KERNELS                                                  \
    (16 * (size_t)KG_MAX_KERNELS) /* the ranks of a job may each have their own \
                                   */
#define KG_MOST_STORED_PERCENT 1e6
#define KG_MOST_STORED_RANK INT32_MAX

/* clang-format off */
#define KG_ORIGIN_FIELDS(N, R, I, T) \
    T(format) T(producer) T(event) T(commit) T(driver) N(date, INT64_MAX) N(tick_ns, KG_MAX_TIME_NS) \
    N(truncated, 1)

#define KG_METRIC_FIELDS(N, R, I, T) \
    T(name) T(unit) N(better, KG_BETTER_UNKNOWN) N(varies, KG_VARIES_COUNTS) N(disturbance, KG_REPLAYED) \
    N(of_suite, 1) N(repetitions, 1) N(relative, 1) N(on_request, 1)

#define KG_SHAPE_FIELDS(N, R, I, T) \
    N(known, UINT32_MAX) N(registers, UINT32_MAX) N(accumulator_registers, UINT32_MAX) \
    N(scalar_registers, UINT32_MAX) N(shared_bytes, UINT32_MAX) N(scratch_bytes, UINT32_MAX) \
    N(occupancy_percent, UINT32_MAX) N(simd_width, UINT32_MAX) N(bytes, UINT64_MAX)

#define KG_KERNEL_FIELDS(N, R, I, T) \
    N(calls, KG_MOST_STORED_CALLS) N(total, KG_MAX_TIME_NS) R(fraction, KG_MOST_STORED_CALLS) N(collective, 1)

#define KG_INSTRUCTION_FIELDS(N, R, I, T) R(percent, KG_MOST_STORED_PERCENT) N(classes, UINT32_MAX)

#define KG_COUNTER_FIELDS(N, R, I, T) \
    I(kernel, kernels) I(name, texts) R(sum, DBL_MAX) N(launches, KG_MOST_STORED_CALLS)

#define KG_DEVICE_FIELDS(N, R, I, T) \
    T(model) T(architecture) N(compute_units, UINT32_MAX) N(dies, UINT32_MAX) R(peak_gigabytes, DBL_MAX) \
    N(used, 1)

#define KG_FIGURE_FIELDS(N, R, I, T) \
    I(metric, metrics) N(count, KG_MOST_STORED_CALLS) R(mean, DBL_MAX) R(deviation, DBL_MAX) N(witness, 1)

#define KG_STEP_FIELDS(N, R, I, T) \
    N(count, UINT32_MAX) N(wall, KG_MAX_TIME_NS) N(busy, KG_MAX_TIME_NS) N(compute, KG_MAX_TIME_NS) \
    N(communication, KG_MAX_TIME_NS) N(copy, KG_MAX_TIME_NS) N(communication_overlap, KG_MAX_TIME_NS) \
    N(copy_overlap, KG_MAX_TIME_NS) I(phase, texts) N(batch, UINT32_MAX) N(tokens, UINT32_MAX) \
    N(graph_replays, KG_MOST_STORED_CALLS) N(single_launches, KG_MOST_STORED_CALLS) \
    N(starved, KG_MAX_TIME_NS) N(kernel_overlap, KG_MAX_TIME_NS)

#define KG_SERIES_FIELDS(N, R, I, T) \
    I(kernel, kernels) I(shape, shapes) I(op, texts) I(phase, texts) I(module, texts) I(inputs, texts) \
    I(site, texts) N(calls, KG_MOST_STORED_CALLS) N(impossible_calls, KG_MOST_STORED_CALLS) \
    R(total, KG_MAX_TIME_NS) R(median, KG_MAX_TIME_NS) R(least, KG_MAX_TIME_NS) R(most, KG_MAX_TIME_NS) \
    R(deviation, KG_MAX_TIME_NS)

#define KG_RANK_FIELDS(N, R, I, T) \
    N(compute, KG_MAX_TIME_NS) N(communication, KG_MAX_TIME_NS) N(devices, UINT32_MAX) N(awaited, KG_MAX_TIME_NS)

#define KG_RESOURCE_FIELDS(N, R, I, T) \
    N(registers, UINT32_MAX) N(accumulator_registers, UINT32_MAX) N(scalar_registers, UINT32_MAX) \
    N(shared_bytes, UINT32_MAX) N(dynamic_shared_bytes, UINT32_MAX) N(scratch_bytes, UINT32_MAX) \
    N(spills, UINT32_MAX) N(scalar_spills, UINT32_MAX) N(launch_bound, UINT32_MAX) N(warp_size, UINT32_MAX) \
    N(code_bytes, UINT32_MAX)

#define KG_RUN_FIELDS(N, R, I, T) N(step_source, KG_STEPS_INFERRED) T(scope) N(waits_removed, 1) N(steps_numbered, 1)

#define KG_EACH_LAUNCH_COLUMN(C) \
    C(counts) C(durations) C(steps) C(cell_steps) C(cell_calls) C(cell_totals) C(order) \
    C(collective_series) C(collective_steps) C(collective_durations)
#define KG_COLUMN_ENTRY(name) KG_COLUMN_##name,
enum { KG_EACH_LAUNCH_COLUMN(KG_COLUMN_ENTRY) KG_LAUNCH_COLUMNS };
/* clang-format on */

#endif
