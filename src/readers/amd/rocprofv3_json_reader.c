/* rocprofv3's own JSON, which is not a Chrome trace: {"rocprofiler-sdk-tool": [one object a process]}. */
#include <inttypes.h>

#include "base/number.h"
#include "readers/amd/folders.h"
#include "readers/amd/json_record.h"
#include "readers/amd/rocprofv3_process.h"

#define TOP_KEY "rocprofiler-sdk-tool"

typedef struct {
    uint64_t counter;
    double value;
} instance;

typedef struct {
    kg_json json;
    kg_json_record record;
    const kg_read_options *options;
    kg_recorder recorder;
    kg_v3_process process;
    const struct section *section;
    uint64_t index;             /* of the record in its section */
    uint64_t repeats;           /* values of a repeated path in this record */
    KG_VEC(instance) instances; /* of this record's counters */
    kg_error *err;
} reading;

/* An object, or an array of them, at a place in a process. */
typedef struct section {
    const char *group, *key;
    const char *const *paths;
    size_t path_count;
    kg_status (*take)(reading *read); /* may be NULL */
    void (*on_value)(void *read, const kg_json_record *record, size_t path);
    kg_v3_role role;
} section;

enum {
    START,
    END,
    CORRELATION,
    NAME,
    AGENT,
    QUEUE,
    SHARED,
    SCRATCH,
    GRID,
    BLOCK = GRID + 3,
    COUNTER = BLOCK + 3,
    VALUE
};
enum { KIND = NAME, SOURCE_AGENT = QUEUE, OPERATION, BYTES };

#define DISPATCH_PATHS(in)                                                                                \
    in "start_timestamp", in "end_timestamp", in "correlation_id.internal", in "dispatch_info.kernel_id", \
        in "dispatch_info.agent_id.handle", in "dispatch_info.queue_id.handle",                           \
        in "dispatch_info.group_segment_size", in "dispatch_info.private_segment_size",                   \
        in "dispatch_info.grid_size.x", in "dispatch_info.grid_size.y", in "dispatch_info.grid_size.z",   \
        in "dispatch_info.workgroup_size.x", in "dispatch_info.workgroup_size.y",                         \
        in "dispatch_info.workgroup_size.z"

static const char *const dispatch_paths[] = {DISPATCH_PATHS("")};
static const char *const counted_paths[] = {DISPATCH_PATHS("dispatch_data."), "records.counter_id.handle",
                                            "records.value"};
static const char *const operation_paths[] = {"start_timestamp",
                                              "end_timestamp",
                                              "correlation_id.internal",
                                              "kind",
                                              "dst_agent_id.handle",
                                              "src_agent_id.handle",
                                              "operation",
                                              "bytes"};
static const char *const metadata_paths[] = {"pid"};
static const char *const agent_paths[] = {"id.handle",    "type", "logical_node_id", "node_id",
                                          "product_name", "name", "cu_count",        "num_xcc"};
static const char *const symbol_paths[] = {"kernel_id",       "formatted_kernel_name", "kernel_name",
                                           "arch_vgpr_count", "accum_vgpr_count",      "sgpr_count"};
static const char *const counter_paths[] = {"id.handle", "name"};
static const char *const message_paths[] = {"key", "value"};
static const char *const kind_paths[] = {"operations"};

static int64_t number(const reading *read, size_t path) {
    return kg_json_record_number(&read->record, path, 0);
}

static kg_str text(const reading *read, size_t path) {
    return kg_json_record_text(&read->record, path);
}

static kg_status take_metadata(reading *read) {
    read->process.pid = kg_json_record_number(&read->record, 0, KG_UNKNOWN);
    return KG_OK;
}

static kg_status take_agent(reading *read) {
    enum { HANDLE, TYPE, LOGICAL_NODE, NODE, MODEL, ARCHITECTURE, UNITS, DIES, GPU_TYPE = 2 };
    if (number(read, TYPE) != GPU_TYPE)
        return KG_OK;
    uint32_t id = kg_narrow(kg_json_record_number(&read->record, LOGICAL_NODE, number(read, NODE)));
    kg_number_set(&read->process.devices, (uint64_t)number(read, HANDLE), (uint64_t)id + 1);
    kg_device *device =
        kg_record_device(read->recorder.trace, id, text(read, MODEL), text(read, ARCHITECTURE));
    device->compute_units = kg_narrow(number(read, UNITS));
    device->dies = kg_narrow(number(read, DIES));
    return KG_OK;
}

static kg_status take_symbol(reading *read) {
    enum { ID, FORMATTED, MANGLED, REGISTERS, ACCUMULATORS, SCALARS };
    kg_v3_process *process = &read->process;
    kg_str name = text(read, text(read, FORMATTED).len ? FORMATTED : MANGLED);
    if (!name.len)
        return KG_OK;
    KG_PUSH(process->symbols,
            (kg_v3_symbol){kg_intern_add(&process->texts, name), 0, kg_narrow(number(read, REGISTERS)),
                           kg_narrow(number(read, ACCUMULATORS)), kg_narrow(number(read, SCALARS))});
    kg_number_set(&process->symbol_ids, (uint64_t)number(read, ID), process->symbols.count);
    return KG_OK;
}

static kg_status take_counter_name(reading *read) {
    kg_v3_name(&read->process, &read->process.counter_names, (uint64_t)number(read, 0), text(read, 1));
    return KG_OK;
}

static kg_status take_message(reading *read) {
    kg_v3_name(&read->process, &read->process.messages, (uint64_t)number(read, 0), text(read, 1));
    return KG_OK;
}

/* A record's kind and operation are positions in these lists. */
static void on_operation_name(void *context, const kg_json_record *record, size_t path) {
    reading *read = context;
    kg_v3_name(&read->process, &read->process.operations, kg_v3_operation(read->index, read->repeats++),
               kg_json_record_text(record, path));
}

static void on_counter_value(void *context, const kg_json_record *record, size_t path) {
    reading *read = context;
    instance found = {(uint64_t)number(read, COUNTER)};
    if (path == VALUE && kg_parse_double(kg_json_record_text(record, VALUE), &found.value))
        KG_PUSH(read->instances, found);
}

static kg_status start_record(reading *read, kg_v3_record *record) {
    *record = (kg_v3_record){.role = read->section->role,
                             .start = kg_json_record_number(&read->record, START, KG_UNKNOWN),
                             .end = kg_json_record_number(&read->record, END, KG_UNKNOWN),
                             .correlation = (uint64_t)number(read, CORRELATION),
                             .agent = (uint64_t)number(read, AGENT),
                             .queue = KG_UNKNOWN};
    if (KG_MIN(record->start, record->end) >= 0 && KG_MAX(record->start, record->end) <= KG_MAX_TIME_NS)
        return KG_OK;
    kg_source *in = read->json.window->source;
    return kg_fail(read->err, KG_ERR_MALFORMED, kg_source_name(in), kg_source_place(in, read->record.offset),
                   "give the file as rocprofv3 wrote it", "a record of %s has no valid start and end",
                   read->section->key);
}

static kg_status take_dispatch(reading *read) {
    kg_v3_record record;
    KG_TRY(start_record(read, &record));
    record.name = (uint64_t)number(read, NAME);
    record.source_agent = record.agent;
    record.queue = kg_json_record_number(&read->record, QUEUE, KG_UNKNOWN);
    if (!read->options->totals_only) {
        int64_t items[3], group[3];
        for (size_t axis = 0; axis < 3; axis++)
            items[axis] = number(read, GRID + axis), group[axis] = number(read, BLOCK + axis);
        kg_shape shape = {.shared_bytes = kg_narrow(number(read, SHARED)),
                          .scratch_bytes = kg_narrow(number(read, SCRATCH)),
                          .known = KG_HAS_SHARED | KG_HAS_SCRATCH};
        kg_shape_from_work_items(&shape, items, group);
        record.shape = kg_catalog_shape(&read->recorder.trace->catalog, &shape);
    }
    kg_v3_add(&read->process, &record);
    return KG_OK;
}

/* The first versions give these no time. */
static kg_status take_counted_dispatch(reading *read) {
    KG_EACH (each, read->instances)
        kg_v3_count_instance(&read->process, (uint64_t)number(read, NAME), each->counter, read->index + 1,
                             each->value);
    read->instances.count = 0;
    return number(read, END) ? take_dispatch(read) : KG_OK;
}

static kg_status take_operation(reading *read) {
    kg_v3_record record;
    KG_TRY(start_record(read, &record));
    record.name = kg_v3_operation((uint64_t)number(read, KIND), (uint64_t)number(read, OPERATION));
    record.source_agent = (uint64_t)number(read, SOURCE_AGENT);
    kg_shape shape = {.bytes = (uint64_t)number(read, BYTES),
                      .known = text(read, BYTES).len ? KG_HAS_BYTES : 0};
    record.shape = kg_catalog_shape(&read->recorder.trace->catalog, &shape);
    kg_v3_add(&read->process, &record);
    return KG_OK;
}

#define PATHS(list) list, KG_COUNT(list)
enum { NAMING_SECTIONS = 5 }; /* those that records wait for come first */
static const section sections[] = {
    {"", "metadata", PATHS(metadata_paths), take_metadata},
    {"", "agents", PATHS(agent_paths), take_agent},
    {"", "kernel_symbols", PATHS(symbol_paths), take_symbol},
    {"strings", "buffer_records", PATHS(kind_paths), NULL, on_operation_name},
    {"strings", "marker_api", PATHS(message_paths), take_message},
    {"", "counters", PATHS(counter_paths), take_counter_name},
    {"callback_records", "counter_collection", PATHS(counted_paths), take_counted_dispatch, on_counter_value,
     KG_V3_COUNTED_DISPATCH},
    {"buffer_records", "kernel_dispatch", PATHS(dispatch_paths), take_dispatch, NULL, KG_V3_DISPATCH},
    {"buffer_records", "memory_copy", PATHS(operation_paths), take_operation, NULL, KG_V3_COPY},
    {"buffer_records", "hip_api", PATHS(operation_paths), take_operation, NULL, KG_V3_API},
    {"buffer_records", "hsa_api", PATHS(operation_paths), take_operation, NULL, KG_V3_API},
    {"buffer_records", "marker_api", PATHS(operation_paths), take_operation, NULL, KG_V3_MARKER},
};

/* Calls `read_one` on the object that follows a key, or on each object of the array that does. */
static kg_status read_objects(reading *read, kg_status (*read_one)(reading *read)) {
    kg_json *json = &read->json;
    unsigned depth = json->depth;
    do {
        KG_TRY(kg_json_next(json, read->err));
        KG_TRY(json->token == KG_JSON_OBJECT ? read_one(read) : KG_OK);
    } while (json->depth > depth);
    return KG_OK;
}

static kg_status read_record(reading *read) {
    read->repeats = 0;
    KG_TRY(kg_json_read_record(&read->json, &read->record, read->err));
    KG_TRY(read->section->take ? read->section->take(read) : KG_OK);
    read->index++;
    return kg_trace_check(read->recorder.trace, KG_AT_OFFSET(read->record.offset), read->err);
}

static kg_status read_section(reading *read, const section *found) {
    read->section = found;
    read->index = 0;
    read->record.paths = found->paths;
    read->record.path_count = found->path_count;
    read->record.on_value = found->on_value;
    read->record.context = read;
    return read_objects(read, read_record);
}

static const section *find_section(const char *group, kg_str key) {
    for (size_t i = 0; i < KG_COUNT(sections); i++)
        if (!strcmp(sections[i].group, group) && kg_str_is(key, sections[i].key))
            return &sections[i];
    return NULL;
}

static const char *find_group(kg_str key) {
    for (size_t i = 0; key.len && i < KG_COUNT(sections); i++)
        if (kg_str_is(key, sections[i].group))
            return sections[i].group;
    return NULL;
}

static kg_status read_sections(reading *read) {
    kg_json *json = &read->json;
    const char *group = "";
    unsigned seen = 0, naming = (1u << NAMING_SECTIONS) - 1;
    for (unsigned depth = json->depth; json->depth >= depth;) {
        KG_TRY(kg_json_next(json, read->err));
        if (json->token != KG_JSON_KEY)
            continue;
        group = json->depth == depth ? "" : group;
        const section *found = find_section(group, json->text);
        if (found) {
            KG_TRY(read_section(read, found));
            seen |= 1u << (found - sections);
            read->process.has_names = (seen & naming) == naming;
        } else if (json->depth == depth && find_group(json->text)) {
            group = find_group(json->text);
        } else {
            KG_TRY(kg_json_skip(json, read->err));
        }
    }
    return KG_OK;
}

static kg_status read_process(reading *read) {
    read->process = (kg_v3_process){&read->recorder, KG_UNKNOWN};
    kg_status status = read_sections(read);
    kg_v3_finish(&read->process);
    if (status || !read->process.nameless)
        return status;
    return kg_fail(read->err, KG_ERR_MALFORMED, kg_source_name(read->json.window->source), KG_NOWHERE,
                   "give the file as rocprofv3 wrote it",
                   "kernel_symbols lacks the kernel of some dispatches (%" PRIu64 ")",
                   read->process.nameless);
}

static kg_status read_document(reading *read) {
    kg_json *json = &read->json;
    do {
        KG_TRY(kg_json_next(json, read->err));
        if (json->token == KG_JSON_KEY)
            KG_TRY(kg_str_is(json->text, TOP_KEY) ? read_objects(read, read_process)
                                                  : kg_json_skip(json, read->err));
    } while (json->token != KG_JSON_END);
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_window window;
    kg_window_open(&window, in, 0);
    reading read = {.json = {.window = &window}, .options = options, .recorder = {.trace = to}, .err = err};
    to->origin.producer = KG_STR("rocprofv3");
    kg_status status = read_document(&read);
    kg_count_launch_calls(to);
    KG_FREE(read.instances);
    kg_recorder_free(&read.recorder);
    kg_json_record_free(&read.record);
    kg_json_free(&read.json);
    kg_window_close(&window);
    return status;
}

static kg_score sniff(kg_str head) {
    head = kg_str_trim(head);
    return kg_str_take_prefix(&head, "{") && kg_str_starts(kg_str_trim(head), "\"" TOP_KEY "\"") ? KG_SURE
                                                                                                 : KG_NO;
}

static const kg_input_format formats[] = {
    {"rocprofv3-json", KG_ROCPROF_FORMAT},
    {0},
};

const kg_reader kg_reader_rocprofv3_json = {"rocprofv3-json", sniff, read_file, .formats = formats,
                                            .extensions = ".json"};
