#include "support/recordings.h"

#include <inttypes.h>

#include "support/tables.h"
#include "support/unit.h"

kg_trace *recording_from(kg_str bytes, const kg_read_options *options) {
    kg_error err = {0};
    kg_trace *trace = table_try("input", bytes, NULL, options, &err);
    if (!trace)
        fail_msg("refused: %s", err.cause);
    return trace;
}

void assert_recording_refused(kg_str bytes, kg_status code, const char *cause) {
    kg_error err = {0};
    assert_null(table_try("input", bytes, NULL, NULL, &err));
    assert_contains(err.cause, cause);
    assert_int_equal(err.code, code);
}

const kg_launch *launch_named(const kg_trace *trace, const char *name, size_t skip) {
    KG_EACH (launch, trace->launches)
        if (kg_str_is(trace->catalog.kernels.items[launch->kernel].name, name) && !skip--)
            return launch;
    fail_msg("no launch of %s", name);
    abort();
}

static void describe_shape(const kg_shape *shape, kg_buf *out) {
    if (shape->known & KG_HAS_GRID)
        kg_buf_printf(out, " grid %u,%u,%u block %u,%u,%u", shape->grid[0], shape->grid[1], shape->grid[2],
                      shape->block[0], shape->block[1], shape->block[2]);
    if (shape->known & KG_HAS_REGISTERS)
        kg_buf_printf(out, " registers %u", shape->registers);
    if (shape->accumulator_registers || shape->scalar_registers)
        kg_buf_printf(out, "+%u+%u", shape->accumulator_registers, shape->scalar_registers);
    if (shape->shared_bytes)
        kg_buf_printf(out, " shared %u", shape->shared_bytes);
    if (shape->scratch_bytes)
        kg_buf_printf(out, " scratch %u", shape->scratch_bytes);
    if (shape->known & KG_HAS_BYTES)
        kg_buf_printf(out, " bytes %" PRIu64, shape->bytes);
}

void assert_launch_is(const kg_trace *trace, const char *name, size_t skip, const char *expected) {
    const kg_catalog *catalog = &trace->catalog;
    const kg_launch *launch = launch_named(trace, name, skip);
    kg_lane lane = kg_lane_at(trace, launch->lane);
    kg_buf text = {0};
    kg_buf_printf(&text, "%" PRId64 "+%" PRId64, launch->start, launch->duration);
    if (lane.device != KG_NO_ID)
        kg_buf_printf(&text, " on %s/%s", catalog->devices.items[lane.device].id.data,
                      kg_text_at(catalog, lane.stream).data);
    describe_shape(kg_shape_at(catalog, launch->shape), &text);
    KG_EACH (call, trace->calls)
        if (call->correlation == launch->correlation)
            kg_buf_printf(&text, " issued %" PRId64, call->start);
    if (launch->flags & KG_LAUNCH_IMPOSSIBLE)
        kg_buf_lit(&text, " impossible");
    assert_string_equal(text.data, expected);
    kg_buf_free(&text);
}

void assert_only_span(const kg_trace *trace, const kg_spans *spans, const char *name, int64_t start,
                      int64_t end) {
    assert_int_equal(spans->count, 1);
    assert_str_is(kg_text_at(&trace->catalog, spans->items[0].name), name);
    assert_int_equal(spans->items[0].start, start);
    assert_int_equal(spans->items[0].end, end);
}

void assert_noted(const kg_trace *trace, const char *code, const char *part) {
    KG_EACH (note, trace->notes)
        if (!strcmp(note->code, code) && strstr(note->message, part))
            return;
    fail_msg("no note %s says \"%s\"", code, part);
}

const kg_device *used_device(const kg_trace *trace) {
    KG_EACH (device, trace->catalog.devices)
        if (device->used)
            return device;
    fail_msg("no device was used");
    abort();
}

void replace_once(kg_buf *text, const char *from, const char *to) {
    const char *at = strstr(text->data, from);
    assert_true(at && !strstr(at + 1, from));
    kg_buf changed = {0};
    kg_buf_printf(&changed, "%.*s%s%s", (int)(at - text->data), text->data, to, at + strlen(from));
    kg_buf_free(text);
    *text = changed;
}
