/* Field numbers are those of protos/perfetto/trace in Perfetto's source. */
#include "readers/perfetto/packets.h"

#include "syntax/protobuf.h"

enum { BOOT_CLOCK = 6, STATE_CLEARED = 1, TRACK_EVENT_DEFAULTS = 11 };
typedef enum { CATEGORIES, EVENT_NAMES, ANNOTATION_NAMES, ANNOTATION_TEXTS, TABLE_COUNT } interned_table;

/* What one writer's packets leave for those that follow. */
typedef struct kg_packet_sequence {
    kg_number_map interned; /* id and table -> 1 + text */
    uint64_t default_clock, default_track;
    uint64_t delta_clock; /* the id of the clock whose stamps add up; 0: none */
    uint64_t now, tick;   /* of that clock, in nanoseconds of boot time */
} sequence;

typedef struct {
    kg_str event, interned, defaults, track, snapshot, deflated;
    uint64_t time, clock, sequence, flags;
} packet_parts;

static bool next_field(kg_packets *packets, kg_proto *fields) {
    bool found = kg_proto_next(fields);
    packets->broken |= fields->state != KG_PROTO_GOOD;
    return found;
}

static kg_proto field_of(kg_packets *packets, kg_str message, uint32_t number) {
    for (kg_proto field = {message}; next_field(packets, &field);)
        if (field.number == number)
            return field;
    return (kg_proto){.bytes = KG_STR("")};
}

static packet_parts split(kg_packets *packets, kg_str packet) {
    packet_parts parts = {0};
    for (kg_proto field = {packet}; next_field(packets, &field);) {
        switch (field.number) {
        case 6:
            parts.snapshot = field.bytes;
            break;
        case 8:
            parts.time = field.value;
            break;
        case 10:
            parts.sequence = field.value;
            break;
        case 11:
            parts.event = field.bytes;
            break;
        case 12:
            parts.interned = field.bytes;
            break;
        case 13:
            parts.flags |= field.value;
            break;
        case 41:
            parts.flags |= field.value ? STATE_CLEARED : 0;
            break;
        case 50:
            parts.deflated = field.bytes;
            break;
        case 58:
            parts.clock = field.value;
            break;
        case 59:
            parts.defaults = field.bytes;
            break;
        case 60:
            parts.track = field.bytes;
            break;
        case 35: /* trace_stats.buffer_stats: chunks_overwritten and chunks_discarded */
            field.bytes = field_of(packets, field.bytes, 1).bytes;
            packets->lost_data |=
                field_of(packets, field.bytes, 3).value || field_of(packets, field.bytes, 18).value;
            break;
        default:
            break;
        }
    }
    return parts;
}

static uint32_t sequence_index(kg_packets *packets, uint64_t id) {
    if (!kg_number_get(&packets->sequence_ids, id)) {
        KG_PUSH(packets->sequences, (sequence){0});
        kg_number_set(&packets->sequence_ids, id, packets->sequences.count);
    }
    return (uint32_t)kg_number_get(&packets->sequence_ids, id) - 1;
}

static uint32_t track_index(kg_packets *packets, uint64_t uuid) {
    if (!kg_number_get(&packets->track_ids, uuid)) {
        KG_PUSH(packets->tracks, (kg_track){KG_STR("")});
        kg_number_set(&packets->track_ids, uuid, packets->tracks.count);
    }
    return (uint32_t)kg_number_get(&packets->track_ids, uuid) - 1;
}

static void read_interned(kg_packets *packets, sequence *state, kg_str message) {
    static const uint32_t numbers[TABLE_COUNT] = {1, 2, 3, 29};
    for (kg_proto entry = {message}; next_field(packets, &entry);)
        for (uint64_t table = 0; table < TABLE_COUNT; table++)
            if (entry.number == numbers[table])
                kg_number_set(&state->interned, field_of(packets, entry.bytes, 1).value * TABLE_COUNT + table,
                              1 + kg_intern_add(&packets->texts, field_of(packets, entry.bytes, 2).bytes));
}

static kg_str interned(const kg_packets *packets, const sequence *state, interned_table table, uint64_t id) {
    uint64_t found = kg_number_get(&state->interned, id * TABLE_COUNT + table);
    return found ? packets->texts.keys.items[found - 1] : KG_STR("");
}

static void read_snapshot(kg_packets *packets, sequence *state, kg_str message) {
    enum { ID = 1, VALUE, IS_INCREMENTAL, TICK };
    uint64_t boot_time = 0, id = 0;
    for (kg_proto clock = {message}; next_field(packets, &clock);) {
        if (clock.number != 1)
            continue;
        if (field_of(packets, clock.bytes, IS_INCREMENTAL).value) {
            id = state->delta_clock = field_of(packets, clock.bytes, ID).value;
            state->tick = KG_MAX(field_of(packets, clock.bytes, TICK).value, 1);
            state->now = field_of(packets, clock.bytes, VALUE).value * state->tick;
        } else if (field_of(packets, clock.bytes, ID).value == BOOT_CLOCK) {
            boot_time = field_of(packets, clock.bytes, VALUE).value;
        }
    }
    if (id && boot_time)
        state->now = boot_time;
}

static void read_track(kg_packets *packets, kg_str message) {
    uint32_t index = track_index(packets, field_of(packets, message, 1).value);
    kg_track *track = &packets->tracks.items[index];
    for (kg_proto field = {message}; next_field(packets, &field);) {
        if (field.number == 2 || field.number == 10) { /* name, static_name */
            uint32_t text = kg_intern_add(&packets->texts, field.bytes);
            track->name = packets->texts.keys.items[text];
        } else if (field.number == 3) {
            track->process = (int64_t)(field_of(packets, field.bytes, 1).value & INT32_MAX);
        } else if (field.number == 5) {
            track->parent = field.value;
        }
    }
}

static kg_debug_annotation read_annotation(kg_packets *packets, const sequence *state, kg_str message) {
    kg_debug_annotation note = {KG_STR(""), KG_STR("")};
    for (kg_proto field = {message}; next_field(packets, &field);) {
        switch (field.number) {
        case 1:
            note.name = interned(packets, state, ANNOTATION_NAMES, field.value);
            break;
        case 10:
            note.name = field.bytes;
            break;
        case 3:
        case 4:
            note.integer = (int64_t)field.value;
            break;
        case 5:
            note.real = kg_proto_double(&field), note.is_real = true;
            break;
        case 6:
            note.text = field.bytes;
            break;
        case 17:
            note.text = interned(packets, state, ANNOTATION_TEXTS, field.value);
            break;
        default:
            break;
        }
    }
    return note;
}

static void read_event(kg_packets *packets, const sequence *state, kg_str message) {
    kg_track_event *event = &packets->event;
    uint64_t track = state->default_track;
    for (kg_proto field = {message}; next_field(packets, &field);) {
        switch (field.number) {
        case 3:
            event->category = interned(packets, state, CATEGORIES, field.value);
            break;
        case 22:
            event->category = field.bytes;
            break;
        case 10:
            event->name = interned(packets, state, EVENT_NAMES, field.value);
            break;
        case 23:
            event->name = field.bytes;
            break;
        case 4:
            KG_PUSH(event->annotations, read_annotation(packets, state, field.bytes));
            break;
        case 9:
            event->type = field.value <= KG_TRACK_COUNTER ? (kg_track_event_type)field.value : KG_TRACK_OTHER;
            break;
        case 11:
            track = field.value;
            break;
        case 30:
            event->value = (double)(int64_t)field.value;
            break;
        case 44:
            event->value = kg_proto_double(&field);
            break;
        case 36:
        case 47:
            event->flow = field.value;
            break;
        default:
            break;
        }
    }
    event->track = track_index(packets, track);
}

static uint64_t time_of(sequence *state, const packet_parts *parts) {
    uint64_t clock = parts->clock ? parts->clock : state->default_clock;
    if (!clock || clock != state->delta_clock)
        return parts->time;
    return state->now += parts->time * state->tick;
}

kg_str kg_packets_add(kg_packets *packets, kg_str packet) {
    packet_parts parts = split(packets, packet);
    uint32_t index = sequence_index(packets, parts.sequence);
    sequence *state = &packets->sequences.items[index];
    if (parts.flags & STATE_CLEARED) {
        kg_number_map_free(&state->interned);
        *state = (sequence){0};
    }
    if (parts.defaults.len) {
        kg_str of_events = field_of(packets, parts.defaults, TRACK_EVENT_DEFAULTS).bytes;
        state->default_clock = field_of(packets, parts.defaults, 58).value;
        state->default_track = field_of(packets, of_events, 11).value;
    }
    kg_track_event *event = &packets->event;
    *event = (kg_track_event){.sequence = index,
                              .time = (int64_t)time_of(state, &parts),
                              .category = KG_STR(""),
                              .name = KG_STR(""),
                              .annotations = {event->annotations.items, 0, event->annotations.capacity}};
    read_snapshot(packets, state, parts.snapshot);
    read_interned(packets, state, parts.interned);
    if (parts.track.len)
        read_track(packets, parts.track);
    if (parts.event.len)
        read_event(packets, state, parts.event);
    return parts.deflated;
}

int64_t kg_track_process(const kg_packets *packets, uint32_t track) {
    uint64_t parent = kg_number_get(&packets->track_ids, packets->tracks.items[track].parent);
    int64_t process = packets->tracks.items[parent ? parent - 1 : track].process;
    return process ? process : KG_UNKNOWN;
}

void kg_packets_free(kg_packets *packets) {
    KG_EACH (state, packets->sequences)
        kg_number_map_free(&state->interned);
    KG_FREE(packets->event.annotations);
    KG_FREE(packets->tracks);
    KG_FREE(packets->sequences);
    kg_number_map_free(&packets->track_ids);
    kg_number_map_free(&packets->sequence_ids);
    kg_intern_free(&packets->texts);
}
