/* The .xplane.pb of JAX and TensorFlow: a plane for each device and for the host, of lines of events. */
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/word_lists.h"
#include "readers/chrome/host_spans.h"
#include "readers/chrome/shapes.h"
#include "readers/reader.h"
#include "readers/recorder.h"
#include "readers/xla/planes.h"

/* Protobuf's own limit. */
#define MOST_BYTES ((size_t)2 << 30)

typedef struct {
    kg_trace *to;
    const kg_read_options *options;
    kg_host_spans operations; /* `name` is a text id of the trace, and `thread` a lane */
} reading;

typedef struct {
    kg_str name;
    int64_t start;
    char id[24];
} line_header;

static bool skip_varint(kg_str *bytes) {
    for (size_t at = 0; at < bytes->len && at < 10; at++)
        if (!(bytes->data[at] & 0x80)) {
            *bytes = kg_str_slice(*bytes, at + 1, bytes->len);
            return true;
        }
    return false;
}

/* The first plane is longer than the head, as a rule, but it opens with its id and its name. */
static kg_score sniff(kg_str head) {
    if (!kg_str_take_prefix(&head, "\n") || !skip_varint(&head))
        return KG_NO;
    kg_proto fields = {head};
    bool found = kg_proto_next(&fields) && (fields.number != 1 || kg_proto_next(&fields));
    return found && fields.number == KG_PLANE_NAME &&
                   kg_starts_with_one_of(fields.bytes,
                                         "/host:|/device:|Task Environment|Host Threads|Host CPUs")
               ? KG_SURE
               : KG_NO;
}

static void describe_device(kg_trace *to, const kg_plane *plane, kg_str number) {
    uint32_t id = kg_catalog_device(&to->catalog, number);
    kg_device *device = &to->catalog.devices.items[id];
    const kg_stat *stats = plane->stats;
    device->model = kg_trace_keep(to, stats[KG_STAT_MODEL].text);
    device->compute_units = (uint32_t)stats[KG_STAT_CORES].number;
    if (stats[KG_STAT_MAJOR].number && !kg_str_is(stats[KG_STAT_VENDOR].text, "AMD"))
        device->architecture =
            kg_str_of(kg_arena_printf(&to->catalog.arena, "sm_%" PRIu64 "%" PRIu64,
                                      stats[KG_STAT_MAJOR].number, stats[KG_STAT_MINOR].number));
    else if (!device->model.len && device->compute_units) /* AMD's version lacks its last digit */
        device->architecture =
            kg_str_of(kg_arena_printf(&to->catalog.arena, "gfx%" PRIu64 "%" PRIu64 "x",
                                      stats[KG_STAT_MAJOR].number, stats[KG_STAT_MINOR].number));
}

static void add_device_work(kg_trace *to, const kg_plane_event *event, kg_launch launch) {
    const kg_stat *stats = event->stats;
    const kg_stat *copy =
        &stats[stats[KG_STAT_COPY_DETAILS].given ? KG_STAT_COPY_DETAILS : KG_STAT_FILL_DETAILS];
    bool is_copy = copy->given || kg_starts_with_one_of(event->name, "Memcpy|Memset");
    kg_shape shape = kg_shape_in_details(stats[KG_STAT_KERNEL_DETAILS].text, copy->text);
    launch.kernel = kg_trace_kernel(to, is_copy ? KG_KIND_COPY : KG_KIND_KERNEL, event->name);
    launch.shape = kg_catalog_shape(&to->catalog, &shape);
    launch.op = kg_catalog_text(&to->catalog, stats[KG_STAT_OPERATION].text);
    kg_trace_add_launch(to, &launch);
}

/* With NVIDIA's profiler, the host's side of a launch is named after its kernel. */
static void add_host_event(reading *self, const kg_plane_event *event, kg_launch launch) {
    kg_trace *to = self->to;
    if (event->stats[KG_STAT_STEP].given) {
        KG_PUSH(to->steps, (kg_span){launch.start, launch.start + launch.duration,
                                     kg_catalog_text(&to->catalog, event->name)});
    } else if (kg_names_api_call(event->name)) {
        kg_record_api_call(to, event->name, &launch);
        to->gpu_launch_calls += kg_call_launches_kernel(event->name);
    } else if (launch.correlation) {
        to->gpu_launch_calls += event->stats[KG_STAT_KERNEL_DETAILS].given;
        KG_PUSH(to->calls, (kg_call){launch.correlation, launch.start});
    } else if (event->stats[KG_STAT_OPERATION].given) {
        KG_PUSH(self->operations,
                (kg_host_span){launch.start, launch.duration,
                               .name = kg_catalog_text(&to->catalog, event->name), .thread = launch.lane});
    }
}

static line_header header_of(kg_plane *plane, kg_str line) {
    line_header header = {KG_STR(""), 0, "0"};
    kg_proto fields = {line};
    while (kg_proto_next(&fields))
        if (fields.number == KG_LINE_ID)
            snprintf(header.id, sizeof header.id, "%" PRIu64, fields.value);
        else if (fields.number == KG_LINE_NAME)
            header.name = fields.bytes;
        else if (fields.number == KG_LINE_START_NS)
            header.start = (int64_t)fields.value;
    plane->broken |= fields.state != KG_PROTO_GOOD || header.start < 0 || header.start > KG_MAX_TIME_NS;
    return header;
}

/* A device's other lines show the work of its streams again, by operation, module or step. */
static void read_line(reading *self, kg_plane *plane, kg_str device, kg_str line) {
    line_header header = header_of(plane, line);
    if (plane->broken || (device.len && !kg_str_starts(header.name, "Stream #")))
        return;
    uint32_t lane = kg_trace_lane(self->to, device, kg_str_of(header.id));
    for (kg_proto fields = {line}; kg_proto_next(&fields) && !self->to->broken_limit;) {
        if (fields.number != KG_LINE_EVENT)
            continue;
        kg_plane_event event = kg_read_plane_event(plane, fields.bytes);
        kg_launch launch = {header.start + event.offset_ns, event.duration_ns,
                            event.stats[KG_STAT_CORRELATION].number, .lane = lane};
        plane->broken |= device.len && !event.name.len;
        if (device.len)
            add_device_work(self->to, &event, launch);
        else
            add_host_event(self, &event, launch);
    }
}

static bool read_plane(reading *self, kg_str message) {
    kg_plane plane = kg_open_plane(message);
    kg_str device = plane.name;
    if (kg_str_take_prefix(&device, "/device:GPU:"))
        describe_device(self->to, &plane, device = kg_str_take_digits(&device));
    else
        device = KG_STR("");
    bool is_host = kg_str_starts(plane.name, "/host:") || kg_str_is(plane.name, "Host Threads");
    for (kg_proto fields = {message}; (device.len || is_host) && kg_proto_next(&fields);)
        if (fields.number == KG_PLANE_LINE)
            read_line(self, &plane, device, fields.bytes);
    kg_close_plane(&plane);
    return !plane.broken;
}

static void add_host_operations(reading *self) {
    kg_trace *to = self->to;
    bool on_device = kg_catalog_has(&to->catalog, KG_KIND_KERNEL);
    if (on_device && !self->options->want_host)
        return;
    kg_nest_spans(&self->operations, to->lanes.keys.count);
    KG_EACH (span, self->operations)
        kg_trace_add_launch(
            to,
            &(kg_launch){span->start, span->duration, .lane = span->thread, .op = span->op,
                         .kernel = kg_trace_kernel(to, KG_KIND_HOST, kg_text_at(&to->catalog, span->name))});
    if (!on_device && self->operations.count)
        to->origin.metric = kg_host_time;
}

static kg_status read_space(reading *self, kg_str bytes, kg_error *err) {
    const char *path = self->to->origin.path.data, *fix = "copy the file again, or record it again";
    kg_proto fields = {bytes};
    for (size_t offset = 0; kg_proto_next(&fields); offset = bytes.len - fields.rest.len) {
        if (fields.number == KG_SPACE_PLANE && !read_plane(self, fields.bytes))
            return kg_fail(err, KG_ERR_MALFORMED, path, KG_AT_OFFSET(offset), fix,
                           "the XPlane that starts here is damaged");
        if (fields.number == KG_SPACE_ERROR || fields.number == KG_SPACE_WARNING)
            kg_notes_add(&self->to->notes, "incomplete",
                         "%s: the recording may be incomplete; the profiler says: %.*s", path,
                         KG_FMT(kg_str_slice(fields.bytes, 0, 200)));
        if (fields.number != KG_SPACE_PLANE && kg_str_has_any_case(fields.bytes, "dropped"))
            kg_ledger_record(&self->to->ledger, KG_LOST_RECORDS, 1, 0);
        KG_TRY(kg_trace_check(self->to, KG_AT_OFFSET(offset), err));
    }
    add_host_operations(self);
    kg_place end = KG_AT_OFFSET(bytes.len - fields.rest.len);
    if (fields.state == KG_PROTO_CUT)
        return kg_fail(err, KG_ERR_TRUNCATED, path, end, fix, "the file is cut off inside a plane");
    return fields.state ? kg_fail(err, KG_ERR_MALFORMED, path, end, fix, "the XPlane file is damaged here")
                        : KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    reading self = {to, options};
    kg_buf bytes = {0};
    to->origin.producer = KG_STR("XLA profiler");
    kg_status status = kg_source_read_all(in, MOST_BYTES, &bytes, err);
    status = status ? status : read_space(&self, kg_buf_str(&bytes), err);
    KG_FREE(self.operations);
    kg_buf_free(&bytes);
    return status;
}

static const kg_input_format formats[] = {{"xplane", .native = true}, {0}};

const kg_reader kg_reader_xplane = {
    "xplane", sniff, read_file, .decisive = true, .formats = formats, .own_extensions = ".xplane.pb"};
