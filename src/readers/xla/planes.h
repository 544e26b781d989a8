/* The parts of an XPlane, as xplane.proto defines them. */
#ifndef KG_READERS_XLA_PLANES_H
#define KG_READERS_XLA_PLANES_H

#include "base/vec.h"
#include "readers/number_map.h"
#include "syntax/protobuf.h"

enum { KG_SPACE_PLANE = 1, KG_SPACE_ERROR = 2, KG_SPACE_WARNING = 3 };
enum {
    KG_PLANE_NAME = 2,
    KG_PLANE_LINE = 3,
    KG_PLANE_EVENT_NAME = 4,
    KG_PLANE_STAT_NAME = 5,
    KG_PLANE_STAT = 6
};
enum { KG_LINE_ID = 1, KG_LINE_NAME = 2, KG_LINE_START_NS = 3, KG_LINE_EVENT = 4 };

/* The stats that are of use. */
typedef enum {
    KG_STAT_CORRELATION,
    KG_STAT_KERNEL_DETAILS,
    KG_STAT_COPY_DETAILS,
    KG_STAT_FILL_DETAILS,
    KG_STAT_OPERATION,
    KG_STAT_STEP,
    KG_STAT_MODEL,
    KG_STAT_VENDOR,
    KG_STAT_CORES,
    KG_STAT_MAJOR,
    KG_STAT_MINOR,
    KG_STAT_KINDS
} kg_stat_kind;

typedef struct {
    bool given;
    uint64_t number;
    kg_str text;
} kg_stat;

typedef struct {
    kg_str name;
    kg_stat_kind kind; /* of a stat's name; KG_STAT_KINDS for any other */
} kg_plane_name;

/* Events and stats refer to their names by number. All text is borrowed from the file. */
typedef struct {
    kg_str message, name;
    kg_stat stats[KG_STAT_KINDS];
    KG_VEC(kg_plane_name) names;
    kg_number_map event_names, stat_names; /* 1 + an index into `names` */
    bool broken;                           /* some part is not valid protobuf */
} kg_plane;

typedef struct {
    kg_str name;
    int64_t offset_ns, duration_ns; /* the offset is from its line's start */
    kg_stat stats[KG_STAT_KINDS];
} kg_plane_event;

kg_plane kg_open_plane(kg_str message);
kg_plane_event kg_read_plane_event(kg_plane *plane, kg_str message);
void kg_close_plane(kg_plane *plane);

#endif
