/* Perfetto traces, as rocprofv3, Omnitrace and rocprofiler-systems write them: field 1, repeated. */
#include <zlib.h>

#include "base/limits.h"
#include "io/window.h"
#include "readers/amd/folders.h"
#include "readers/perfetto/slices.h"
#include "syntax/protobuf.h"

typedef struct {
    kg_source *in;
    kg_slices slices;
    kg_buf inflated;
    uint64_t inflated_bytes; /* in all */
    uint64_t offset;         /* of the packet at hand */
    kg_error *err;
} reading;

/* Omnitrace leaves a zero byte between two packets where it joins its buffers. More are blocks that were
 * never written. */
static bool next_packet(kg_proto *trace) {
    static const char unwritten[8];
    if (kg_str_equal(kg_str_slice(trace->rest, 0, sizeof unwritten), KG_BYTES_OF(unwritten)))
        trace->state = KG_PROTO_BROKEN;
    while (!trace->state && trace->rest.len && !trace->rest.data[0])
        trace->rest = kg_str_slice(trace->rest, 1, trace->rest.len);
    if (trace->rest.len && trace->rest.data[0] != '\n')
        trace->state = KG_PROTO_BROKEN;
    return !trace->state && kg_proto_next(trace);
}

/* Whether it is whole, and has a sequence id, a clock snapshot, an event, a track or deflated packets. */
static bool looks_like_packet(kg_str packet) {
    bool familiar = false;
    kg_proto field = {packet};
    while (kg_proto_next(&field))
        if (field.number == 1)
            return false; /* other lists of messages start each with a name, as TensorBoard's kernel_stats.pb
                             does */
        else if (field.type == KG_WIRE_BYTES)
            familiar |= field.number == 6 || field.number == 11 || field.number == 50 || field.number == 60;
        else
            familiar |= field.type == KG_WIRE_VARINT && field.number == 10;
    return familiar && !field.state;
}

/* There is no magic number, and text can start with a line feed too. */
static kg_score sniff(kg_str head) {
    enum { ENOUGH = 4 };
    kg_proto trace = {head};
    size_t familiar = 0;
    while (familiar < ENOUGH && next_packet(&trace))
        familiar += looks_like_packet(trace.bytes);
    if (!familiar || (trace.state == KG_PROTO_BROKEN && familiar < 2))
        return KG_NO;
    return familiar == ENOUGH ? KG_SURE : KG_LIKELY;
}

static kg_status damaged(const reading *read, const char *problem) {
    return kg_fail(read->err, KG_ERR_MALFORMED, kg_source_name(read->in), KG_AT_OFFSET(read->offset),
                   "copy the file again, or record it again", "the Perfetto trace is damaged: %s", problem);
}

static kg_status add_event(reading *read) {
    const kg_track_event *event = &read->slices.packets.event;
    if (read->slices.packets.broken)
        return damaged(read, "a packet is not valid protobuf");
    if (event->type != KG_TRACK_OTHER && (event->time < 0 || event->time > KG_MAX_TIME_NS))
        return damaged(read, "a time is beyond 73 years");
    kg_slices_add(&read->slices);
    return kg_trace_check(read->slices.recorder.trace, KG_AT_OFFSET(read->offset), read->err);
}

static kg_status add_deflated(reading *read, kg_str deflated) {
    uLongf size = KG_MAX_RECORD_BYTES;
    char *room = kg_buf_reserve(&read->inflated, size);
    int result = uncompress((Bytef *)room, &size, (const Bytef *)deflated.data, deflated.len);
    read->inflated_bytes += size;
    if (result == Z_BUF_ERROR || (read->inflated_bytes > KG_EXPANSION_FREE_BYTES &&
                                  read->inflated_bytes / KG_MAX_EXPANSION > read->offset))
        return kg_fail(read->err, KG_ERR_LIMIT, kg_source_name(read->in), KG_AT_OFFSET(read->offset),
                       "record it again without compression",
                       "past a limit: compressed packets grow too large");
    if (result != Z_OK)
        return damaged(read, "compressed packets cannot be unpacked");
    kg_proto trace = {{room, size}};
    while (next_packet(&trace)) {
        if (kg_packets_add(&read->slices.packets, trace.bytes).len)
            return damaged(read, "packets are compressed twice");
        KG_TRY(add_event(read));
    }
    return trace.state ? damaged(read, "compressed packets are not valid protobuf") : KG_OK;
}

static kg_status read_packets(reading *read, kg_window *window) {
    kg_proto trace = {0};
    while (!window->last) {
        KG_TRY(kg_window_refill(window, read->err));
        trace = (kg_proto){kg_str_between(window->at, window->end)};
        for (; next_packet(&trace); window->at = trace.rest.data) {
            read->offset = kg_window_offset(window, window->at);
            kg_str deflated = kg_packets_add(&read->slices.packets, trace.bytes);
            KG_TRY(add_event(read));
            KG_TRY(deflated.len ? add_deflated(read, deflated) : KG_OK);
        }
        window->at = window->end - trace.rest.len;
        read->offset = kg_window_offset(window, window->at);
        if (trace.state == KG_PROTO_BROKEN)
            return damaged(read, "no packet starts here");
    }
    if (trace.state == KG_PROTO_CUT)
        return kg_fail(read->err, KG_ERR_TRUNCATED, kg_source_name(read->in), KG_AT_OFFSET(read->offset),
                       "record it again, and let the profiled program exit normally",
                       "the file is cut off: it ends inside a packet");
    return KG_OK;
}

static kg_status read_trace(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    reading read = {in, {options, {.trace = to}}, .err = err};
    kg_window window;
    kg_window_open(&window, in, 0);
    kg_status status = read_packets(&read, &window);
    kg_error later;
    kg_status losses = kg_slices_finish(&read.slices, status ? &later : err);
    kg_window_close(&window);
    kg_buf_free(&read.inflated);
    return status ? status : losses;
}

static const kg_input_format formats[] = {
    {"rocprofv3-perfetto", KG_ROCPROF_FORMAT, .trims_overlaps = true},
    {"omnitrace-perfetto|rocprofsys-perfetto", KG_AMD, .per_process = true,
     .process_prefix = "perfetto-trace-", .splits_off_host = true},
    {"perfetto", .per_process = true, .process_prefix = "perfetto-trace-"},
    {0},
};

const kg_reader kg_reader_perfetto = {
    "perfetto", sniff, read_trace, .formats = formats, .extensions = ".proto", .own_extensions = ".pftrace"};
