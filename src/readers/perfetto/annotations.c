#include "readers/perfetto/annotations.h"

#include "readers/amd/commands.h"

/* `names` gives alternatives as "a|b". */
static const kg_debug_annotation *find(const kg_track_event *event, const char *names) {
    for (kg_str rest = kg_str_of(names); rest.len;) {
        kg_str name = kg_str_split(&rest, '|');
        KG_EACH (note, event->annotations)
            if (kg_str_equal(note->name, name))
                return note;
    }
    return NULL;
}

/* Takes the next run of digits off text such as "(8,8,1)" or "Agent-2". */
static int64_t take_number(kg_str *text, int64_t absent) {
    size_t at = 0;
    while (at < text->len && !kg_is_digit(text->data[at]))
        at++;
    int64_t value = at < text->len ? 0 : absent;
    for (; at < text->len && kg_is_digit(text->data[at]); at++)
        value = kg_narrow(value * 10 + (text->data[at] - '0'));
    *text = kg_str_slice(*text, at, text->len);
    return value;
}

static int64_t number(const kg_track_event *event, const char *names, int64_t absent) {
    const kg_debug_annotation *note = find(event, names);
    kg_str text = note ? note->text : KG_STR("");
    return note && !text.len ? note->integer : take_number(&text, absent);
}

kg_queue kg_slice_queue(const kg_packets *packets, kg_kind kind) {
    const kg_track_event *event = &packets->event;
    kg_str track = packets->tracks.items[event->track].name;
    kg_queue queue = {kg_track_process(packets, event->track), 0, KG_UNKNOWN};
    if (!kg_str_starts(track, "STREAM"))
        queue.device = take_number(&track, 0);
    queue.stream =
        number(event, "queue", kind == KG_KIND_COPY ? KG_UNKNOWN : take_number(&track, KG_UNKNOWN));
    bool to_host = kind == KG_KIND_COPY && kg_copy_direction(event->name) == KG_COPY_TO_HOST;
    queue.device =
        number(event, to_host ? "device|src_agent" : "device|agent|node_id|dst_agent", queue.device);
    return queue;
}

/* A product, or "(x,y,z)". */
static void read_size(const kg_track_event *event, const char *name, int64_t size[3]) {
    const kg_debug_annotation *note = find(event, name);
    kg_str text = note ? note->text : KG_STR("");
    size[0] = take_number(&text, note ? note->integer : 0);
    size[1] = take_number(&text, 1);
    size[2] = take_number(&text, 1);
}

static int64_t known_number(kg_shape *shape, uint32_t flag, const kg_track_event *event, const char *names) {
    int64_t value = number(event, names, KG_UNKNOWN);
    shape->known |= value >= 0 ? flag : 0;
    return KG_MAX(value, 0);
}

kg_shape kg_slice_shape(const kg_track_event *event) {
    kg_shape shape = {0};
    int64_t items[3], group[3];
    read_size(event, "grid_size", items);
    read_size(event, "workgroup_size", group);
    kg_shape_from_work_items(&shape, items, group);
    shape.bytes = (uint64_t)known_number(&shape, KG_HAS_BYTES, event, "copy_bytes|bytes");
    shape.shared_bytes =
        kg_narrow(known_number(&shape, KG_HAS_SHARED, event, "group_segment_size|LDS_Block_Size"));
    shape.scratch_bytes =
        kg_narrow(known_number(&shape, KG_HAS_SCRATCH, event, "private_segment_size|Scratch_Size"));
    shape.registers = kg_narrow(known_number(&shape, KG_HAS_REGISTERS, event, "VGPR_Count"));
    shape.accumulator_registers =
        kg_narrow(known_number(&shape, KG_HAS_REGISTERS, event, "Accum_VGPR_Count"));
    shape.scalar_registers = kg_narrow(known_number(&shape, KG_HAS_REGISTERS, event, "SGPR_Count"));
    return shape;
}

/* The flow comes first, since it is there with annotations off and differs between processes. */
uint64_t kg_slice_correlation(const kg_track_event *event) {
    return event->flow ? event->flow : (uint64_t)number(event, "corr_id", 0);
}

kg_kind kg_slice_device_kind(const kg_track_event *event) {
    const kg_debug_annotation *operation = find(event, "op");
    if (operation ? kg_str_is(operation->text, "BARRIER") : kg_is_rocm_barrier(event->name))
        return KG_KIND_COUNT;
    bool is_copy = operation ? kg_str_is(operation->text, "COPY") : kg_is_rocm_copy(event->name);
    return is_copy ? KG_KIND_COPY : KG_KIND_KERNEL;
}
