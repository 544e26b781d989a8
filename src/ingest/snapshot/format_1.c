/* Reads the content of format 1, which release 0.1 wrote: fields in a fixed order, with no tags. Whole
 * numbers are unsigned LEB128, and a list or a text starts with its length. */
#include <math.h>

#include "ingest/snapshot/content.h"
#include "ingest/snapshot/fields.h"
#include "ingest/work.h"

enum {
    MORE = 0x80,
    BITS = 7,
    SAMPLES = 256,
    LONGEST = 8,
    STEPS = 256,
    ORDER = 32768,
    KINDS = 5,
    DIRECTIONS = 5
};

/* A value out of bounds sets `failed`; after that, reading gives zeros. */
typedef struct {
    kg_str unread;
    bool failed;
    kg_profile *profile;
} cursor;

static bool require(cursor *in, bool holds) {
    in->failed |= !holds;
    return !in->failed;
}

static uint64_t number(cursor *in, uint64_t most) {
    uint64_t value = 0;
    for (unsigned shift = 0; require(in, in->unread.len && shift < 64); shift += BITS) {
        unsigned char byte = (unsigned char)*in->unread.data++;
        in->unread.len--;
        value |= (uint64_t)(byte & (MORE - 1)) << shift;
        if (byte < MORE)
            return require(in, value <= most) ? value : 0;
    }
    return 0;
}

static uint32_t small_number(cursor *in) {
    return (uint32_t)number(in, UINT32_MAX);
}

static uint32_t id_below(cursor *in, size_t count) {
    return require(in, count) ? (uint32_t)number(in, count - 1) : 0;
}

static int64_t time_ns(cursor *in) {
    return (int64_t)number(in, KG_MAX_TIME_NS);
}

static int64_t rank_or_unknown(cursor *in) {
    return (int64_t)number(in, KG_MOST_STORED_RANK) - 1;
}

/* The zigzag-coded difference from `previous`. */
static int64_t change(cursor *in, int64_t previous, uint64_t most) {
    uint64_t zigzag = number(in, UINT64_MAX);
    uint64_t result = (uint64_t)previous + (zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1);
    return require(in, result <= most) ? (int64_t)result : 0;
}

/* A whole one is 1 + the number. Any other is 0 and then its bits. */
static double real(cursor *in, double most) {
    uint64_t tag = number(in, KG_MOST_STORED_CALLS), bits = tag ? 0 : number(in, UINT64_MAX);
    double value = (double)(tag - 1);
    if (!tag)
        memcpy(&value, &bits, sizeof bits);
    return require(in, fabs(value) <= most) ? value : 0;
}

static size_t length(cursor *in, size_t most) {
    size_t count = number(in, most);
    return require(in, count <= in->unread.len) ? count : 0;
}

/* Loops over a list, and stops at the first fault. */
#define EACH_INDEX(in, most) for (size_t at = 0, count = length(in, most); at < count && !(in)->failed; at++)

static kg_str text(cursor *in) {
    size_t len = length(in, SIZE_MAX);
    kg_str found = {in->unread.data, len};
    in->unread = kg_str_slice(in->unread, len, SIZE_MAX);
    return found;
}

static kg_str kept_text(cursor *in) {
    return kg_arena_copy(&in->profile->catalog.arena, text(in));
}

static void read_origin(cursor *in) {
    static const kg_metric *const methods[] = {&kg_device_time,   &kg_counted_time,    &kg_replayed_time,
                                               &kg_host_time,     &kg_repetition_time, &kg_mean_time,
                                               &kg_sample_weight, &kg_sample_share};
    kg_origin *origin = &in->profile->origin;
    kg_str unit;
    kg_str *texts[] = {&origin->format, &origin->producer, &unit,
                       &origin->event,  &origin->commit,   &in->profile->scope};
    for (size_t i = 0; i < KG_COUNT(texts); i++)
        *texts[i] = kept_text(in);
    origin->metric = *methods[id_below(in, KG_COUNT(methods))];
    origin->metric.unit = unit;
    origin->tick_ns = time_ns(in);
    origin->rank = rank_or_unknown(in);
    origin->world_size = rank_or_unknown(in);
    origin->truncated = number(in, 1);
}

static void read_shapes(cursor *in, kg_catalog *catalog) {
    EACH_INDEX (in, KG_NO_ID - 1) {
        kg_shape shape = {.known = small_number(in)};
        for (size_t axis = 0; axis < 3; axis++)
            shape.grid[axis] = small_number(in);
        for (size_t axis = 0; axis < 3; axis++)
            shape.block[axis] = small_number(in);
        uint32_t *fields[] = {&shape.registers,    &shape.accumulator_registers, &shape.scalar_registers,
                              &shape.shared_bytes, &shape.scratch_bytes,         &shape.occupancy_percent,
                              &shape.simd_width};
        for (size_t i = 0; i < KG_COUNT(fields); i++)
            *fields[i] = small_number(in);
        shape.bytes = number(in, UINT64_MAX);
        require(in, kg_catalog_shape(catalog, &shape) == at + 1);
    }
}

static void read_listing(cursor *in, kg_catalog *catalog, uint32_t kernel) {
    KG_VEC(kg_instruction) lines = {0};
    kg_instruction line = {0};
    EACH_INDEX (in, SIZE_MAX) {
        line.address += number(in, UINT64_MAX);
        line.text = text(in);
        line.source = text(in);
        line.percent = real(in, KG_MOST_STORED_PERCENT);
        line.classes = small_number(in);
        KG_PUSH(lines, line);
    }
    if (lines.count)
        kg_catalog_set_listing(catalog, kernel, (kg_listing){lines.items, lines.count});
    KG_FREE(lines);
}

static void read_kernels(cursor *in, kg_catalog *catalog) {
    EACH_INDEX (in, KG_MOST_STORED_KERNELS) {
        kg_kind kind = id_below(in, KINDS);
        kg_str name = text(in);
        if (!require(in, name.len <= KG_MAX_NAME_BYTES && kg_catalog_kernel(catalog, kind, name) == at))
            return;
        kg_kernel *kernel = &catalog->kernels.items[at];
        kernel->calls = number(in, KG_MOST_STORED_CALLS);
        kernel->total = change(in, 0, KG_MAX_TIME_NS);
        kernel->fraction = real(in, (double)KG_MOST_STORED_CALLS);
        read_listing(in, catalog, (uint32_t)at);
    }
}

static void read_catalog(cursor *in, kg_catalog *catalog) {
    EACH_INDEX (in, KG_NO_ID - 1) {
        require(in, kg_catalog_text(catalog, text(in)) == at + 1);
    }
    read_shapes(in, catalog);
    read_kernels(in, catalog);
    EACH_INDEX (in, KG_NO_ID - 1) {
        uint32_t kernel = id_below(in, catalog->kernels.count);
        kg_str name = kg_text_at(catalog, id_below(in, catalog->texts.keys.count + 1));
        double sum = real(in, DBL_MAX);
        kg_catalog_count(catalog, kernel, name, sum, number(in, KG_MOST_STORED_CALLS));
        require(in, catalog->counters.count == at + 1);
    }
    EACH_INDEX (in, KG_NO_ID - 1) {
        if (!require(in, kg_catalog_device(catalog, text(in)) == at))
            return;
        kg_device *device = &catalog->devices.items[at];
        device->model = kept_text(in);
        device->architecture = kept_text(in);
        device->compute_units = small_number(in);
        device->dies = small_number(in);
        device->peak_gflops[KG_VECTOR_FP32] = real(in, DBL_MAX);
        device->peak_gigabytes = real(in, DBL_MAX);
        device->used = number(in, 1);
    }
}

static kg_step read_step(cursor *in) {
    kg_step step = {.count = small_number(in)};
    int64_t *times[] = {&step.wall,          &step.busy, &step.compute,
                        &step.communication, &step.copy, &step.communication_overlap,
                        &step.copy_overlap};
    require(in, step.count);
    for (size_t i = 0; i < KG_COUNT(times); i++)
        *times[i] = time_ns(in);
    for (size_t direction = 0; direction < DIRECTIONS; direction++) {
        step.copy_time[direction] = time_ns(in);
        step.copy_bytes[direction] = number(in, INT64_MAX);
    }
    return step;
}

static kg_sample next_sample(cursor *in, kg_sample *sample) {
    sample->duration = change(in, sample->duration, KG_MAX_TIME_NS);
    sample->step = (uint32_t)change(in, sample->step, in->profile->steps.count);
    return *sample;
}

static void read_launches(cursor *in, kg_series *series) {
    kg_sample sample = {0};
    kg_cell cell = {0};
    EACH_INDEX (in, KG_MIN(series->calls, SAMPLES)) {
        KG_PUSH(series->samples, next_sample(in, &sample));
    }
    EACH_INDEX (in, KG_MIN(series->calls, LONGEST)) {
        KG_PUSH(series->longest, next_sample(in, &sample));
    }
    require(in, !series->samples.count || series->longest.count);
    EACH_INDEX (in, in->profile->steps.count + 1) {
        cell.step = (uint32_t)change(in, cell.step, in->profile->steps.count);
        cell.calls = number(in, series->calls);
        cell.total = change(in, cell.total, KG_MAX_TIME_NS);
        require(in, cell.calls && (!at || cell.step > KG_LAST(series->cells).step));
        KG_PUSH(series->cells, cell);
    }
}

static void read_series(cursor *in, kg_profile *profile) {
    const kg_catalog *catalog = &profile->catalog;
    uint32_t kernel = 0;
    EACH_INDEX (in, KG_NO_ID - 1) {
        kg_series series = {.kernel = kernel += id_below(in, catalog->kernels.count - kernel)};
        series.shape = id_below(in, catalog->shapes.keys.count + 1);
        series.op = id_below(in, catalog->texts.keys.count + 1);
        series.calls = number(in, KG_MOST_STORED_CALLS);
        series.impossible_calls = number(in, KG_MOST_STORED_CALLS);
        double *figures[] = {&series.total, &series.median, &series.least, &series.most, &series.deviation};
        for (size_t i = 0; i < KG_COUNT(figures); i++)
            *figures[i] = real(in, (double)KG_MAX_TIME_NS);
        require(in, series.total >= 0);
        read_launches(in, &series);
        KG_PUSH(profile->series, series);
    }
    uint32_t id = 0;
    require(in, profile->series.count);
    EACH_INDEX (in, ORDER) {
        id = (uint32_t)change(in, id, profile->series.count - 1);
        KG_PUSH(profile->order, id);
    }
}

/* A run's ranks are all unknown, or all known and rising. */
static void read_ranks(cursor *in, kg_profile *profile) {
    EACH_INDEX (in, KG_MOST_STORED_RANK) {
        kg_rank rank = {.rank = rank_or_unknown(in)};
        rank.compute = time_ns(in);
        rank.communication = time_ns(in);
        rank.devices = small_number(in);
        if (at)
            require(in, KG_LAST(profile->ranks).rank == KG_UNKNOWN
                            ? rank.rank == KG_UNKNOWN
                            : rank.rank > KG_LAST(profile->ranks).rank);
        KG_PUSH(profile->ranks, rank);
    }
    require(in, profile->ranks.count);
}

static void read_run(cursor *in, kg_profile *profile) {
    read_origin(in);
    read_catalog(in, &profile->catalog);
    profile->step_source = id_below(in, KG_STEPS_INFERRED + 1);
    profile->whole = read_step(in);
    EACH_INDEX (in, STEPS) {
        KG_PUSH(profile->steps, read_step(in));
    }
    require(in, (profile->step_source == KG_STEPS_NONE) == !profile->steps.count);
    read_series(in, profile);
    read_ranks(in, profile);
    EACH_INDEX (in, SIZE_MAX) {
        kg_str code = kept_text(in), message = text(in);
        kg_notes_add(&profile->notes, code.data, "%.*s", KG_FMT(message));
    }
    require(in, kg_has_work(&profile->catalog));
}

bool kg_decode_format_1(kg_str content, kg_str path, kg_runs *runs) {
    cursor in = {content};
    EACH_INDEX (&in, KG_MAX_SNAPSHOT_RUNS) {
        KG_PUSH(runs->profiles, in.profile = kg_profile_new(&(kg_origin){path, .process = KG_UNKNOWN}));
        read_run(&in, in.profile);
    }
    return require(&in, in.profile && !in.unread.len);
}
