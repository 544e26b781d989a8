#include "support/reading.h"

#include <inttypes.h>

kg_status test_read_bytes(kg_str bytes, const test_reading *how, kg_trace **trace, kg_error *err) {
    kg_source *in = NULL;
    const kg_reader *reader = NULL;
    kg_simd_choose(how->isa);
    *trace = kg_trace_new(KG_STR("input"));
    kg_status status = kg_source_open_bytes("input", bytes, &how->source, &in, err);
    if (!status)
        status = kg_choose_reader(in, &reader, err);
    if (!status && !reader)
        status = kg_fail(err, KG_ERR_UNKNOWN_FORMAT, "input", KG_NOWHERE, "", "no reader knows it");
    if (!status)
        status = kg_read_with(reader, in, &how->read, *trace, err);
    kg_source_close(in);
    kg_simd_choose(KG_ISA_BEST);
    return status;
}

static void describe_launch(const kg_trace *trace, const kg_launch *launch, kg_buf *out) {
    const kg_catalog *catalog = &trace->catalog;
    const kg_shape *shape = kg_shape_at(catalog, launch->shape);
    kg_lane lane = kg_lane_at(trace, launch->lane);
    kg_str device = lane.device == KG_NO_ID ? KG_STR("host") : catalog->devices.items[lane.device].id;
    kg_buf_printf(out, "launch %.*s at %" PRId64 " for %" PRId64 " on %.*s/%.*s",
                  KG_FMT(catalog->kernels.items[launch->kernel].name), launch->start, launch->duration,
                  KG_FMT(device), KG_FMT(kg_text_at(catalog, lane.stream)));
    if (shape->known & KG_HAS_GRID)
        kg_buf_printf(out, " grid %u,%u,%u block %u,%u,%u", shape->grid[0], shape->grid[1], shape->grid[2],
                      shape->block[0], shape->block[1], shape->block[2]);
    if (shape->known & KG_HAS_REGISTERS)
        kg_buf_printf(out, " registers %u", shape->registers);
    if (shape->known & KG_HAS_SHARED)
        kg_buf_printf(out, " shared %u", shape->shared_bytes);
    if (shape->known & KG_HAS_BYTES)
        kg_buf_printf(out, " bytes %" PRIu64, shape->bytes);
    if (launch->op)
        kg_buf_printf(out, " from %.*s", KG_FMT(kg_text_at(catalog, launch->op)));
    kg_buf_char(out, '\n');
}

static void describe_spans(const kg_trace *trace, const char *what, const kg_spans *spans, kg_buf *out) {
    KG_EACH (span, *spans)
        kg_buf_printf(out, "%s %.*s from %" PRId64 " to %" PRId64 "\n", what,
                      KG_FMT(kg_text_at(&trace->catalog, span->name)), span->start, span->end);
}

void test_describe_trace(const kg_trace *trace, kg_buf *out) {
    kg_buf_printf(out, "format %.*s rank %" PRId64 " tick %" PRId64 "\n", KG_FMT(trace->origin.format),
                  trace->origin.rank, trace->origin.tick_ns);
    KG_EACH (kernel, trace->catalog.kernels)
        kg_buf_printf(out, "%s %.*s: %" PRIu64 " calls, %" PRId64 " ns\n", kg_kind_name(kernel->kind),
                      KG_FMT(kernel->name), kernel->calls, kernel->total);
    KG_EACH (device, trace->catalog.devices)
        kg_buf_printf(out, "device %.*s is '%.*s'%s\n", KG_FMT(device->id), KG_FMT(device->model),
                      device->used ? ", used" : "");
    KG_EACH (launch, trace->launches)
        describe_launch(trace, launch, out);
    KG_EACH (call, trace->calls)
        kg_buf_printf(out, "call %" PRIu64 " at %" PRId64 "\n", call->correlation, call->start);
    describe_spans(trace, "step", &trace->steps, out);
    describe_spans(trace, "range", &trace->ranges, out);
    KG_EACH (note, trace->notes)
        kg_buf_printf(out, "note %s: %s\n", note->code, note->message);
}
