#include "readers/xla/planes.h"

enum { MAP_KEY = 1, MAP_VALUE = 2, METADATA_NAME = 2 };
enum { EVENT_NAME = 1, EVENT_OFFSET_PS = 2, EVENT_DURATION_PS = 3, EVENT_STAT = 4 };
enum { STAT_NAME = 1, STAT_UNSIGNED = 3, STAT_SIGNED = 4, STAT_TEXT = 5, STAT_REFERENCE = 7 };

static bool next_field(kg_plane *plane, kg_proto *fields) {
    bool found = kg_proto_next(fields);
    plane->broken |= fields->state != KG_PROTO_GOOD;
    return found;
}

static kg_stat_kind kind_of(kg_str name) {
    static const char *const names[KG_STAT_KINDS] = {
        [KG_STAT_CORRELATION] = "correlation_id",
        [KG_STAT_KERNEL_DETAILS] = "kernel_details",
        [KG_STAT_COPY_DETAILS] = "memcpy_details",
        [KG_STAT_FILL_DETAILS] = "memset_details",
        [KG_STAT_OPERATION] = "hlo_op",
        [KG_STAT_STEP] = "step_num",
        [KG_STAT_MODEL] = "gpu_device_name",
        [KG_STAT_VENDOR] = "device_vendor",
        [KG_STAT_CORES] = "core_count",
        [KG_STAT_MAJOR] = "compute_cap_major",
        [KG_STAT_MINOR] = "compute_cap_minor",
    };
    kg_stat_kind kind = 0;
    while (kind < KG_STAT_KINDS && !kg_str_is(name, names[kind]))
        kind++;
    return kind;
}

static void add_name(kg_plane *plane, kg_number_map *map, kg_str entry) {
    kg_plane_name named = {KG_STR("")};
    kg_str metadata = KG_STR("");
    uint64_t id = 0;
    for (kg_proto fields = {entry}; next_field(plane, &fields);) {
        id = fields.number == MAP_KEY ? fields.value : id;
        metadata = fields.number == MAP_VALUE ? fields.bytes : metadata;
    }
    for (kg_proto fields = {metadata}; next_field(plane, &fields);)
        named.name = fields.number == METADATA_NAME ? fields.bytes : named.name;
    named.kind = map == &plane->stat_names ? kind_of(named.name) : KG_STAT_KINDS;
    KG_PUSH(plane->names, named);
    kg_number_set(map, id, plane->names.count);
}

static kg_plane_name name_of(const kg_plane *plane, const kg_number_map *map, uint64_t id) {
    uint64_t place = kg_number_get(map, id);
    return place && plane->names.items ? plane->names.items[place - 1]
                                       : (kg_plane_name){KG_STR(""), .kind = KG_STAT_KINDS};
}

static void take_stat(kg_plane *plane, kg_str message, kg_stat stats[KG_STAT_KINDS]) {
    kg_stat stat = {true, 0, KG_STR("")};
    uint64_t id = 0;
    for (kg_proto fields = {message}; next_field(plane, &fields);)
        if (fields.number == STAT_NAME)
            id = fields.value;
        else if (fields.number == STAT_UNSIGNED || fields.number == STAT_SIGNED)
            stat.number = fields.value;
        else if (fields.number == STAT_TEXT)
            stat.text = fields.bytes;
        else if (fields.number == STAT_REFERENCE)
            stat.text = name_of(plane, &plane->stat_names, fields.value).name;
    kg_stat_kind kind = name_of(plane, &plane->stat_names, id).kind;
    if (kind < KG_STAT_KINDS)
        stats[kind] = stat;
}

kg_plane kg_open_plane(kg_str message) {
    kg_plane plane = {message, KG_STR("")};
    for (kg_proto fields = {message}; next_field(&plane, &fields);)
        if (fields.number == KG_PLANE_NAME)
            plane.name = fields.bytes;
        else if (fields.number == KG_PLANE_EVENT_NAME || fields.number == KG_PLANE_STAT_NAME)
            add_name(&plane, fields.number == KG_PLANE_EVENT_NAME ? &plane.event_names : &plane.stat_names,
                     fields.bytes);
    for (kg_proto fields = {message}; next_field(&plane, &fields);)
        if (fields.number == KG_PLANE_STAT)
            take_stat(&plane, fields.bytes, plane.stats);
    return plane;
}

static int64_t nanoseconds(uint64_t picoseconds) {
    int64_t given = (int64_t)picoseconds;
    return given / 1000 + (given % 1000 >= 500);
}

kg_plane_event kg_read_plane_event(kg_plane *plane, kg_str message) {
    kg_plane_event event = {0};
    uint64_t id = 0;
    for (kg_proto fields = {message}; next_field(plane, &fields);)
        if (fields.number == EVENT_NAME)
            id = fields.value;
        else if (fields.number == EVENT_OFFSET_PS)
            event.offset_ns = nanoseconds(fields.value);
        else if (fields.number == EVENT_DURATION_PS)
            event.duration_ns = nanoseconds(fields.value);
        else if (fields.number == EVENT_STAT)
            take_stat(plane, fields.bytes, event.stats);
    event.name = name_of(plane, &plane->event_names, id).name;
    return event;
}

void kg_close_plane(kg_plane *plane) {
    KG_FREE(plane->names);
    kg_number_map_free(&plane->event_names);
    kg_number_map_free(&plane->stat_names);
}
