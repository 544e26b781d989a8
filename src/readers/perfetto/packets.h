/* Perfetto's packets as plain events: interned names, default tracks and clocks are all resolved. */
#ifndef KG_READERS_PERFETTO_PACKETS_H
#define KG_READERS_PERFETTO_PACKETS_H

#include "base/intern.h"
#include "model/origin.h"
#include "readers/number_map.h"

typedef enum {
    KG_TRACK_OTHER,
    KG_TRACK_BEGIN,
    KG_TRACK_END,
    KG_TRACK_INSTANT,
    KG_TRACK_COUNTER
} kg_track_event_type;

typedef struct {
    kg_str name, text;
    int64_t integer;
    double real;
    bool is_real;
} kg_debug_annotation;

typedef struct {
    kg_str name;
    uint64_t parent;
    int64_t process; /* of a process's own track; else 0 */
} kg_track;

/* Its text lasts until the next packet. */
typedef struct {
    kg_track_event_type type;
    uint32_t sequence, track; /* indexes */
    int64_t time;
    kg_str category, name;
    uint64_t flow; /* the same for a call and for the work that it issued; 0: none */
    double value;  /* of a counter */
    KG_VEC(kg_debug_annotation) annotations;
} kg_track_event;

/* Zeroed means the start of a trace. */
typedef struct {
    kg_track_event event;
    KG_VEC(kg_track) tracks;
    KG_VEC(struct kg_packet_sequence) sequences;
    kg_number_map track_ids, sequence_ids;
    kg_intern texts;
    bool broken;    /* a packet was not valid protobuf */
    bool lost_data; /* the writer says that it dropped packets */
} kg_packets;

/* Sets `event`, whose type is KG_TRACK_OTHER when the packet has none. Returns the packets that this one
 * holds deflated, if any. */
kg_str kg_packets_add(kg_packets *packets, kg_str packet);
/* KG_UNKNOWN when the trace does not say. */
int64_t kg_track_process(const kg_packets *packets, uint32_t track);
void kg_packets_free(kg_packets *packets);

#endif
