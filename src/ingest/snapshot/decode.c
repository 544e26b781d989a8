#include <math.h>

#include "ingest/snapshot/content.h"
#include "ingest/snapshot/fields.h"
#include "ingest/work.h"
#include "snapshot.pb-c.h"

/* A message that kerngate writes unpacks to less than this; a forged list of empty ones would not. */
enum { MOST_GROWTH = 32, GROWTH_ALLOWANCE = 1 << 20, MOST_UNPACKED = 1 << 30 };

typedef struct {
    kg_profile *profile;
    kg_arena messages;
    size_t room;                            /* for those */
    size_t kernels, shapes, texts, metrics; /* ids are below these */
    bool failed;
} decoder;

#define GET_NUMBER(name, most) to->name = (__typeof__(to->name))number(in, (uint64_t)from->name, (most));
#define GET_REAL(name, most) to->name = real(in, from->name, (double)(most));
#define GET_ID(name, list) to->name = id_below(in, from->name, in->list);
#define GET_TEXT(name) to->name = kg_arena_copy(&in->profile->catalog.arena, text_of(from->name));
#define GET_FIELDS(FIELDS) FIELDS(GET_NUMBER, GET_REAL, GET_ID, GET_TEXT)
#define GET_ARRAY(name, take, most)                                            \
    for (size_t at = 0; at < KG_MIN(from->n_##name, KG_COUNT(to->name)); at++) \
    to->name[at] = (__typeof__(+to->name[0]))take(in, from->name[at], (most))
/* Gives an empty list exactly this many zeroed elements: a history of a thousand runs has no room to spare.
 */
#define SIZE(vec, size)                     \
    ((vec).count = (vec).capacity = (size), \
     (vec).items = (vec).count ? kg_alloc((vec).count, sizeof *(vec).items) : NULL)

static bool require(decoder *in, bool holds) {
    in->failed |= !holds;
    return holds;
}

static uint64_t number(decoder *in, uint64_t value, uint64_t most) {
    return require(in, value <= most) ? value : 0;
}

static double real(decoder *in, double value, double most) {
    return require(in, fabs(value) <= most) ? value : 0;
}

static uint32_t id_below(decoder *in, uint64_t id, size_t count) {
    return require(in, id < count) ? (uint32_t)id : 0;
}

static int64_t rank_from(decoder *in, int64_t rank) {
    return require(in, rank >= KG_UNKNOWN && rank < KG_MOST_STORED_RANK) ? rank : KG_UNKNOWN;
}

static kg_str text_of(ProtobufCBinaryData bytes) {
    return bytes.len ? (kg_str){(const char *)bytes.data, bytes.len} : KG_STR("");
}

static void *allocate(void *context, size_t size) {
    decoder *in = context;
    if (size > in->room)
        return NULL;
    in->room -= size;
    return kg_arena_alloc(&in->messages, 1, size);
}

static void release(void *context, void *memory) {
    (void)context, (void)memory;
}

static void *unpack(decoder *in, const ProtobufCMessageDescriptor *descriptor, kg_str bytes) {
    ProtobufCAllocator allocator = {allocate, release, in};
    in->room = KG_MIN(MOST_GROWTH * bytes.len + GROWTH_ALLOWANCE, (size_t)MOST_UNPACKED);
    void *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.len, (const uint8_t *)bytes.data);
    require(in, message);
    return message;
}

static void get_metric(decoder *in, kg_metric *to, const Kgs__Metric *from) {
    GET_FIELDS(KG_METRIC_FIELDS)
}

static void get_origin(decoder *in, kg_origin *to, const Kgs__Origin *from) {
    GET_FIELDS(KG_ORIGIN_FIELDS)
    to->rank = rank_from(in, from->rank);
    to->world_size = rank_from(in, from->world_size);
    get_metric(in, &to->metric, from->metric);
    require(in, kg_is_measured(&to->metric));
}

static void get_shape(decoder *in, kg_shape *to, const Kgs__Shape *from) {
    GET_FIELDS(KG_SHAPE_FIELDS)
    GET_ARRAY(grid, number, UINT32_MAX);
    GET_ARRAY(block, number, UINT32_MAX);
}

static void get_listing(decoder *in, uint32_t id, const Kgs__Kernel *kernel) {
    kg_instruction *lines = KG_ARENA_NEW(&in->messages, kg_instruction, kernel->n_listing);
    for (size_t i = 0; i < kernel->n_listing; i++) {
        const Kgs__Instruction *from = kernel->listing[i];
        kg_instruction *to = &lines[i];
        GET_FIELDS(KG_INSTRUCTION_FIELDS)
        to->address = from->advance + (i ? to[-1].address : 0);
        to->text = text_of(from->text);
        to->source = text_of(from->source);
    }
    kg_catalog_set_listing(&in->profile->catalog, id, (kg_listing){lines, kernel->n_listing});
}

static void get_kernel(decoder *in, uint32_t id, const Kgs__Kernel *from) {
    kg_catalog *catalog = &in->profile->catalog;
    kg_kind kind = id_below(in, from->kind, KG_KIND_COUNT);
    if (!require(in, from->name.len <= KG_MAX_NAME_BYTES && id < KG_MOST_STORED_KERNELS &&
                         kg_catalog_kernel(catalog, kind, text_of(from->name)) == id))
        return;
    kg_kernel *to = &catalog->kernels.items[id];
    GET_FIELDS(KG_KERNEL_FIELDS)
    if (from->n_listing)
        get_listing(in, id, from);
}

static void get_device(decoder *in, uint32_t id, const Kgs__Device *from) {
    kg_catalog *catalog = &in->profile->catalog;
    if (!require(in, kg_catalog_device(catalog, text_of(from->id)) == id))
        return;
    kg_device *to = &catalog->devices.items[id];
    GET_FIELDS(KG_DEVICE_FIELDS)
    GET_ARRAY(peak_gflops, real, DBL_MAX);
}

/* Each entry has to get the id that it had, so none may come twice. */
static void get_names(decoder *in, const Kgs__Run *run) {
    kg_catalog *catalog = &in->profile->catalog;
    for (uint32_t i = 0; i < run->n_texts && !in->failed; i++)
        require(in, kg_catalog_text(catalog, text_of(run->texts[i])) == i + 1);
    for (uint32_t i = 0; i < run->n_shapes && !in->failed; i++) {
        kg_shape shape = {0};
        get_shape(in, &shape, run->shapes[i]);
        require(in, kg_catalog_shape(catalog, &shape) == i + 1);
    }
    for (uint32_t i = 0; i < run->n_kernels && !in->failed; i++)
        get_kernel(in, i, run->kernels[i]);
    for (uint32_t i = 0; i < run->n_devices && !in->failed; i++)
        get_device(in, i, run->devices[i]);
    for (uint32_t i = 0; i < run->n_metrics && !in->failed; i++) {
        kg_metric metric = {0};
        get_metric(in, &metric, run->metrics[i]);
        require(in, kg_catalog_metric(catalog, &metric) == i);
    }
    in->kernels = run->n_kernels, in->metrics = run->n_metrics;
    in->shapes = run->n_shapes + 1, in->texts = run->n_texts + 1;
}

static void get_figures(decoder *in, const Kgs__Run *run) {
    kg_catalog *catalog = &in->profile->catalog;
    for (size_t i = 0; i < run->n_counters && !in->failed; i++) {
        const Kgs__Counter *from = run->counters[i];
        kg_counter *to = &(kg_counter){0};
        GET_FIELDS(KG_COUNTER_FIELDS)
        kg_catalog_count(catalog, to->kernel, kg_text_at(catalog, to->name), to->sum, to->launches);
        require(in, catalog->counters.count == i + 1);
    }
    for (size_t i = 0; i < run->n_figures && !in->failed; i++) {
        const Kgs__Figure *from = run->figures[i];
        kg_figure *to = &(kg_figure){0};
        GET_FIELDS(KG_FIGURE_FIELDS)
        to->kernel = from->kernel ? id_below(in, from->kernel - 1, in->kernels) : KG_NO_ID;
        kg_catalog_add_figure(catalog, *to);
        require(in, catalog->figures.count == i + 1);
    }
}

static void get_step(decoder *in, kg_step *to, const Kgs__Step *from) {
    GET_FIELDS(KG_STEP_FIELDS)
    GET_ARRAY(copy_time, number, KG_MAX_TIME_NS);
    GET_ARRAY(copy_bytes, number, INT64_MAX);
    require(in, to->count);
}

static void get_sums(decoder *in, const Kgs__Run *run) {
    kg_profile *profile = in->profile;
    get_step(in, &profile->whole, run->whole);
    require(in, (profile->step_source == KG_STEPS_NONE) == !run->n_steps);
    SIZE(profile->steps, number(in, run->n_steps, KG_MAX_STEPS));
    for (size_t i = 0; i < profile->steps.count; i++)
        get_step(in, &profile->steps.items[i], run->steps[i]);
    SIZE(profile->series, run->n_series);
    KG_EACH (to, profile->series) {
        const Kgs__Series *from = run->series[to - profile->series.items];
        GET_FIELDS(KG_SERIES_FIELDS)
        require(in, to->total >= 0 && (to == profile->series.items || to->kernel >= to[-1].kernel));
    }
}

/* A run's ranks are all unknown, or all known and rising. */
static void get_ranks(decoder *in, const Kgs__Run *run) {
    kg_profile *profile = in->profile;
    SIZE(profile->ranks, run->n_ranks);
    KG_EACH (to, profile->ranks) {
        const Kgs__Rank *from = run->ranks[to - profile->ranks.items];
        GET_FIELDS(KG_RANK_FIELDS)
        to->rank = rank_from(in, from->rank);
        if (to > profile->ranks.items)
            require(in, to[-1].rank == KG_UNKNOWN ? to->rank == KG_UNKNOWN : to->rank > to[-1].rank);
    }
}

static void get_faults(decoder *in, const Kgs__Run *run) {
    kg_profile *profile = in->profile;
    for (size_t i = 0; i < run->n_losses; i++) {
        const Kgs__Loss *loss = run->losses[i];
        kg_ledger_record(&profile->ledger, id_below(in, loss->kind, KG_LOSS_KINDS), loss->lost, loss->of);
    }
    for (size_t i = 0; i < run->n_notes; i++)
        kg_notes_add(&profile->notes, kg_arena_copy(&in->messages, text_of(run->notes[i]->code)).data, "%.*s",
                     KG_FMT(text_of(run->notes[i]->message)));
}

typedef struct {
    const int64_t *next;
    size_t left;
    uint64_t last;
} column;

static uint64_t take(decoder *in, column *from, uint64_t most) {
    if (!require(in, from->left))
        return 0;
    from->left--;
    return number(in, from->last += (uint64_t)*from->next++, most);
}

static void get_samples(decoder *in, column *columns, kg_sample *to, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = (kg_sample){(int64_t)take(in, &columns[KG_COLUMN_durations], KG_MAX_TIME_NS),
                            (uint32_t)take(in, &columns[KG_COLUMN_steps], in->profile->steps.count)};
}

static void get_series_launches(decoder *in, column *columns, kg_series *series) {
    size_t steps = in->profile->steps.count;
    column *counts = &columns[KG_COLUMN_counts];
    SIZE(series->samples, take(in, counts, KG_MIN(series->calls, KG_SERIES_SAMPLES)));
    SIZE(series->longest, take(in, counts, KG_MIN(series->calls, KG_SERIES_EDGE)));
    SIZE(series->cells, take(in, counts, steps + 1));
    require(in, !series->samples.count || series->longest.count);
    get_samples(in, columns, series->samples.items, series->samples.count);
    get_samples(in, columns, series->longest.items, series->longest.count);
    KG_EACH (cell, series->cells) {
        cell->step = (uint32_t)take(in, &columns[KG_COLUMN_cell_steps], steps);
        cell->calls = take(in, &columns[KG_COLUMN_cell_calls], series->calls);
        cell->total = (int64_t)take(in, &columns[KG_COLUMN_cell_totals], KG_MAX_TIME_NS);
        require(in, cell->calls && (cell == series->cells.items || cell->step > cell[-1].step));
    }
}

static void get_launches(decoder *in, const Kgs__Run *run) {
    kg_profile *profile = in->profile;
    const Kgs__Launches *launches = unpack(in, &kgs__launches__descriptor, text_of(run->launches));
    if (!launches)
        return;
#define COLUMN(name) {launches->name, launches->n_##name},
    column columns[] = {KG_EACH_LAUNCH_COLUMN(COLUMN)};
    for (size_t i = 0; i < profile->series.count && !in->failed; i++)
        get_series_launches(in, columns, &profile->series.items[i]);
    SIZE(profile->order, number(in, launches->n_order, KG_MAX_ORDER));
    KG_EACH (id, profile->order)
        *id = id_below(in, take(in, &columns[KG_COLUMN_order], UINT32_MAX), profile->series.count);
    SIZE(profile->collectives, number(in, launches->n_collective_series, KG_MAX_COLLECTIVES));
    KG_EACH (to, profile->collectives) {
        to->series =
            id_below(in, take(in, &columns[KG_COLUMN_collective_series], UINT32_MAX), profile->series.count);
        to->step = (uint32_t)take(in, &columns[KG_COLUMN_collective_steps], profile->steps.count);
        to->duration = (int64_t)take(in, &columns[KG_COLUMN_collective_durations], KG_MAX_TIME_NS);
    }
    for (size_t i = 0; i < KG_LAUNCH_COLUMNS; i++)
        require(in, !columns[i].left);
}

static void get_resources(decoder *in, kg_resources *to, const Kgs__CompiledKernel *from) {
    GET_FIELDS(KG_RESOURCE_FIELDS)
}

static void get_build(decoder *in, const Kgs__Run *run) {
    kg_profile *profile = in->profile;
    profile->build.uncompiled = run->uncompiled;
    for (size_t i = 0; i < run->n_compiled; i++) {
        const Kgs__CompiledKernel *from = run->compiled[i];
        kg_compiled_kernel kernel = {
            text_of(from->name),        text_of(from->arch),          KG_STR(""),
            text_of(from->compiler),    .elf_flags = from->elf_flags, .fingerprint = from->fingerprint,
            .code = text_of(from->code)};
        get_resources(in, &kernel.uses, from);
        kg_device_code_add(&profile->build, &kernel);
    }
    require(in, kg_is_compiled(profile) == (profile->origin.metric.varies == KG_VARIES_NEVER));
}

static void get_run(decoder *in, const Kgs__Run *from) {
    kg_profile *to = in->profile;
    if (!require(in, from && from->origin && from->origin->metric && from->whole && from->n_ranks))
        return;
    GET_FIELDS(KG_RUN_FIELDS)
    get_origin(in, &to->origin, from->origin);
    get_names(in, from);
    if (in->failed)
        return;
    get_figures(in, from);
    get_sums(in, from);
    get_ranks(in, from);
    get_faults(in, from);
    get_build(in, from);
    get_launches(in, from);
    require(in, kg_has_work(&to->catalog));
}

bool kg_decode_profiles(kg_str content, kg_str path, kg_runs *runs) {
    decoder outer = {0};
    const Kgs__Snapshot *snapshot = unpack(&outer, &kgs__snapshot__descriptor, content);
    bool sound = snapshot && snapshot->n_runs && snapshot->n_runs <= KG_MAX_SNAPSHOT_RUNS;
    for (size_t i = 0; sound && i < snapshot->n_runs; i++) {
        decoder in = {kg_profile_new(&(kg_origin){path, .process = KG_UNKNOWN})};
        KG_PUSH(runs->profiles, in.profile);
        get_run(&in, unpack(&in, &kgs__run__descriptor, text_of(snapshot->runs[i])));
        kg_arena_free(&in.messages);
        sound = !in.failed;
    }
    kg_arena_free(&outer.messages);
    return sound;
}
