#include "ingest/folders/file_names.h"
#include "ingest/snapshot/content.h"
#include "ingest/snapshot/fields.h"
#include "io/folder.h"
#include "snapshot.pb-c.h"

#define PUT(name, ...) to->name = (__typeof__(to->name))from->name;
#define PUT_TEXT(name) to->name = bytes_of(from->name);
#define PUT_FIELDS(FIELDS) FIELDS(PUT, PUT, PUT, PUT_TEXT)
/* Makes room in a message for a list of others. */
#define RESERVE(message, list, count) \
    ((message)->list = kg_arena_alloc(arena, (count), sizeof(void *)), (message)->n_##list = 0)
#define ADD(message, list, descriptor) \
    ((message)->list[(message)->n_##list++] = new_message(arena, &(descriptor)))
#define BORROW(message, list, array) \
    ((message)->list = (void *)(array), (message)->n_##list = KG_COUNT(array))

static ProtobufCBinaryData bytes_of(kg_str text) {
    return (ProtobufCBinaryData){text.len, (uint8_t *)text.data};
}

static void *new_message(kg_arena *arena, const ProtobufCMessageDescriptor *descriptor) {
    void *message = kg_arena_alloc(arena, 1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static ProtobufCBinaryData packed(kg_arena *arena, const ProtobufCMessage *message) {
    uint8_t *data = KG_ARENA_NEW(arena, uint8_t, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, data), data};
}

static bool starts_a_word(kg_str text, size_t at) {
    return !at || strchr(" ('\"=", text.data[at - 1]);
}

/* Prose keeps only the file's name of an absolute path, and of a path into the run's own folder. */
static ProtobufCBinaryData without_folders(kg_arena *arena, kg_str text, kg_str folder) {
    uint8_t *bare = KG_ARENA_NEW(arena, uint8_t, text.len);
    size_t len = 0;
    for (size_t at = 0; at < text.len;) {
        kg_str rest = kg_str_slice(text, at, text.len);
        if (starts_a_word(text, at) && folder.len &&
            kg_str_equal(kg_str_slice(rest, 0, folder.len), folder) && rest.len > folder.len &&
            rest.data[folder.len] == '/') {
            at += folder.len + 1;
        } else if (starts_a_word(text, at) && rest.len > 1 && rest.data[0] == '/' &&
                   !strchr(" /*", rest.data[1])) {
            kg_str path = kg_str_split(&rest, ' ');
            at += path.len - kg_file_name(path).len;
        } else {
            bare[len++] = (uint8_t)text.data[at++];
        }
    }
    return (ProtobufCBinaryData){len, bare};
}

static void put_metric(Kgs__Metric *to, const kg_metric *from) {
    PUT_FIELDS(KG_METRIC_FIELDS)
}

static void put_origin(kg_arena *arena, Kgs__Origin *to, const kg_origin *from) {
    PUT_FIELDS(KG_ORIGIN_FIELDS)
    to->rank = from->rank;
    to->world_size = from->world_size;
    put_metric(to->metric = new_message(arena, &kgs__metric__descriptor), &from->metric);
}

static void put_shape(Kgs__Shape *to, const kg_shape *from) {
    PUT_FIELDS(KG_SHAPE_FIELDS)
    BORROW(to, grid, from->grid);
    BORROW(to, block, from->block);
}

static void put_listing(kg_arena *arena, Kgs__Kernel *kernel, kg_listing listing) {
    uint64_t address = 0;
    RESERVE(kernel, listing, listing.count);
    KG_EACH (from, listing) {
        Kgs__Instruction *to = ADD(kernel, listing, kgs__instruction__descriptor);
        PUT_FIELDS(KG_INSTRUCTION_FIELDS)
        to->advance = from->address - address;
        to->text = bytes_of(from->text);
        to->source = without_folders(arena, from->source, KG_STR(""));
        address = from->address;
    }
}

static void put_names(kg_arena *arena, Kgs__Run *run, const kg_catalog *catalog) {
    run->texts = KG_ARENA_NEW(arena, ProtobufCBinaryData, catalog->texts.keys.count);
    KG_EACH (text, catalog->texts.keys)
        run->texts[run->n_texts++] = bytes_of(*text);
    RESERVE(run, shapes, catalog->shapes.keys.count);
    for (uint32_t id = 1; id <= catalog->shapes.keys.count; id++)
        put_shape(ADD(run, shapes, kgs__shape__descriptor), kg_shape_at(catalog, id));
    RESERVE(run, kernels, catalog->kernels.count);
    KG_EACH (from, catalog->kernels) {
        Kgs__Kernel *to = ADD(run, kernels, kgs__kernel__descriptor);
        PUT_FIELDS(KG_KERNEL_FIELDS)
        to->name = bytes_of(from->name);
        to->kind = from->kind;
        put_listing(arena, to, from->listing);
    }
    RESERVE(run, devices, catalog->devices.count);
    KG_EACH (from, catalog->devices) {
        Kgs__Device *to = ADD(run, devices, kgs__device__descriptor);
        PUT_FIELDS(KG_DEVICE_FIELDS)
        to->id = bytes_of(from->id);
        BORROW(to, peak_gflops, from->peak_gflops);
    }
}

static void put_figures(kg_arena *arena, Kgs__Run *run, const kg_catalog *catalog) {
    RESERVE(run, counters, catalog->counters.count);
    KG_EACH (from, catalog->counters) {
        Kgs__Counter *to = ADD(run, counters, kgs__counter__descriptor);
        PUT_FIELDS(KG_COUNTER_FIELDS)
    }
    RESERVE(run, metrics, catalog->metrics.count);
    KG_EACH (metric, catalog->metrics)
        put_metric(ADD(run, metrics, kgs__metric__descriptor), metric);
    RESERVE(run, figures, catalog->figures.count);
    KG_EACH (from, catalog->figures) {
        Kgs__Figure *to = ADD(run, figures, kgs__figure__descriptor);
        PUT_FIELDS(KG_FIGURE_FIELDS)
        to->kernel = from->kernel == KG_NO_ID ? 0 : from->kernel + 1;
    }
}

static void put_step(Kgs__Step *to, const kg_step *from) {
    PUT_FIELDS(KG_STEP_FIELDS)
    BORROW(to, copy_time, from->copy_time);
    BORROW(to, copy_bytes, from->copy_bytes);
}

typedef struct {
    int64_t *items;
    size_t count, capacity;
    int64_t last;
} column;

static void add_to(column *to, int64_t value) {
    KG_PUSH(*to, (int64_t)((uint64_t)value - (uint64_t)to->last));
    to->last = value;
}

static ProtobufCBinaryData packed_launches(kg_arena *arena, const kg_profile *profile) {
    column columns[KG_LAUNCH_COLUMNS] = {{0}};
    KG_EACH (series, profile->series) {
        size_t counts[] = {series->samples.count, series->longest.count, series->cells.count};
        for (size_t i = 0; i < KG_COUNT(counts); i++)
            add_to(&columns[KG_COLUMN_counts], (int64_t)counts[i]);
        for (size_t i = 0; i < counts[0] + counts[1]; i++) {
            kg_sample sample =
                i < counts[0] ? series->samples.items[i] : series->longest.items[i - counts[0]];
            add_to(&columns[KG_COLUMN_durations], sample.duration);
            add_to(&columns[KG_COLUMN_steps], sample.step);
        }
        KG_EACH (cell, series->cells) {
            add_to(&columns[KG_COLUMN_cell_steps], cell->step);
            add_to(&columns[KG_COLUMN_cell_calls], (int64_t)cell->calls);
            add_to(&columns[KG_COLUMN_cell_totals], cell->total);
        }
    }
    KG_EACH (id, profile->order)
        add_to(&columns[KG_COLUMN_order], *id);
    KG_EACH (collective, profile->collectives) {
        add_to(&columns[KG_COLUMN_collective_series], collective->series);
        add_to(&columns[KG_COLUMN_collective_steps], collective->step);
        add_to(&columns[KG_COLUMN_collective_durations], collective->duration);
    }
    Kgs__Launches launches = KGS__LAUNCHES__INIT;
#define LEND(name) \
    launches.name = columns[KG_COLUMN_##name].items, launches.n_##name = columns[KG_COLUMN_##name].count;
    KG_EACH_LAUNCH_COLUMN(LEND)
    ProtobufCBinaryData bytes = packed(arena, &launches.base);
    for (size_t i = 0; i < KG_LAUNCH_COLUMNS; i++)
        KG_FREE(columns[i]);
    return bytes;
}

static void put_work(kg_arena *arena, Kgs__Run *run, const kg_profile *profile) {
    put_step(run->whole = new_message(arena, &kgs__step__descriptor), &profile->whole);
    RESERVE(run, steps, profile->steps.count);
    KG_EACH (step, profile->steps)
        put_step(ADD(run, steps, kgs__step__descriptor), step);
    RESERVE(run, series, profile->series.count);
    KG_EACH (from, profile->series) {
        Kgs__Series *to = ADD(run, series, kgs__series__descriptor);
        PUT_FIELDS(KG_SERIES_FIELDS)
    }
    run->launches = packed_launches(arena, profile);
    RESERVE(run, ranks, profile->ranks.count);
    KG_EACH (from, profile->ranks) {
        Kgs__Rank *to = ADD(run, ranks, kgs__rank__descriptor);
        PUT_FIELDS(KG_RANK_FIELDS)
        to->rank = from->rank;
    }
}

static void put_faults(kg_arena *arena, Kgs__Run *run, const kg_profile *profile) {
    RESERVE(run, losses, KG_LOSS_KINDS);
    for (kg_loss_kind kind = 0; kind < KG_LOSS_KINDS; kind++) {
        kg_loss loss = profile->ledger.losses[kind];
        if (!loss.lost && !loss.of)
            continue;
        Kgs__Loss *to = ADD(run, losses, kgs__loss__descriptor);
        to->kind = kind, to->lost = loss.lost, to->of = loss.of;
    }
    RESERVE(run, notes, profile->notes.count);
    KG_EACH (note, profile->notes) {
        Kgs__Note *to = ADD(run, notes, kgs__note__descriptor);
        to->code = bytes_of(kg_str_of(note->code));
        to->message = without_folders(arena, kg_str_of(note->message), kg_folder_of(profile->origin.path));
    }
}

static void put_resources(Kgs__CompiledKernel *to, const kg_resources *from) {
    PUT_FIELDS(KG_RESOURCE_FIELDS)
}

static void put_build(kg_arena *arena, Kgs__Run *run, const kg_device_code *build) {
    run->uncompiled = build->uncompiled;
    RESERVE(run, compiled, build->kernels.count);
    KG_EACH (from, build->kernels) {
        Kgs__CompiledKernel *to = ADD(run, compiled, kgs__compiled_kernel__descriptor);
        to->name = bytes_of(from->name), to->arch = bytes_of(from->arch);
        to->compiler = bytes_of(from->compiler), to->code = bytes_of(from->code);
        to->elf_flags = from->elf_flags, to->fingerprint = from->fingerprint;
        put_resources(to, &from->uses);
    }
}

static void put_run(kg_arena *arena, Kgs__Run *to, const kg_profile *from) {
    PUT_FIELDS(KG_RUN_FIELDS)
    put_origin(arena, to->origin = new_message(arena, &kgs__origin__descriptor), &from->origin);
    put_names(arena, to, &from->catalog);
    put_figures(arena, to, &from->catalog);
    put_work(arena, to, from);
    put_faults(arena, to, from);
    put_build(arena, to, &from->build);
}

/* Messages that follow each other are one message, with their lists joined. */
void kg_encode_profiles(const kg_runs *runs, kg_buf *out) {
    KG_EACH (profile, runs->profiles) {
        kg_arena arena = {0};
        Kgs__Run run = KGS__RUN__INIT;
        put_run(&arena, &run, *profile);
        ProtobufCBinaryData one = packed(&arena, &run.base);
        Kgs__Snapshot snapshot = KGS__SNAPSHOT__INIT;
        snapshot.runs = &one, snapshot.n_runs = 1;
        ProtobufCBinaryData bytes = packed(&arena, &snapshot.base);
        kg_buf_add(out, (kg_str){(const char *)bytes.data, bytes.len});
        kg_arena_free(&arena);
    }
}
